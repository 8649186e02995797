package workflow

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cycler/pkg/model"
)

func newRecord() record {
	now := time.Unix(1_900_000_000, 0)
	run := &model.Run{Key: "ENG-1", Issue: &model.Issue{Title: "Total"}, Workflow: model.Feature, Runtime: model.Claude}
	run.BeginCycle(now)
	return record{Run: run, now: func() time.Time { return now }, maxSteers: 3}
}

// at returns a record in a phase, with what the phases before would have left.
func at(phase model.Phase) record {
	r := newRecord()
	for r.Phase != phase {
		r.pass(false)
	}
	return r
}

// pass does to a record what a step or a hand-in that goes well does.
func (r record) pass(planFirst bool) {
	switch {
	case r.Task == nil && r.Phase == model.PhaseContract:
		r.assign(model.Task{Kind: model.TaskContract})
	case r.Task == nil && r.Phase == model.PhaseImplement && r.Progress.Due != "":
		r.assign(model.Task{Kind: r.Progress.Due})
		r.Progress.Due = ""
	case r.Task != nil && r.Task.Kind == model.TaskContract:
		r.seal(model.Seal{Text: "contract"}, planFirst)
	case r.Task != nil:
		r.noteWork(model.Handoff{})
		r.enter(model.PhaseAudit)
	case r.Phase == model.PhaseBranch:
		r.Progress.Due = model.TaskImplement
		r.next()
	case r.Phase == model.PhasePR:
		r.Pull, r.Progress.Heard = &model.Pull{State: model.PullOpen}, nil
		r.next()
	case r.Phase == model.PhaseCleanup:
		r.rest(model.Done, "")
	default:
		r.next()
	}
}

func (r record) receive(kind model.MessageKind, said string) {
	r.take(model.Message{ID: fmt.Sprint(len(r.Seen)), Kind: kind, Text: said})
	r.rouse()
}

func TestWhateverHappensTheRecordStaysSound(t *testing.T) {
	kinds := []model.MessageKind{
		model.MsgReply, model.MsgReply, model.MsgFeedback, model.MsgCI, model.MsgConflict, model.MsgNote,
		model.MsgPark, model.MsgFullTrack, model.MsgCancel, model.MsgRelease, model.MsgMerged, model.MsgClosed,
	}
	rapid.Check(t, func(t *rapid.T) {
		r, planFirst := newRecord(), rapid.Bool().Draw(t, "plan first")
		for range rapid.IntRange(1, 120).Draw(t, "moves") {
			before := *r.Run
			move := rapid.IntRange(0, 11).Draw(t, "move")
			switch {
			case move == 0 || r.Status != model.Working:
				// Most of what comes is not the end.
				limit := []int{8, 8, 8, len(kinds)}[rapid.IntRange(0, 3).Draw(t, "range")]
				m := model.Message{
					ID:   fmt.Sprint(rapid.IntRange(0, 40).Draw(t, "id")),
					Kind: rapid.SampledFrom(kinds[:limit]).Draw(t, "kind"), Text: rapid.SampledFrom([]string{"go", "no"}).Draw(t, "text"),
				}
				seen, once := r.HasSeen(m.ID), fmt.Sprint(*r.Run)
				if r.take(m); seen && fmt.Sprint(*r.Run) != once {
					t.Fatalf("a message acted twice: %v", m)
				}
			case move == 1 && r.Task != nil:
				r.ask("a question", "which?")
			case move == 2 && r.Task != nil:
				r.redo("malformed", "mend it")
			case move <= 4 && r.Task == nil && r.pastImplement():
				r.sendBack("red", "fault")
			case move == 5 && r.Task == nil && r.pastImplement():
				r.drifted([]string{"a"})
			default:
				r.pass(planFirst)
			}
			r.rouse()
			if fault := unsound(before, r); fault != "" {
				t.Fatalf("%s: %+v", fault, *r.Run)
			}
		}
	})
}

