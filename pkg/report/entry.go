package report

import (
	"cmp"
	"slices"
	"time"

	"cycler/pkg/model"
)

// An entry is as much of a run's record as the page shows.
type entry struct {
	Key      string         `json:"key"`
	Title    string         `json:"title"`
	URL      string         `json:"url,omitempty"`   // of the issue
	Sweep    string         `json:"sweep,omitempty"` // its task
	Repo     string         `json:"repo"`
	Workflow model.Workflow `json:"workflow"`
	Runtime  model.Runtime  `json:"runtime"`

	Status   model.Status   `json:"status"`
	Phase    model.Phase    `json:"phase"`
	Task     model.TaskKind `json:"task,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Question bool           `json:"question,omitempty"`
	Pause    *model.Pause   `json:"pause,omitempty"`
	Pull     *model.Pull    `json:"pull,omitempty"`

	Fixes int         `json:"fixes,omitempty"`
	Usage model.Usage `json:"usage"`
	Times []phaseTime `json:"times,omitempty"`

	PhaseAt   time.Time `json:"phase_at"`
	OpenedAt  time.Time `json:"opened_at"` // of the pull request, if there is one
	UpdatedAt time.Time `json:"updated_at"`
}

// A phaseTime is the time in a phase, over all visits to it.
type phaseTime struct {
	Phase model.Phase   `json:"phase"`
	Took  time.Duration `json:"took"`
}

func summarize(run *model.Run) entry {
	e := entry{
		Key: run.Key, Title: run.Title(), Repo: run.Repo.Name, Workflow: run.Workflow, Runtime: run.Runtime,
		Status: run.Status, Phase: run.Phase, Reason: run.Reason, Question: run.Question, Pause: run.Pause, Pull: run.Pull,
		Fixes: run.Fixes, Usage: model.Total(run.Spend),
		PhaseAt: run.StartedAt, OpenedAt: run.StartedAt, UpdatedAt: run.UpdatedAt,
	}
	if run.Issue != nil {
		e.URL = run.Issue.URL
	}
	if run.Sweep != nil {
		e.Sweep = run.Sweep.Task
	}
	if run.Task != nil {
		e.Task = run.Task.Kind
	}
	if i := slices.IndexFunc(run.Spans, func(s model.Span) bool { return s.Phase == model.PhasePR }); i >= 0 {
		e.OpenedAt = run.Spans[i].From
	}
	took := map[model.Phase]time.Duration{}
	for _, span := range run.Spans {
		took[span.Phase] += max(0, cmp.Or(span.To, run.UpdatedAt).Sub(span.From))
		e.PhaseAt = span.From
	}
	for _, phase := range run.Workflow.Phases() {
		if d, visited := took[phase]; visited {
			e.Times = append(e.Times, phaseTime{phase, d})
		}
	}
	return e
}

func (e entry) inReview() bool {
	return e.Status == model.Done && e.Pull != nil && e.Pull.State == model.PullOpen
}

func (e entry) live() bool {
	return e.Status == model.Working || e.Status == model.Parked || e.inReview()
}

// chore names a sweep's task in its repo.
func (e entry) chore() [2]string { return [2]string{e.Repo, e.Sweep} }

// Took is the time in all phases. Time spent parked or in a person's review is in none.
func (e entry) Took() (sum time.Duration) {
	for _, t := range e.Times {
		sum += t.Took
	}
	return sum
}

// Note is the run's reason, unless that only names the pull request, which has its own link.
func (e entry) Note() string {
	if e.Pull != nil && (e.Reason == e.Pull.URL || e.Reason == string(e.Pull.State)+" "+e.Pull.URL) {
		return ""
	}
	return e.Reason
}

// A badge is a word or two, and the style sheet's name for its colour.
type badge struct{ Label, Tone string }

// Outcome says where the run stands.
func (e entry) Outcome() badge {
	switch {
	case e.Status == model.Working && e.Pause != nil:
		return badge{"Paused", "warn"}
	case e.Status == model.Working:
		return badge{"Working", "live"}
	case e.Status == model.Parked && e.Question:
		return badge{"Question", "warn"}
	case e.Status == model.Parked:
		return badge{"Parked", "bad"}
	case e.Status == model.Released:
		return badge{"Released", "calm"}
	case e.inReview():
		return badge{"To review", "good"}
	case e.Status == model.Done && e.Sweep != "":
		return badge{"No change", "calm"}
	case e.Status == model.Done:
		return badge{"Done", "good"}
	case e.Pull != nil && e.Pull.State == model.PullMerged:
		return badge{"Merged", "merged"}
	case e.Pull != nil && e.Pull.State == model.PullClosed:
		return badge{"Closed", "calm"}
	}
	return badge{"Ended", "calm"}
}

// A stop is one phase on a live run's line.
type stop struct {
	Phase model.Phase
	State string // "past", "now" or "ahead"
	Took  time.Duration
}

// Line lists the workflow's phases, with the run's place among them.
func (e entry) Line() []stop {
	var line []stop
	state := "past"
	for _, phase := range e.Workflow.Phases() {
		s := stop{Phase: phase, State: state}
		if phase == e.Phase {
			s.State, state = "now", "ahead"
		}
		if i := slices.IndexFunc(e.Times, func(t phaseTime) bool { return t.Phase == phase }); i >= 0 {
			s.Took = e.Times[i].Took
		}
		line = append(line, s)
	}
	return line
}
