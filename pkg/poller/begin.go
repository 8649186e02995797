package poller

import (
	"context"
	"errors"
	"os"

	"cycler/pkg/agent"
	"cycler/pkg/model"
	"cycler/pkg/state"
	"cycler/pkg/worktree"
)

// begin claims a cycle, makes its worktree and record, and dispatches its author.
func (s *pass) begin(ctx context.Context, j job) error {
	it := j.item
	if err := s.openCycle(ctx, it); err != nil {
		return err
	}
	if err := s.noteSweep(it); err != nil {
		return err
	}
	if it.Stage == opening {
		if err := s.claim(ctx, it); err != nil {
			return err
		}
	}
	if it.Stage == elsewhere {
		return nil
	}
	err := s.prepare(ctx, j)
	if err == nil {
		err = s.dispatch(ctx, j)
	}
	switch {
	case err == nil:
		return s.markDispatched(it)
	case it.Launching: // the next poll finds out
		return err
	case errors.Is(err, agent.ErrUntrusted):
		if it.Reason != err.Error() {
			it.Reason = err.Error()
			return errors.Join(err, s.needsYou(it, "untrusted", it.Reason), s.oweOutcome(it, s.cannotStartComment(err)))
		}
		return err
	case s.obstacle(ctx, it, err), s.passing(ctx, err):
		return err
	}
	return errors.Join(err, s.markFailed(ctx, it, err))
}

// openCycle saves the intent to claim the next cycle, unless one is open already.
func (s *pass) openCycle(ctx context.Context, it *item) error {
	if it.Stage == opening {
		it.Order = nil
		return nil
	}
	before := it.cycle
	it.cycle = cycle{Cycle: 1, Stage: opening, Since: s.clock.Now(), Session: before.Session}
	if it.run != nil {
		it.Cycle = it.run.Cycle + 1
	}
	// Only an order can meet claims that no record here knows of.
	if it.Order != nil && it.IssueID != "" && (it.Order.TakeOver || it.run == nil || before.Stage != dispatched) {
		if err := s.skipClaimed(ctx, it, it.Order.TakeOver); err != nil {
			it.cycle = before
			return err
		}
	}
	it.Order = nil
	return s.save(it)
}

// prepare makes the worktree and the record. Either may be there from an earlier cycle or attempt.
func (s *pass) prepare(ctx context.Context, j job) error {
	it := j.item
	run := &model.Run{Key: it.Key, Worktree: s.home.Worktree(it.Key)}
	// A session of an earlier cycle or attempt must not work beside the new one.
	if _, err := os.Stat(run.Worktree); err == nil {
		if err := s.stopSessions(ctx, it); err != nil {
			s.log.Warn("cannot stop earlier sessions", "key", it.Key, "because", s.oneLine(err.Error()))
		}
	}
	if it.run != nil {
		run.Repo, run.BaseCommit = it.run.Repo, it.run.BaseCommit
	} else {
		var err error
		if run.Repo, err = s.resolve(ctx, j.repo); err != nil {
			return err
		}
	}
	if err := s.addWorktree(ctx, it, run); err != nil {
		return err
	}
	return s.holding(ctx, it, func(holder *state.Holder) error {
		if it.run != nil {
			old, err := holder.Load()
			if err != nil {
				return err
			}
			old.BaseCommit, run = run.BaseCommit, old
		}
		if err := s.discardHalts(holder, it); err != nil {
			return err
		}
		run.Issue, run.Sweep, run.Limits = it.issue, it.Sweep, s.cfg.Limits()
		run.Skill, run.Workflow, run.Runtime = j.skill, model.WorkflowOf(j.skill), j.Runtime
		run.Cycle = it.Cycle - 1
		run.BeginCycle(s.clock.Now())
		it.run, it.Session, it.Tasks = run, "", run.Progress.Tasks+1 // the first task is no progress yet
		return holder.Save(run)
	})
}

// addWorktree gives a run a worktree at the freshly fetched base. One that is there is kept
// with its base commit, unless it holds no work.
func (s *pass) addWorktree(ctx context.Context, it *item, run *model.Run) error {
	checkout, tree := s.git(run.Repo.Path), s.git(run.Worktree)
	_, err := os.Lstat(run.Worktree + "/.git")
	there := err == nil
	if there && it.run != nil && (it.run.Branch != "" || !s.untouched(ctx, it.run)) {
		return nil
	}
	base, err := s.fetchBase(ctx, run.Repo)
	if err != nil {
		return err
	}
	if there && it.run != nil && base != run.BaseCommit {
		if err := checkout.RemoveWorktree(ctx, run.Worktree); err != nil {
			return err
		}
		there = false
	}
	if err := worktree.Add(ctx, s.home, checkout, run.Worktree, base); err != nil {
		return err
	}
	if run.BaseCommit = base; there { // its record was never written, or is lost
		run.BaseCommit, err = tree.MergeBase(ctx, base, "HEAD")
	}
	return err
}

func (s *pass) untouched(ctx context.Context, run *model.Run) bool {
	tree := s.git(run.Worktree)
	head, err := tree.Head(ctx)
	if err != nil || head != run.BaseCommit {
		return false
	}
	clean, err := tree.Clean(ctx)
	return err == nil && clean
}

// discardHalts drops the orders to stop that were meant for an earlier cycle.
func (s *pass) discardHalts(holder *state.Holder, it *item) error {
	inbox, err := s.home.Inbox(it.Key)
	for _, m := range inbox {
		if m.Kind == model.MsgCancel || m.Kind == model.MsgPark || m.Kind == model.MsgRelease {
			err = errors.Join(err, holder.Discard(m))
		}
	}
	return err
}
