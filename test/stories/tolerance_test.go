package stories

import (
	"testing"

	"cycler/test/fakelinear"
	"cycler/test/rig"
)

func TestAContractThatIsWrittenAgainUnchangedIsHandedIn(t *testing.T) {
	t.Parallel()
	w, key := begin(t, rig.Options{})
	says(t, w.Advance(key), "TASK contract")
	says(t, w.Do(key, rig.Seal(key), rig.Ask("Negative prices too?")), "PARKED contract")
	w.Linear.Say(key, fakelinear.Member, "Yes.")
	w.Poll()
	says(t, w.Advance(key), "TASK contract")
	says(t, w.Do(key, rig.Seal(key)), "TASK implement")
}