func unsound(before model.Run, r record) string {
	ids := map[string]bool{}
	for _, e := range r.Progress.Owed {
		ids[e.ID] = true
	}
	over := before.Status == model.Ended || before.Status == model.Released
	switch {
	case r.Status != model.Working && r.Task != nil:
		return "a resting run has an open task"
	case r.Phase != model.PhaseContract && r.Seal == nil:
		return "work goes on with no contract"
	case r.Task != nil && r.Task.Kind != model.TaskContract && r.Seal == nil:
		return "code is asked for with no contract"
	case r.Progress.AwaitsGo && r.Status == model.Working:
		return "work goes on with no go"
	case r.Progress.Rounds[r.Phase] > maxRounds:
		return "a phase has had too many rounds"
	case r.Progress.Steers > r.maxSteers:
		return "feedback has had too many rounds"
	case over && (r.Status == model.Working || r.Status == model.Parked):
		return "a run that was over came back"
	case (r.Status == model.Parked || r.Status == model.Done) && slices.ContainsFunc(r.Progress.Unheard, is(model.MsgReply)):
		return "a reply is lost on a resting run"
	case r.Status == model.Parked && before.Status == model.Working && r.Progress.Events == before.Progress.Events:
		return "a run was parked in silence"
	case len(ids) != len(r.Progress.Owed):
		return "two events share an id"
	}
	return ""
}

func TestEachPhaseHasTwoRoundsOfItsOwn(t *testing.T) {
	r := at(model.PhaseAudit)
	for _, phase := range []model.Phase{model.PhaseAudit, model.PhaseVerify, model.PhaseAudit, model.PhaseVerify} {
		r.enter(phase)
		if r.sendBack("red", "the fault"); r.Task == nil || r.Task.Kind != model.TaskFix {
			t.Fatalf("%s: no fix task", phase)
		}
	}
	r.enter(model.PhaseVerify)
	if r.sendBack("red", "the fault"); r.Status != model.Parked {
		t.Fatal("a third round")
	}
	r.receive(model.MsgReply, "Try the other way.")
	r.pass(false)
	if view := r.view(brief{}); r.Task.Kind != model.TaskFix || view.Fault != "the fault" || view.Heard[0].Text != "Try the other way." || !view.MayRevise {
		t.Errorf("after a reply the author gets %+v", view)
	}
}

func TestFeedbackHasThreeRoundsAndThenOneNotice(t *testing.T) {
	r := at(model.PhaseCleanup)
	var rounds int
	for range 6 {
		for r.Status == model.Working {
			r.pass(false)
		}
		if r.receive(model.MsgFeedback, "More."); r.Status == model.Working {
			rounds++
		}
	}
	notices := slices.DeleteFunc(slices.Clone(r.Progress.Owed), func(e model.Event) bool { return !strings.Contains(e.Comment, "3 rounds") })
	if rounds != 3 || len(notices) != 1 {
		t.Errorf("%d rounds and %d notices", rounds, len(notices))
	}
	if r.receive(model.MsgReply, "Go on."); r.Status != model.Working || len(r.Progress.Heard) != 4 {
		t.Errorf("after a reply it is %s, with %d messages", r.Status, len(r.Progress.Heard))
	}
}

func TestOnlyABareYesApprovesAPlan(t *testing.T) {
	for reply, want := range map[string]bool{
		"go": true, " LGTM!\n": true, "Approved.": true, "approve": true, "👍": true, "👍🏽": true, "`go`": true,
		"go on, but smaller": false, "no go": false, "lgtm?": false, "👎": false, "": false, "going": false,
	} {
		r := newRecord()
		r.pass(true)
		r.pass(true)
		r.receive(model.MsgReply, reply)
		if got := r.Phase == model.PhaseBranch && r.Seal != nil; got != want || r.Status != model.Working {
			t.Errorf("%q: the run is %s at %s", reply, r.Status, r.Phase)
		}
	}
}

func TestCaps(t *testing.T) {
	spent := []model.Spend{{At: time.Unix(1_900_000_001, 0), Usage: model.Usage{USD: 2, Tokens: 500}}, {Usage: model.Usage{USD: 90}}}
	for name, c := range map[string]struct {
		usd   float64
		sweep *model.Sweep
		want  model.Status
	}{
		"no limit":                         {0, nil, model.Working},
		"an earlier cycle does not count":  {3, nil, model.Working},
		"the limit is reached":             {2, nil, model.Parked},
		"a sweep within its caps":          {0, &model.Sweep{MaxUse: 501, MaxTime: 2 * time.Hour}, model.Working},
		"a sweep that has used its tokens": {0, &model.Sweep{MaxUse: 500}, model.Ended},
		"a sweep that is out of time":      {0, &model.Sweep{MaxTime: time.Hour}, model.Ended},
	} {
		r := newRecord()
		r.Spend, r.Sweep, r.now = spent, c.sweep, func() time.Time { return r.StartedAt.Add(time.Hour) }
		r.Task = &model.Task{Kind: model.TaskImplement}
		if stopped := r.stopAtCap(c.usd); r.Status != c.want || stopped == (c.want == model.Working) {
			t.Errorf("%s: %s, stopped %v", name, r.Status, stopped)
		}
	}
}
