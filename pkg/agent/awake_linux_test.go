package agent

import (
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"
)

func TestTheMachineIsKeptAwakeUntilRelease(t *testing.T) {
	t.Parallel()
	s := newStub(t, `exec sleep 600 >"$HOME/held"`)
	if err := syscall.Mkfifo(s.path("held"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(s.path("agent"), s.path("systemd-inhibit")); err != nil {
		t.Fatal(err)
	}
	release := KeepAwake(t.Context(), s.env.WithPath(s.dir))
	held, err := os.Open(s.path("held"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if !slices.Contains(s.args(), "--pid="+strconv.Itoa(os.Getpid())) {
		t.Errorf("the hold would outlive this process: %q", s.args())
	}
	release()
	if _, err := io.ReadAll(held); err != nil { // returns once the holder is gone
		t.Error(err)
	}
}
