package workflow

import (
	"cmp"
	"slices"

	"cycler/pkg/model"
	"cycler/pkg/text"
)

const toldOutOfSteers = "out-of-steers"

// take acts on a message from the inbox, once.
func (r record) take(m model.Message) {
	if r.HasSeen(m.ID) {
		return
	}
	r.Seen = append(r.Seen, m.ID)
	over := r.Status == model.Ended || r.Status == model.Released

	switch {
	case m.Kind == model.MsgMerged:
		r.pullEnded(model.PullMerged)
	case m.Kind == model.MsgClosed:
		r.pullEnded(model.PullClosed)
	case m.Kind.NeedsAuthor():
		r.Progress.Unheard = append(r.Progress.Unheard, m)
		r.Progress.MergeBase = r.Progress.MergeBase || m.Kind == model.MsgConflict
	case m.Kind == model.MsgRelease && r.Status != model.Released:
		r.end(model.Released, "stopped and handed to you")
		r.comment(r.releasedComment())
	case !over:
		r.obey(m)
	}
}

func (r record) obey(m model.Message) {
	switch m.Kind {
	case model.MsgCancel:
		delivered := r.Status == model.Done
		r.end(model.Ended, cmp.Or(m.Text, "cancelled"))
		if !delivered {
			r.comment(r.cancelledComment())
		}
	case model.MsgPark:
		if r.Status == model.Working {
			r.hear() // or what is already waiting would wake it at once
			r.park(m.Text, "")
		}
	case model.MsgNote:
		r.comment(text.Inline(m.Text))
	case model.MsgFullTrack:
		if r.Seal != nil {
			r.Seal.Track = model.TrackFull
		}
	case model.MsgRuntime:
		r.Runtime, r.Progress.Conversation = m.Runtime, ""
	}
}

// pullEnded ends the run with its pull request.
func (r record) pullEnded(state model.PullState) {
	if !r.PullOpen() {
		return
	}
	r.Pull.State, r.Progress.Heard, r.Progress.Unheard = state, nil, nil
	if r.midRound() {
		r.comment(r.leftBehindComment())
	}
	if r.Status != model.Released {
		r.end(model.Ended, string(state)+" "+r.Pull.URL)
	}
	if state == model.PullMerged {
		r.move(model.ColumnDone)
		r.owe(model.Event{Learn: &model.Edits{Pull: r.Pull.Number, From: r.Pushed}})
	}
}

// midRound reports whether the run has work in hand that it has not pushed.
func (r record) midRound() bool {
	phases := r.Workflow.Phases()
	unpushed := r.Task != nil || r.Progress.Shelved != nil || slices.Index(phases, r.Phase) < slices.Index(phases, model.PhasePR)
	return unpushed && (r.Status == model.Working || r.Status == model.Parked)
}

// hear marks what has been said as put before the author.
func (r record) hear() {
	p := &r.Progress
	if len(p.Heard) == 0 {
		p.HeardAt = r.Pushed
	}
	p.MayRevise = p.MayRevise || slices.ContainsFunc(p.Unheard, model.Message.ByPerson)
	p.Heard = append(p.Heard, slices.DeleteFunc(p.Unheard, is(model.MsgConflict))...)
	p.Unheard = nil
}

// rouse sets a resting run to work if something unheard calls for that. It runs after every
// step, so a reply that came just as the run was parked or finished is not lost.
func (r record) rouse() {
	p := &r.Progress
	if !slices.ContainsFunc(p.Unheard, r.Wakes) {
		if r.Status != model.Working && r.PullOpen() && p.OutOfSteers && slices.ContainsFunc(p.Unheard, model.Message.Steers) && r.once(toldOutOfSteers) {
			r.comment(r.outOfSteersComment())
			r.notify(model.NoticeNeedsYou, r.Key+" needs you", "its rounds of feedback are used up")
		}
		return
	}
	r.countSteer()
	said := slices.DeleteFunc(slices.Clone(p.Unheard), is(model.MsgConflict))
	approved := p.AwaitsGo && !slices.ContainsFunc(said, func(m model.Message) bool { return !approves(m.Text) })
	if approved {
		p.Unheard = nil
	}
	r.hear()

	if r.Status == model.Parked {
		r.move(r.workingColumn())
		if p.Fault == "" && !r.Question && r.pastImplement() {
			p.Fault = "The run was parked at " + string(r.Phase) + ": " + text.Inline(r.Reason)
		}
	}
	finished := r.Status == model.Done
	r.Status, r.Reason, r.Question = model.Working, "", false
	p.Rounds, p.Drifts, p.Laps = nil, 0, 0
	r.resume(finished, approved, len(said) > 0)
}

// resume picks the place at which a woken run goes on.
func (r record) resume(finished, approved, said bool) {
	p := &r.Progress
	shelved, awaited := p.Shelved, p.AwaitsGo
	p.Shelved, p.AwaitsGo = nil, false
	switch {
	case awaited && !approved:
		r.reopenContract()
	case awaited:
		r.next()
	case shelved != nil:
		r.enter(r.Phase)
		shelved.Tries = 0
		r.assign(*shelved)
	case r.pastImplement(), r.Phase == model.PhaseImplement:
		p.Sync = true
		if said && p.Due == "" {
			p.Due = model.TaskFix
		}
		r.enter(model.PhaseImplement)
	case finished:
		p.Prepared = false // its worktree may have been collected
		r.enter(r.Workflow.Phases()[0])
	default:
		r.enter(r.Phase)
	}
}

// countSteer spends a round on feedback. A member's reply starts the count again.
func (r record) countSteer() {
	p := &r.Progress
	if slices.ContainsFunc(p.Unheard, is(model.MsgReply)) {
		p.Steers = 0
		r.forget(toldOutOfSteers)
	} else if slices.ContainsFunc(p.Unheard, model.Message.Steers) {
		p.Steers++
	}
	p.OutOfSteers = p.Steers >= r.maxSteers
}

func (r record) pastImplement() bool {
	phases := r.Workflow.Phases()
	return r.Seal != nil && slices.Index(phases, r.Phase) > slices.Index(phases, model.PhaseImplement)
}

func (r record) workingColumn() model.Column {
	if r.PullOpen() {
		return model.ColumnReview
	}
	return model.ColumnStarted
}

// approves reports whether a reply says yes to a plan, and nothing else.
func approves(reply string) bool {
	word := text.Bare(reply, ".! `*")
	return slices.Contains([]string{"go", "lgtm", "approve", "approved", "👍", ":+1:", ":thumbsup:"}, word)
}

func is(kind model.MessageKind) func(model.Message) bool {
	return func(m model.Message) bool { return m.Kind == kind }
}
