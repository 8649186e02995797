package poller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cycler/pkg/agent"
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

// Why says why a key is not running, by the decision that a poll would make now. It changes nothing.
func (p *Poller) Why(ctx context.Context, typed string) (Standing, error) {
	key, err := p.key(typed)
	if err != nil {
		return Standing{}, err
	}
	s := p.newPass()
	s.dry = true
	if err := s.load(ctx); err != nil {
		return Standing{}, err
	}
	s.readBoard(ctx)
	s.reviewHolds(ctx)
	it := s.item(ctx, key)
	if it.broken == nil {
		if err := s.noticeReturn(ctx, it); err != nil {
			return Standing{}, err
		}
	}
	jobs, candidates, refusals := s.survey(ctx)
	stale := s.preflight(ctx, candidates)
	world := s.world()
	world.Stale = stale
	for _, d := range queue.Plan(candidates, world, s.limits()) {
		if d.Starts() && d.Key == it.Key {
			return Standing{Key: key, Summary: "starts at the next poll"}, nil
		}
		s.queue = append(s.queue, jobs[d.Key].waiting(d.Why, d.Fix))
	}
	for _, r := range refusals {
		s.queue = append(s.queue, s.refused(r.item, r.err))
	}
	if it.issue == nil && it.run == nil && it.Sweep == nil {
		return s.offBoard(ctx, key)
	}
	return s.standing(it), nil
}

func (s *pass) offBoard(ctx context.Context, key string) (Standing, error) {
	issue, err := s.tracker.Issue(ctx, key)
	switch {
	case errors.Is(err, model.ErrNotFound), err == nil && issue.Archived:
		return Standing{Key: key, Summary: "is no open issue that cycler's app can see", Fix: "check the key, and that the app has access to its team"}, nil
	case err != nil:
		return Standing{}, err
	case issue.State.Type.Closed():
		return Standing{Key: key, Summary: "is closed: it is in " + issue.State.Name, Fix: "move it to an open column"}, nil
	}
	return Standing{Key: key, Summary: "is not delegated to cycler", Fix: "run /cycler:delegate " + key}, nil
}

// standing reads an item's state once the queue has been decided.
func (s *pass) standing(it *item) Standing {
	standing, run := Standing{Key: it.Key}, it.run
	again := "run /cycler:delegate " + it.Key + " to start a new cycle"
	waits := slices.IndexFunc(s.queue, func(w model.Waiting) bool { return w.Key == it.Key })
	switch {
	case waits >= 0:
		standing.Summary, standing.Fix = "is waiting: "+s.queue[waits].Why, s.queue[waits].Fix
	case run == nil || it.Launching:
		standing.Summary = "is being dispatched"
	case slices.Contains(s.started, it.Key):
		standing.Running, standing.Summary = true, fmt.Sprintf("started %s on %s; %s", run.Skill, run.Runtime, s.wayIn(it))
	case run.Status == model.Working && run.Pause != nil:
		standing.Summary = fmt.Sprintf("is paused at %s: %s", run.Phase, s.oneLine(run.Pause.Detail))
	case run.Status == model.Working:
		standing.Running, standing.Summary = true, fmt.Sprintf("is running, at %s; %s", run.Phase, s.wayIn(it))
	case run.Status == model.Parked:
		standing.Summary, standing.Fix = fmt.Sprintf("is parked at %s: %s", run.Phase, run.Reason), "reply on the issue, or "+again
	case run.Status == model.Released:
		standing.Summary, standing.Fix = "was handed to you, in "+run.Worktree, "run /cycler:delegate "+it.Key+" to hand it back"
	case run.Status == model.Done:
		standing.Summary = "is done: " + run.Reason
	default:
		standing.Summary, standing.Fix = "has ended: "+run.Reason, again
	}
	return standing
}

func (s *pass) wayIn(it *item) string {
	if usesSession(it.run) {
		return "attach with `" + agent.Session{ID: it.Session}.Attach() + "`"
	}
	return "its log is " + s.home.Log(it.Key)
}
