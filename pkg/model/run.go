package model

import (
	"slices"
	"time"
)

// Status says whether a run is going.
type Status string

// The statuses. Only Working takes a slot.
const (
	Working Status = "working"
	// Parked keeps its work and spends nothing until a person acts.
	Parked Status = "parked"
	// Done has delivered. Feedback can reopen it while its pull request is open.
	Done Status = "done"
	// Ended is over: merged, closed or cancelled. Only a new cycle starts it again.
	Ended Status = "ended"
	// Released belongs to the user: the guards let everything through.
	Released Status = "released"
)

// Repo is the repository of a run.
type Repo struct {
	Name         string `json:"name"`   // what config and messages call it
	Path         string `json:"path"`   // the user's checkout, or cycler's clone
	GitHub       string `json:"github"` // owner/name
	Base         string `json:"base"`
	BranchPrefix string `json:"branch_prefix"`
}

// Sweep is upkeep that no issue asked for.
type Sweep struct {
	Task     string        `json:"task"`
	Title    string        `json:"title"`
	Prompt   string        `json:"prompt"`
	MaxFiles int           `json:"max_files,omitempty"`
	MaxTime  time.Duration `json:"max_time,omitempty"`
	MaxUse   int64         `json:"max_tokens,omitempty"`
	// Ordered is when a person asked for it. It is zero for one that the schedule started.
	Ordered time.Time `json:"ordered,omitzero"`
}

// Limits is the part of the config that the guards need, so that they read one file.
type Limits struct {
	InlineFiles int      `json:"inline_files"`
	FullPaths   []string `json:"full_paths,omitempty"` // closed to the inline track
	// AllowSecrets is for the audit. The engine takes it from the config each time it starts.
	AllowSecrets []string `json:"allow_secrets,omitempty"`
	Config       string   `json:"config"` // the config file's path
}

// TaskKind says what the author is asked for.
type TaskKind string

// The tasks.
const (
	TaskContract  TaskKind = "contract"
	TaskImplement TaskKind = "implement"
	TaskFix       TaskKind = "fix"
	TaskResolve   TaskKind = "resolve"
	TaskResearch  TaskKind = "research"
	TaskIntake    TaskKind = "intake"
)

// Task is the one thing that the author is asked to do now.
type Task struct {
	Kind TaskKind  `json:"kind"`
	Seq  int       `json:"seq"` // rises with each task, over all cycles
	At   time.Time `json:"at"`
	// Problem is what was wrong with the last try, if this is another.
	Problem string `json:"problem,omitempty"`
	// Tree is the worktree as the task found it.
	Tree string `json:"tree,omitempty"`
	// Draft is the hash of the contract file that is already known, and so no hand-in.
	Draft string `json:"draft,omitempty"`
	// DraftAt is when that file was written. Writing it again hands it in, changed or not.
	DraftAt time.Time `json:"draft_at,omitzero"`
	// Tries counts the hand-ins that were refused for their form.
	Tries int `json:"tries,omitempty"`
	// Runs counts the times that a managed author was started on it.
	Runs int `json:"runs,omitempty"`
	// Shown is set once the last task's handoff is cleared away.
	Shown bool `json:"shown,omitempty"`
}

// Pause is a working run's wait for an obstacle to pass. The poller ends it.
type Pause struct {
	Obstacle Obstacle  `json:"obstacle"`
	Runtime  Runtime   `json:"runtime,omitempty"` // empty if no agent CLI is the cause
	At       time.Time `json:"at"`
	Until    time.Time `json:"until,omitzero"`
	Detail   string    `json:"detail"`
}

// Why says what the run waits for, and names the agent CLI if one is the cause.
func (p Pause) Why() string {
	if p.Runtime == "" {
		return p.Detail
	}
	return (&RuntimeError{Runtime: p.Runtime, Obstacle: p.Obstacle, Detail: p.Detail}).Error()
}

// Span is a stretch of time in one phase.
type Span struct {
	Phase Phase     `json:"phase"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to,omitzero"`
}

