package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSkillsHaveNotDrifted(t *testing.T) {
	repo := os.DirFS("../..")
	want, err := generate(repo)
	if err != nil || len(want) != 9 {
		t.Fatalf("got %d skills for four commands and five workflows, %v", len(want), err)
	}
	got := map[string]string{}
	names, _ := fs.Glob(repo, target+"/*/*")
	for _, name := range names {
		data, _ := fs.ReadFile(repo, name)
		got[name] = string(data)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\nfix: go run ./tools/agentskills", diff)
	}
}

func TestConvert(t *testing.T) {
	const front = "---\ndescription: Stops.\nallowed-tools: x\n---\n\n"
	got, err := convert("cycler-stop", "stop.md", front+"```!\n\"${CLAUDE_PLUGIN_ROOT}/libexec/cycler\" --typed loop-stop <<'E'\n$ARGUMENTS\nE\n```\n")
	if err != nil || !strings.Contains(got, "Run `\"${CYCLER_BIN:-${CYCLER_HOME:-$HOME/.cycler}/bin}/loop-stop\"` with") {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{"no front matter", front + "Read ${CLAUDE_SKILL_DIR}/x."} {
		if _, err := convert("x", "x.md", text); err == nil {
			t.Errorf("%q was converted", text)
		}
	}
}
