package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"cycler/pkg/agent"
	"cycler/pkg/guard"
	"cycler/pkg/model"
	"cycler/pkg/proc"
)

const fixPlugin = "in Claude Code, run /plugin install cycler@cycler, and then /cycler:start"

// guardProbes has none for the runtimes that have no hooks.
func (e *exam) guardProbes() (probes []probe) {
	if !e.authorsOn(model.Claude) && !e.authorsOn(model.ClaudeHeadless) {
		return nil
	}
	root := e.plugin()
	if root == "" {
		return []probe{{"guards", e.noPlugin, fixPlugin}}
	}
	// A session is told where the executables are.
	env := e.pollEnv.Scrubbed().With(proc.Env{"CYCLER_HOME": string(e.Home), "CYCLER_BIN": e.bin()})
	for _, g := range guard.All() {
		probes = append(probes, probe{"guard " + string(g), func(ctx context.Context) (string, error) {
			err := g.Probe(ctx, env, root)
			if err != nil { // a refusal's own fix is for an author
				cause, _, _ := strings.Cut(err.Error(), "\nfix: ")
				err = errors.New(cause)
			}
			return "refuses what it must, through the hook in " + root, err
		}, fixStart + "; if this stays, install the plugin again"})
	}
	return probes
}

func (e *exam) noPlugin(context.Context) (string, error) {
	if e.authorsOn(model.Claude) && !agent.NewSessions(e.pollEnv, e.cfg, e.Home).OwnCommand() {
		return "", errors.New("the plugin is not installed in Claude Code, so a session has neither workflows nor guards")
	}
	return "not in use without the plugin; the engine audits each change", nil
}

// plugin returns the plugin's folder: the one that started doctor, the one that Claude Code has
// installed, or the checkout or archive that holds this executable. It is "" if there is none.
func (e *exam) plugin() string {
	if root := cmp.Or(e.Env["CYCLER_PLUGIN_ROOT"], installedPlugin(e.pollEnv)); root != "" {
		return root
	}
	hooks, err := proc.Sibling("../hooks")
	if err == nil {
		_, err = os.Stat(filepath.Join(hooks, "hooks.json"))
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(hooks)
}

// installedPlugin reads Claude Code's record of its plugins, since asking it would write to its state.
func installedPlugin(env proc.Env) string {
	dir := cmp.Or(env["CLAUDE_CONFIG_DIR"], filepath.Join(env["HOME"], ".claude"))
	data, _ := os.ReadFile(filepath.Join(dir, "plugins", "installed_plugins.json")) // no data does not decode
	var record struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	if json.Unmarshal(data, &record) != nil || len(record.Plugins["cycler@cycler"]) == 0 {
		return ""
	}
	return record.Plugins["cycler@cycler"][0].InstallPath
}
