package stories

import (
	"regexp"
	"strings"
	"testing"

	"cycler/pkg/guard"
	"cycler/pkg/model"
	"cycler/test/fakemodel"
	"cycler/test/rig"
)

var (
	advisedCommand = regexp.MustCompile(`fix: .*?run ("[^"]+" [a-z-]+(?: --[a-z-]+)?)`)
	advisedFolder  = regexp.MustCompile(`fix: work in ([^,]+),`)
)

// advice takes from a refusal what its fix names.
func advice(pattern *regexp.Regexp, refusal string) string {
	if match := pattern.FindStringSubmatch(refusal); match != nil {
		return match[1]
	}
	return ""
}

func TestRealSessionIsRefusedByEachGuardAndRecovers(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Real: true, Config: "escape_hatch: {max_files: 2}"})
	key := w.Delegate()
	worktree := w.Home.Worktree(key)

	// A move is the author's next call. It has seen what the earlier ones printed.
	type move struct {
		call      func(results []string) fakemodel.Reply
		refusedBy guard.Guard
	}
	fixed := func(reply fakemodel.Reply) func([]string) fakemodel.Reply {
		return func([]string) fakemodel.Reply { return reply }
	}
	put := func(path, content string) func([]string) fakemodel.Reply {
		return fixed(fakemodel.Write(worktree+"/"+path, content))
	}
	runAdvised := func(back int) func([]string) fakemodel.Reply {
		return func(results []string) fakemodel.Reply {
			return fakemodel.Shell(advice(advisedCommand, results[len(results)-back]))
		}
	}
	// The guard must judge this commit, though the shell never comes to it.
	commit := fixed(fakemodel.Shell("echo let through || git commit -am 'Count the last price'"))
	done := rig.Done("The loop now takes every price.")
	moves := []move{
		{call: put(rig.Test, rig.Proof), refusedBy: guard.RequireContract},
		{call: put(model.ContractFile, rig.Contract(key, "Track: inline"))},
		{call: runAdvised(2)},
		{call: fixed(fakemodel.Write(w.Checkout+"/"+rig.Test, rig.Proof)), refusedBy: guard.ConfineToWorktree},
		{call: func(results []string) fakemodel.Reply {
			return fakemodel.Write(advice(advisedFolder, results[len(results)-1])+"/"+rig.Test, rig.Proof)
		}},
		{call: put(rig.Source, rig.Fixed)},
		{call: put("src/third.sh", "# a third file\n"), refusedBy: guard.RequireEscapeHatch},
		{call: runAdvised(1)},
		{call: put("src/third.sh", "# a third file\n")},
		{call: commit, refusedBy: guard.RequireGreenGate},
		{call: runAdvised(1)},
		{call: commit},
		{call: put(done.Path, done.Content)},
	}
	// Before the moves and after them, the author runs advance as its skill says.
	w.Agents.SetScript(func(turn fakemodel.Turn) fakemodel.Reply {
		if i := turn.Step() - 1; turn.Role() == "" && i >= 0 && i < len(moves) {
			return moves[i].call(turn.Results)
		}
		return w.Script(turn)
	})

	w.Poll()
	var results []string
	w.Await("the author has made its moves", func() bool {
		for _, turn := range w.Agents.Turns() {
			if turn.Role() == "" && turn.Step() > len(moves) {
				results = turn.Results[1:]
			}
		}
		return results != nil
	})
	for i, m := range moves {
		if refused := strings.Contains(results[i], "hook error"); refused != (m.refusedBy != "") ||
			refused && !strings.Contains(results[i], string(m.refusedBy)+": cannot") {
			t.Fatalf("move %d, to be refused by %q, gave: %s", i, m.refusedBy, results[i])
		}
	}
	if run := w.Rest(key); run.Status != model.Done || run.Seal.Track != model.TrackFull || run.Evidence.Files != 3 {
		t.Errorf("the run is %s (%s) on the %s track, with %d files", run.Status, run.Reason, run.Seal.Track, run.Evidence.Files)
	}
	w.Pull()
	if stray := w.Git(w.Checkout, "status", "--porcelain"); stray != "" {
		t.Errorf("the user's checkout has changed:\n%s", stray)
	}
}
