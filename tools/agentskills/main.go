// Command agentskills writes .agents/skills, which offers the plugin's commands and workflows to
// agents other than Claude Code. Run it at the repository's root.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const target = ".agents/skills"

func main() {
	log.SetFlags(0)
	skills, err := generate(os.DirFS("."))
	if err != nil {
		log.Fatal(err)
	}
	err = os.RemoveAll(target)
	for name, text := range skills {
		err = errors.Join(err, os.MkdirAll(path.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate returns each skill's text by its path.
func generate(repo fs.FS) (map[string]string, error) {
	sources, err := doublestar.Glob(repo, "{commands/*.md,skills/*/SKILL.md}")
	if err != nil || len(sources) == 0 {
		return nil, errors.New("there are no commands or skills here\nfix: run it at the repository's root")
	}
	skills := map[string]string{}
	for _, source := range sources {
		data, err := fs.ReadFile(repo, source)
		if err != nil {
			return nil, err
		}
		name := "cycler-" + strings.TrimSuffix(strings.Split(source, "/")[1], ".md")
		if skills[path.Join(target, name, "SKILL.md")], err = convert(name, source, string(data)); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

var (
	parts    = regexp.MustCompile(`(?s)^---\n(?:.*?\n)?description: ([^\n]+)\n.*?---\n+(.*)`)
	inline   = regexp.MustCompile("(?s)```!\n(\\S+) --typed (\\S+).*?\n```")
	launcher = regexp.MustCompile(`"\$\{CLAUDE_PLUGIN_ROOT\}/libexec/cycler" ([a-z-]+)`)
)

// convert says in words what Claude Code does by itself: it fills in arguments, knows where the
// plugin lies, and runs a command before the model sees the text.
func convert(name, source, text string) (string, error) {
	found := parts.FindStringSubmatch(text)
	if found == nil {
		return "", fmt.Errorf("%s has no description\nfix: give it one in its front matter", source)
	}
	body := inline.ReplaceAllString(found[2], "Run `$1 $2` with the words that the user gave, each one quoted.")
	// Only the launcher can run loop-start before anything is installed.
	body = strings.ReplaceAll(body, "`\"${CLAUDE_PLUGIN_ROOT}/libexec/cycler\" loop-start`",
		"`../../../libexec/cycler loop-start` (that path starts at this file's real folder; stay in the user's repository)")
	body = launcher.ReplaceAllString(body, `"$${CYCLER_BIN:-$${CYCLER_HOME:-$$HOME/.cycler}/bin}/$1"`)
	body = strings.NewReplacer("$ARGUMENTS", "whatever came with the request for this skill.", "Bash timeout", "timeout").Replace(body)
	if strings.Contains(body, "${CLAUDE_") {
		return "", fmt.Errorf("%s uses a variable that only Claude Code sets\nfix: teach tools/agentskills to replace it", source)
	}
	return fmt.Sprintf("---\nname: %s\ndescription: %s Use it only when asked for by name.\n---\n\n<!-- Generated from %s by `go run ./tools/agentskills`. -->\n\n%s",
		name, found[1], source, body), nil
}