// Run is the record of one piece of work. Only the holder of its lock writes it.
type Run struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Cycle   int    `json:"cycle"`

	// One of these is the source.
	Issue *Issue `json:"issue,omitempty"`
	Sweep *Sweep `json:"sweep,omitempty"`

	Workflow   Workflow `json:"workflow"`
	Skill      string   `json:"skill"`
	Runtime    Runtime  `json:"runtime"`
	Repo       Repo     `json:"repo"`
	Worktree   string   `json:"worktree"`
	BaseCommit string   `json:"base_commit"`
	Limits     Limits   `json:"limits"`

	Status Status `json:"status"`
	Phase  Phase  `json:"phase"`
	// Reason is why the run is parked or ended, or what it delivered.
	Reason string `json:"reason,omitempty"`
	// Question marks a run that is parked for an answer, not by a failure.
	Question bool   `json:"question,omitempty"`
	Pause    *Pause `json:"pause,omitempty"`
	Task     *Task  `json:"task,omitempty"`

	Seal *Seal `json:"seal,omitempty"`
	// Superseded is the contract's text before a person reopened it.
	Superseded string `json:"superseded,omitempty"`
	// Summary and Declared are the author's account of the change.
	Summary  string     `json:"summary,omitempty"`
	Declared []Declared `json:"declared,omitempty"`
	Evidence Evidence   `json:"evidence,omitzero"`
	Review   Reviewed   `json:"review,omitzero"`

	Branch string `json:"branch,omitempty"`
	Pushed string `json:"pushed,omitempty"` // the last commit that cycler pushed
	Pull   *Pull  `json:"pull,omitempty"`
	// Moved is the column that the engine last really put the issue in.
	Moved IssueState `json:"moved,omitzero"`

	// Seen holds the id of every message taken in, and of every comment in the brief.
	Seen []string `json:"seen,omitempty"`
	// Fixes counts the fix tasks of this cycle.
	Fixes int     `json:"fixes,omitempty"`
	Spend []Spend `json:"spend,omitempty"`
	Spans []Span  `json:"spans,omitempty"`

	Progress Progress `json:"progress,omitzero"`

	StartedAt time.Time `json:"started_at"` // of this cycle
	UpdatedAt time.Time `json:"updated_at"`
}

// Title is what the run is about, in its source's words.
func (r *Run) Title() string {
	switch {
	case r.Issue != nil:
		return r.Issue.Title
	case r.Sweep != nil:
		return r.Sweep.Title
	}
	return r.Key
}

// HasSeen reports whether the run has taken in the message or comment with this id.
func (r *Run) HasSeen(id string) bool { return slices.Contains(r.Seen, id) }

// PullOpen reports whether the run has a pull request that is still to be watched.
func (r *Run) PullOpen() bool { return r.Pull != nil && r.Pull.State == PullOpen }

// Published lists the commits that the remote is known to have. One may be empty.
func (r *Run) Published() []string {
	return append([]string{r.BaseCommit, r.Pushed}, r.Progress.Kept...)
}

// CycleCost is what the present cycle has cost, with any entries that the record may lack.
func (r *Run) CycleCost(more ...Spend) Usage {
	books := Book(slices.Clone(r.Spend), more...)
	return Total(slices.DeleteFunc(books, func(s Spend) bool { return s.At.Before(r.StartedAt) }))
}

// BeginCycle puts the run at the start of its workflow, on whatever branch and pull request
// it already has. The caller has set the source, workflow, runtime, repo and limits.
func (r *Run) BeginCycle(now time.Time) {
	if r.Seal != nil {
		r.Superseded = r.Seal.Text
	}
	r.Cycle++
	r.Status, r.Phase = Working, r.Workflow.Phases()[0]
	r.Reason, r.Question, r.Pause, r.Task, r.Seal = "", false, nil, nil, nil
	r.Moved, r.Fixes, r.Spans = IssueState{}, 0, nil
	r.Evidence.RedBase = ""
	r.Progress = r.Progress.carried()
	r.StartedAt, r.UpdatedAt = now, now
}
