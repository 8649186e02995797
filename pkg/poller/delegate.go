package poller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cycler/pkg/linear"
	"cycler/pkg/model"
	"cycler/pkg/queue"
)

// Request is a person's order to work on an issue.
type Request struct {
	// Issue is a key in any letter case, or an issue's URL.
	Issue string
	// Note reaches the author as a member's reply would.
	Note string
	// TakeOver starts the issue here although another machine has claimed it.
	TakeOver bool
}

// Standing says whether a key is running, and if not, why.
type Standing struct {
	Key     string
	Running bool
	// Summary follows the key in a sentence, such as "is waiting: blocked by ENG-1".
	Summary string
	Fix     string // empty if nobody need do anything
}

func (s Standing) String() string { return withFix(s.Key+" "+s.Summary, s.Fix, "\nfix: ") }

// Delegate hands an issue to cycler and polls at once. On a run that rests it orders a new cycle.
func (p *Poller) Delegate(ctx context.Context, req Request) (Standing, model.PollStatus, error) {
	issue, err := p.handOver(ctx, req.Issue)
	if err != nil {
		return Standing{}, model.PollStatus{}, err
	}
	var ordered *pass
	status := p.poll(ctx, func(s *pass) { ordered, err = s, s.order(ctx, issue, req) })
	if ordered == nil {
		err = fmt.Errorf("%s is delegated, but %s", issue.Key, strings.TrimPrefix(status.Line, "poll degraded: "))
	}
	if err != nil {
		return Standing{}, status, err
	}
	return ordered.standing(ordered.item(ctx, issue.Key)), status, nil
}

// handOver sets the delegate. It reopens a closed issue only if it is one that cycler has worked on.
func (p *Poller) handOver(ctx context.Context, typed string) (model.Issue, error) {
	key, err := linear.ParseKey(typed)
	if err != nil {
		return model.Issue{}, err
	}
	issue, err := p.tracker.Issue(ctx, key)
	switch {
	case errors.Is(err, model.ErrNotFound), err == nil && issue.Archived:
		return issue, fmt.Errorf("there is no open issue %s that cycler's app can see\nfix: check the key, and that the app has access to its team", key)
	case err != nil:
		return issue, err
	case issue.State.Type.Closed():
		if issue.State, err = p.reopen(ctx, issue); err != nil {
			return issue, err
		}
	}
	if !issue.Delegated {
		issue.Delegated, err = true, p.tracker.Delegate(ctx, issue.ID)
	}
	return issue, err
}

func (p *Poller) reopen(ctx context.Context, issue model.Issue) (model.IssueState, error) {
	closed := fmt.Errorf("%s is closed: it is in %s\nfix: move it to an open column, and delegate it again", issue.Key, issue.State.Name)
	if _, err := p.home.Run(issue.Key); err != nil {
		return issue.State, closed
	}
	states, err := p.tracker.States(ctx, issue.Team.ID)
	if err != nil {
		return issue.State, err
	}
	i := slices.IndexFunc(states, func(s model.IssueState) bool { return s.Type == model.StateUnstarted })
	if i < 0 {
		return issue.State, closed
	}
	return states[i], p.tracker.SetState(ctx, issue.ID, states[i].ID)
}

// order records a request, so that it outlasts a wait in the queue.
func (s *pass) order(ctx context.Context, issue model.Issue, req Request) error {
	it, now := s.item(ctx, issue.Key), s.clock.Now()
	if it.join(issue); it.broken != nil { // the board can lag behind the delegation
		return it.broken
	}
	if note := strings.TrimSpace(req.Note); note != "" {
		message := model.Message{ID: model.DeriveID("note", stamp(now), note), Kind: model.MsgReply, At: now, From: "the user", Text: note}
		if err := s.home.Post(it.Key, message); err != nil {
			return err
		}
	}
	need, wants, _ := s.need(it) // an order overrides a refusal
	if fresh := wants && need == queue.Begin && !req.TakeOver; !fresh && !it.working() && !it.Launching {
		it.Order = &order{At: now, TakeOver: req.TakeOver}
	}
	j := job{item: it, Candidate: queue.Candidate{Need: queue.Begin}}
	if s.route(ctx, &j) == nil {
		s.holds.lift(func(h model.Hold) bool { return h.Kind == model.HoldRedBase && h.Repo == j.Repo })
		for _, other := range s.items { // nor may a finding that no poll has seen yet hold it
			if other.run != nil && other.run.Repo.Name == j.Repo {
				other.RedBase = other.run.Evidence.RedBase
			}
		}
	}
	s.retryLogins()
	return s.save(it)
}
