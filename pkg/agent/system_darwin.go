package agent

import (
	"strconv"
	"time"
)

const (
	keychainTool = "/usr/bin/security"
	powerTool    = "/usr/bin/pmset"
	sleepBlocker = "/usr/bin/caffeinate"
)

func awakeWhile(pid int) []string { return []string{sleepBlocker, "-i", "-w", strconv.Itoa(pid)} }

func awakeFor(span time.Duration) []string {
	return []string{sleepBlocker, "-i", "-t", strconv.Itoa(int(span.Seconds()))}
}
