// Package fakeclaude stands in for the Claude Code program where a test needs hundreds of
// calls, or a session that it can kill at will. The program in ./claude only relays its call
// to a Server in the test's own process.
package fakeclaude

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// URLName is the variable that leads the program to its Server.
const URLName = "FAKE_CLAUDE_URL"

// Call is one start of the program.
type Call struct {
	Args, Env []string
	Dir       string
	Prompt    string
}

// Flag returns the value that follows a flag.
func (c Call) Flag(name string) string {
	if i := slices.Index(c.Args, name); i >= 0 && i+1 < len(c.Args) {
		return c.Args[i+1]
	}
	return ""
}

// Reply is how the program ends.
type Reply struct {
	Stdout, Stderr string
	Exit           int
}

// Model is what the program would ask a model for.
type Model struct {
	// Print answers a headless call.
	Print func(context.Context, Call) Reply
	// Session is a background session's turn in a folder. The session is idle once it returns.
	Session func(ctx context.Context, dir string)
}

// Server is the program's other half.
type Server struct {
	URL string

	model    Model
	http     *httptest.Server
	turns    sync.WaitGroup
	mu       sync.Mutex
	calls    []Call
	sessions []*session
	now      func() time.Time
}

// Start serves a model until Close.
func Start(model Model) *Server {
	s := &Server{model: model, now: time.Now}
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call Call
		if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(s.serve(r.Context(), call)) // the caller may have been killed
	}))
	s.URL = s.http.URL
	return s
}

// Close ends every session, and the server.
func (s *Server) Close() {
	s.KillSessions()
	s.turns.Wait()
	s.http.CloseClientConnections()
	s.http.Close()
}

// Calls returns the calls so far that had a flag or word among their arguments.
func (s *Server) Calls(with string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return !slices.Contains(c.Args, with) })
}

func (s *Server) serve(ctx context.Context, call Call) Reply {
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()

	headless, background := slices.Contains(call.Args, "-p"), slices.Contains(call.Args, "--background")
	switch command := strings.Join(call.Args, " "); {
	case headless && background:
		return refuse("--print cannot be used with --background")
	case headless:
		return s.model.Print(ctx, call)
	case background:
		return s.background(call)
	case command == "--version":
		return Reply{Stdout: "2.1.358 (Claude Code)\n"}
	case command == "auth status":
		return Reply{Stdout: `{"loggedIn":true,"authMethod":"oauth_token"}`}
	case command == "agents --json --all":
		return s.list()
	case len(call.Args) == 2 && (call.Args[0] == "stop" || call.Args[0] == "rm"):
		return s.end(call.Args[1], call.Args[0] == "rm")
	default:
		return refuse("unknown command: " + command)
	}
}

func refuse(why string) Reply { return Reply{Stderr: "error: " + why + "\n", Exit: 1} }

// Cost is what each headless call reports, in dollars.
const Cost = 0.01

// Result is a headless call that went well. structured is a JSON object, or "" for none.
func Result(structured string) Reply {
	if structured != "" {
		structured = `,"structured_output":` + strings.ReplaceAll(structured, "\n", " ")
	}
	return Reply{Stdout: fmt.Sprintf(`{"type":"system","subtype":"init","model":"scripted"}
{"type":"result","subtype":"success","is_error":false,"result":"ok","total_cost_usd":%v,"usage":{"input_tokens":1000,"output_tokens":100}%s}
`, Cost, structured)}
}

// APIError is a headless call that could not reach its model, as Claude Code reports it: kind
// is "authentication_failed", "rate_limit" or "server_error", and the subtype is still "success".
func APIError(kind, message string) Reply {
	return Reply{Exit: 1, Stdout: fmt.Sprintf(`{"type":"assistant","error":%q,"message":{"content":[{"type":"text","text":%q}]}}
{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error","result":%[2]q}
`, kind, message)}
}
