package model

import (
	"regexp"
	"testing"
)

func TestDeriveID(t *testing.T) {
	id := DeriveID("a", "bc")
	if !regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`).MatchString(id) {
		t.Errorf("%s is no version 4 UUID", id)
	}
	// Two machines, and two versions of cycler, must derive the same claim.
	if want := "61563c26-eb1e-45cb-aab6-b446456522a6"; id != want || DeriveID("ab", "c") == id {
		t.Errorf("got %s, want %s", id, want)
	}
}

func TestWorkflowOf(t *testing.T) {
	for skill, want := range map[string]Workflow{
		"/cycler:workflow-bug": Bug, "/mine:Workflow-Research": Research, "workflow-intake": Intake, "/cycler:workflow-review": Review,
		"/cycler:workflow-feature": Feature, "/debug": Feature, "/workflow-bugs": Feature, "": Feature,
	} {
		if got := WorkflowOf(skill); got != want {
			t.Errorf("%q: got %s, want %s", skill, got, want)
		}
	}
}

func TestWakes(t *testing.T) {
	reply, bot, ci := Message{Kind: MsgReply}, Message{Kind: MsgFeedback, Bot: true}, Message{Kind: MsgCI}
	spent := Run{Status: Done, Progress: Progress{OutOfSteers: true}}
	for name, c := range map[string]struct {
		run  Run
		m    Message
		want bool
	}{
		"a reply wakes a parked run":        {Run{Status: Parked}, reply, true},
		"a bot does not":                    {Run{Status: Parked}, bot, false},
		"nor does CI":                       {Run{Status: Parked}, ci, false},
		"CI reopens a finished run":         {Run{Status: Done}, ci, true},
		"but not past its rounds":           {spent, ci, false},
		"where a reply still does":          {spent, reply, true},
		"and a conflict, which costs none":  {spent, Message{Kind: MsgConflict}, true},
		"a note starts no work":             {Run{Status: Done}, Message{Kind: MsgNote}, false},
		"what has ended stays so":           {Run{Status: Ended}, reply, false},
		"what the user took stays theirs":   {Run{Status: Released}, reply, false},
		"a review is not repeated for talk": {Run{Status: Done, Workflow: Review}, reply, false},
	} {
		if got := c.run.Wakes(c.m); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
