package main

import (
	"testing"

	"cycler/test/fakelinear"
)

func TestIdlePollIsOneRequestAndNoChildProcess(t *testing.T) {
	t.Parallel()
	w, count := counted(t)
	idle := func(board string) {
		t.Helper()
		if c := count(); c.requests != 1 || c.children != 0 {
			t.Errorf("%s: a poll took %d requests and %d children", board, c.requests, c.children)
		}
	}
	idle("a new home")
	idle("an empty board")
	w.park()
	idle("a parked run")

	w.SetAuthor(nil)
	w.Delegate()
	if c := count(); c.requests < 2 || c.children == 0 {
		t.Errorf("a dispatch is counted as %d requests and %d children", c.requests, c.children)
	}
}

func TestLargeBoardIsReadInPagesWithinTheComplexityCap(t *testing.T) {
	t.Parallel()
	w, count := counted(t)
	w.queue(t.Context(), 1000)

	c := count()

	if c.requests != 40 || c.complexity == 0 || c.complexity > fakelinear.MaxComplexity {
		t.Errorf("%d requests, the dearest of %d points", c.requests, c.complexity)
	}
	if status, err := w.Home.Status(); err != nil || len(status.Queue) != 1000 {
		t.Errorf("%d issues wait (%v): %s", len(status.Queue), err, status.Line)
	}
}
