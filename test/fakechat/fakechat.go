// Package fakechat stands in for a Slack webhook, a Discord webhook and a Telegram bot, on one
// loopback server. Each refuses what the real service refuses.
package fakechat

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"unicode/utf16"
)

// Service names one of the three.
type Service string

// The services.
const (
	Slack    Service = "slack"
	Discord  Service = "discord"
	Telegram Service = "telegram"
)

// The bot's token, and the chat that has written to it.
const (
	Token        = "4242:stand-in-bot"
	ChatID int64 = -1005550001234
)

const (
	slackPath   = "/services/T0/B0/stand-in-slack"
	discordPath = "/api/webhooks/42/stand-in-discord"
)

// Message is what a person would see.
type Message struct {
	Text  string   // with the service's escapes and tags resolved
	Pings []string // whom it would notify
	Chat  int64    // Telegram only
}

// Server is the three services.
type Server struct {
	// URL is the value for CYCLER_TELEGRAM_URL.
	URL                  string
	SlackURL, DiscordURL string

	server   *httptest.Server
	mu       sync.Mutex
	messages map[Service][]Message
	requests map[Service]int
	failing  map[Service]int
	limited  map[Service]int
	bot      bot
}

// New starts the server. Close it when done.
func New() *Server {
	s := &Server{
		messages: map[Service][]Message{},
		requests: map[Service]int{},
		failing:  map[Service]int{},
		limited:  map[Service]int{},
		bot:      bot{next: 1000, chats: []int64{ChatID}},
	}
	mux := http.NewServeMux()
	mux.Handle("POST /services/", s.serve(Slack, s.slack))
	mux.Handle("POST /api/webhooks/", s.serve(Discord, s.discord))
	mux.Handle("POST /", s.serve(Telegram, s.telegram))
	s.server = httptest.NewServer(mux)
	s.URL, s.SlackURL, s.DiscordURL = s.server.URL, s.server.URL+slackPath, s.server.URL+discordPath
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Messages returns what a service has accepted, oldest first.
func (s *Server) Messages(service Service) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages[service])
}

// Requests counts the requests to a service, refused ones too.
func (s *Server) Requests(service Service) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[service]
}

// Fail makes a service answer with this status, on a page that repeats the secret URL. Zero mends it.
func (s *Server) Fail(service Service, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing[service] = status
}

// Limit makes a service refuse its next request, and ask for a wait of so many seconds.
func (s *Server) Limit(service Service, seconds int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limited[service] = seconds
}

// A handler answers with a status and a body.
type handler func(*http.Request) (int, string)

func (s *Server) serve(service Service, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests[service]++
		var status int
		var body string
		switch wait := s.limited[service]; {
		case s.failing[service] != 0:
			status, body = s.failing[service], "Cannot POST "+r.URL.Path
		case wait > 0:
			delete(s.limited, service)
			status, body = http.StatusTooManyRequests, rateLimit(service, wait, w.Header())
		case r.Header.Get("Content-Type") != "application/json":
			status, body = http.StatusBadRequest, "invalid_payload"
		default:
			status, body = handle(r)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func rateLimit(service Service, seconds int, header http.Header) string {
	switch service {
	case Discord:
		return fmt.Sprintf(`{"message":"You are being rate limited.","retry_after":%d.0,"global":false}`, seconds)
	case Telegram:
		return fmt.Sprintf(`{"ok":false,"error_code":429,"description":"Too Many Requests: retry after %d","parameters":{"retry_after":%[1]d}}`, seconds)
	default:
		header.Set("Retry-After", fmt.Sprint(seconds))
		return "rate_limited"
	}
}

// length counts as the strictest reading of "characters" does.
func length(s string) int { return len(utf16.Encode([]rune(s))) }
