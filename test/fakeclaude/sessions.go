package fakeclaude

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"
)

// session is a background session, in the shape that `claude agents --json` gives it.
type session struct {
	ID        string `json:"id"`
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Dir       string `json:"cwd"`
	Kind      string `json:"kind"`
	StartedAt int64  `json:"startedAt"`
	PID       int    `json:"pid,omitempty"`
	Status    string `json:"status,omitempty"`
	State     string `json:"state"`

	stop context.CancelFunc
}

func (s *Server) background(call Call) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.sessions, func(known *session) bool { return known.SessionID == call.Flag("--resume") })
	// Resuming one that is alive starts a copy, as the real program does.
	if i < 0 || s.sessions[i].PID != 0 {
		id := fmt.Sprintf("%08x", 0xa0000000+len(s.calls))
		i, s.sessions = len(s.sessions), append(s.sessions, &session{
			ID: id, SessionID: id + "-0000-4000-8000-000000000000", Name: call.Flag("--name"),
			Dir: call.Dir, Kind: "background", StartedAt: s.now().UnixMilli(),
		})
	}
	one := s.sessions[i]
	ctx, stop := context.WithCancel(context.Background())
	one.PID, one.Status, one.State, one.stop = os.Getpid(), "busy", "working", stop
	s.turns.Go(func() {
		s.model.Session(ctx, one.Dir)
		s.mu.Lock()
		defer s.mu.Unlock()
		if ctx.Err() == nil {
			one.Status, one.State = "idle", "done"
		}
	})
	return Reply{Stdout: "backgrounded · " + one.ID + " · " + one.Name + "\n"}
}

func (s *Server) list() Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	list, _ := json.Marshal(append([]*session{}, s.sessions...)) // strings and numbers always encode
	return Reply{Stdout: string(list)}
}

func (s *Server) end(id string, remove bool) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.sessions, func(known *session) bool { return known.ID == id })
	if i < 0 {
		return refuse("no such session: " + id)
	}
	s.sessions[i].end("stopped")
	if remove {
		s.sessions = slices.Delete(s.sessions, i, i+1)
	}
	return Reply{}
}

func (one *session) end(state string) {
	one.stop()
	one.PID, one.Status, one.State = 0, "", state
}

// KillSessions ends every session, as a reboot would.
func (s *Server) KillSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range s.sessions {
		one.end("failed")
	}
}

// Busy reports whether any session is in a turn.
func (s *Server) Busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.sessions, func(one *session) bool { return one.Status == "busy" })
}

// BusyIn reports whether a session in a folder is in a turn.
func (s *Server) BusyIn(dir string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.sessions, func(one *session) bool { return one.Dir == dir && one.Status == "busy" })
}

// SetClock sets where sessions get their time.
func (s *Server) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = now
}
