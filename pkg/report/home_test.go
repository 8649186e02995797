package report

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"cycler/pkg/config"
	"cycler/pkg/model"
	"cycler/pkg/state"
)

// morning is when every test looks at the page.
var morning = time.Date(2026, time.March, 19, 7, 40, 0, 0, time.Local)

// A world is a home with invented records.
type world struct {
	t      *testing.T
	home   state.Home
	cfg    *config.Config
	status model.PollStatus
	writes int
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, home: state.Home(t.TempDir()), cfg: &config.Config{}}
	w.status = model.PollStatus{Healthy: true, Line: "poll ok: 0 delegated", Repos: []model.RepoStatus{{Name: "shop", Path: "~/code/shop"}}}
	w.must(os.Mkdir(w.home.Path("runs"), 0o700))
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// put writes records with no sync, and dates them so that no test rests on the clock's grain.
func (w *world) put(runs ...*model.Run) {
	w.t.Helper()
	w.writes++
	at := morning.Add(time.Duration(w.writes) * time.Second)
	for _, run := range runs {
		data, err := json.Marshal(run)
		w.must(err)
		w.must(os.WriteFile(w.home.RunFile(run.Key), data, 0o600))
		w.must(os.Chtimes(w.home.RunFile(run.Key), at, at))
	}
	w.must(os.Chtimes(w.home.Path("runs"), at, at))
}

// poll does what a poll does for the page, and returns the page.
func (w *world) poll(at time.Time) string {
	w.t.Helper()
	w.status.At = at
	w.must(w.home.SaveStatus(w.status))
	w.must(Update(w.t.Context(), w.home, w.cfg, at))
	page, err := os.ReadFile(Path(w.home))
	w.must(err)
	return string(page)
}

// invent makes a run that entered a phase some time before the morning. Its number varies its figures.
func invent(n int, title string, status model.Status, phase model.Phase, ago time.Duration) *model.Run {
	key := fmt.Sprintf("ENG-%d", n)
	run := &model.Run{
		Version: state.Version, Key: key, Cycle: 1, Workflow: model.Feature, Runtime: model.Claude, Repo: model.Repo{Name: "shop"},
		Issue:  &model.Issue{Key: key, Title: title, URL: "https://linear.example/issue/" + key},
		Status: status, Phase: phase, Fixes: n % 5 % 3, UpdatedAt: morning.Add(-ago),
	}
	seconds := []int{130 + n%4*50, 2, 380 + n%7*170, 50 + n%3*30, 110 + n%5*60, 6, 3, 220 + n%6*50, 4, 1}
	var at time.Duration
	for i, p := range run.Workflow.Phases() {
		span := model.Span{Phase: p, From: morning.Add(at)}
		if p != phase || status != model.Working {
			at += time.Duration(seconds[i]) * time.Second
			span.To = morning.Add(at)
		}
		if run.Spans = append(run.Spans, span); p == phase {
			break
		}
	}
	for i := range run.Spans {
		span := &run.Spans[i]
		if span.From = span.From.Add(-at - ago); !span.To.IsZero() {
			span.To = span.To.Add(-at - ago)
		}
	}
	run.StartedAt = run.Spans[0].From
	run.Spend = []model.Spend{{ID: key, Key: key, At: run.UpdatedAt, Usage: model.Usage{USD: at.Minutes() * 0.083, Tokens: int64(at.Minutes() * 41_000)}}}
	return run
}

func shipped(n int, title string, pull model.PullState, ago time.Duration) *model.Run {
	run := invent(n, title, model.Ended, model.PhaseCleanup, ago)
	if pull == model.PullOpen {
		run.Status = model.Done
	}
	run.Pull = &model.Pull{Number: n + 170, URL: fmt.Sprintf("https://github.example/acme/shop/pull/%d", n+170), State: pull}
	return run
}

func parked(n int, title, reason string, ago time.Duration) *model.Run {
	run := invent(n, title, model.Parked, model.PhaseVerify, ago)
	run.Reason, run.Question = reason, strings.HasPrefix(reason, "a question")
	return run
}

func swept(run *model.Run, task string) *model.Run {
	run.Key, run.Sweep, run.Issue = "sweep-"+task, &model.Sweep{Task: task, Title: run.Title()}, nil
	return run
}

// night fills the world with a busy night, and the two weeks before it.
func (w *world) night() *world {
	runs := []*model.Run{
		invent(248, "Export orders as CSV", model.Working, model.PhaseVerify, 2*time.Minute),
		parked(244, "Apply gift cards at checkout", "a question: Should a gift card pay for shipping too, or only for goods?", 3*time.Hour),
		parked(241, "Retry failed payment webhooks", "the gate is red, after 2 fix rounds", 5*time.Hour),
		shipped(246, "The total leaves out the last price", model.PullOpen, 70*time.Minute),
		shipped(243, "Show stock levels on products", model.PullOpen, 4*time.Hour),
		swept(shipped(239, "Update dependencies", model.PullMerged, 30*time.Hour), "deps-update"),
		swept(invent(238, "Remove dead code", model.Done, model.PhaseImplement, 52*time.Hour), "dead-code"),
	}
	runs[2].Fixes = 2
	titles := []string{"Round tax for each line", "Page the order history", "Search ignores accents", "Keep the cart after sign-in", "Cache shipping rates", "Validate postcodes", "Email a receipt on refund"}
	for i := range 44 {
		pull := model.PullMerged
		if i%9 == 3 {
			pull = model.PullClosed
		}
		runs = append(runs, shipped(237-i, titles[i%len(titles)], pull, time.Duration(10+i*7+i*i%23)*time.Hour))
	}
	for i, run := range runs[7:] { // a merge comes a while after its run
		run.UpdatedAt = run.UpdatedAt.Add(time.Duration(min(i, i*5%31)) * time.Hour)
	}
	w.put(runs...)
	var spent []model.Spend
	for _, run := range runs {
		spent = append(spent, run.Spend...)
	}
	w.must(w.home.Charge(w.t.Context(), spent...))
	w.cfg.Budget.DailyUSD, w.cfg.Sweeps.Enabled = 15, true
	w.status.Line = "poll ok: 7 delegated, 0 started, 1 running, 2 waiting"
	w.status.Repos = append(w.status.Repos, model.RepoStatus{Name: "warehouse", Path: "~/code/warehouse"})
	w.status.Queue = []model.Waiting{
		{Key: "ENG-249", Title: "Add a wish list", URL: "https://linear.example/issue/ENG-249", Why: "no free slot (dispatch.max_concurrent is 1; running: ENG-248)"},
		{Key: "ENG-250", Title: "Schedule the order export", URL: "https://linear.example/issue/ENG-250", Why: "blocked by ENG-248"},
	}
	return w
}
