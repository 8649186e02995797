package review

import (
	"fmt"

	"cycler/pkg/model"
	"cycler/pkg/queue"
)

// CheckBudget refuses a review that no queue has let out, once the day's budget is spent.
func (p *Panel) CheckBudget() error {
	budget, now := p.cfg.Budget, p.clock.Now()
	if p.cfg.BudgetUnreadable {
		return fmt.Errorf("a limit under budget cannot be read\nfix: correct %s", p.cfg.Path)
	}
	if budget.DailyUSD == 0 && budget.DailyTokens == 0 {
		return nil
	}
	spent, err := p.home.SpentOn(now)
	if err != nil {
		return fmt.Errorf("today's spending cannot be read: %w\nfix: try again after the next poll", err)
	}
	if hold, reached := queue.DailyBudget(model.Total(spent), budget.DailyUSD, budget.DailyTokens, now); reached {
		return fmt.Errorf("%s\nfix: %s", hold.Reason, hold.Fix)
	}
	return nil
}
