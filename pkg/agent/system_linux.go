package agent

import (
	"strconv"
	"time"
)

// Linux has no keychain that Claude Code uses, and no dark wake.
const keychainTool, powerTool = "", ""

func awakeWhile(pid int) []string {
	return inhibit("tail", "--pid="+strconv.Itoa(pid), "-f", "/dev/null")
}

func awakeFor(span time.Duration) []string {
	return inhibit("sleep", strconv.Itoa(int(span.Seconds())))
}

func inhibit(command ...string) []string {
	return append([]string{"systemd-inhibit", "--what=idle", "--who=cycler", "--why=A run is working"}, command...)
}
