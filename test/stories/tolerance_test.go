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

func TestAMisshapenHandoffIsExplainedInItsOwnTerms(t *testing.T) {
	t.Parallel()
	w, key := sealed(t, rig.Options{}, "Track: full")
	handoff := rig.Put(".cycler/handoff.json", `{"status": "done", "summary": "Done.", "declared": ["README.md"]}`)
	says(t, w.Do(key, handoff), "TASK implement", `a JSON string at "declared`)
}
