package fakegithub

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// place is where a review comment asks to stand.
type place struct {
	Path      string
	Line      int
	Side      string
	StartLine int `json:"start_line"`
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// checkPlace refuses a place that the pull request's diff, up to commit, does not show. It asks
// git about the one file, and so shares nothing with the way that cycler reads a diff.
func (r *Repo) checkPlace(p *Pull, commit string, at place) error {
	span := p.BaseCommit + "..." + commit
	paths := r.pathsOf(span, at.Path)
	if paths == nil {
		return errors.New("Path could not be resolved") //nolint:staticcheck // GitHub's words
	}
	if at.StartLine != 0 && at.StartLine >= at.Line {
		return errors.New("start_line must precede the end line")
	}
	for _, m := range hunkHeader.FindAllStringSubmatch(r.git(append([]string{"diff", "-M", "-U3", span, "--"}, paths...)...), -1) {
		side := m[3:5]
		if at.Side == "LEFT" {
			side = m[1:3]
		}
		first, count := must(strconv.Atoi(side[0])), must(strconv.Atoi(cmp.Or(side[1], "1")))
		if first <= cmp.Or(at.StartLine, at.Line) && at.Line < first+count {
			return nil
		}
	}
	return errors.New("Line could not be resolved") //nolint:staticcheck // GitHub's words
}

// pathsOf returns the name of a changed file, after its old one if it was renamed.
func (r *Repo) pathsOf(span, path string) []string {
	fields := strings.Split(r.git("diff", "-M", "--name-status", "-z", span), "\x00")
	for len(fields) > 1 {
		names := 1
		if strings.HasPrefix(fields[0], "R") {
			names = 2
		}
		if fields[names] == path {
			return fields[1 : names+1]
		}
		fields = fields[names+1:]
	}
	return nil
}
