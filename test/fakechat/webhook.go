package fakechat

import (
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	slackPing     = regexp.MustCompile(`<[!@][^>]*>`)
	discordPing   = regexp.MustCompile(`@everyone|@here|<@[!&]?\d+>`)
	discordEscape = regexp.MustCompile(`\\([^\pL\pN\s])`)
)

func (s *Server) slack(r *http.Request) (int, string) {
	var m struct{ Text string }
	switch {
	case r.URL.Path != slackPath:
		return http.StatusNotFound, "no_service"
	case json.NewDecoder(r.Body).Decode(&m) != nil:
		return http.StatusBadRequest, "invalid_payload"
	case m.Text == "":
		return http.StatusBadRequest, "no_text"
	}
	// Slack cuts a long message, and reports success.
	runes := []rune(m.Text)
	shown := string(runes[:min(len(runes), 40000)])
	s.messages[Slack] = append(s.messages[Slack], Message{Text: html.UnescapeString(shown), Pings: slackPing.FindAllString(shown, -1)})
	return http.StatusOK, "ok"
}

func (s *Server) discord(r *http.Request) (int, string) {
	var m struct {
		Content  string
		Mentions struct{ Parse []string } `json:"allowed_mentions"`
	}
	switch {
	case r.URL.Path != discordPath:
		return http.StatusNotFound, `{"message":"Unknown Webhook","code":10015}`
	case json.NewDecoder(r.Body).Decode(&m) != nil:
		return http.StatusBadRequest, `{"message":"The request body contains invalid JSON.","code":50109}`
	case strings.TrimSpace(m.Content) == "":
		return http.StatusBadRequest, `{"message":"Cannot send an empty message","code":50006}`
	case length(m.Content) > 2000:
		return http.StatusBadRequest, `{"message":"Invalid Form Body","code":50035}`
	}
	message := Message{Text: discordEscape.ReplaceAllString(m.Content, "$1")}
	// Only an empty list stops pings; a missing one does not.
	if m.Mentions.Parse == nil || slices.Contains(m.Mentions.Parse, "everyone") || slices.Contains(m.Mentions.Parse, "users") {
		message.Pings = discordPing.FindAllString(m.Content, -1)
	}
	s.messages[Discord] = append(s.messages[Discord], message)
	if r.URL.Query().Get("wait") != "true" {
		return http.StatusNoContent, ""
	}
	return http.StatusOK, `{"id":"1"}`
}
