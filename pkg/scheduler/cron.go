package scheduler

import (
	"fmt"
	"strings"
	"time"
)

// CronLine returns the crontab entry that does the job.
func (j Job) CronLine() string {
	var command strings.Builder
	for _, pair := range j.Env.List() {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&command, "%s=%s ", name, shellWord(value))
	}
	fmt.Fprintf(&command, "%s >>%s 2>&1", shellWord(j.Program), shellWord(j.Log))
	// To cron a bare % is a newline.
	return fmt.Sprintf("*/%d * * * * %s", Interval/time.Minute, strings.ReplaceAll(command.String(), "%", `\%`))
}

func shellWord(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
