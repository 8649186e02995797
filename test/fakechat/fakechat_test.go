package fakechat

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func post(t *testing.T, url, body string) int {
	t.Helper()
	resp, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func telegramHTML(text string) string {
	return fmt.Sprintf(`{"chat_id":%d,"parse_mode":"HTML","text":%q}`, ChatID, text)
}

func TestLimitsAreEnforced(t *testing.T) {
	s := New()
	defer s.Close()
	send := s.URL + "/bot" + Token + "/sendMessage"
	for name, c := range map[string]struct {
		url, body string
		want      int
	}{
		"Slack, no text":         {s.SlackURL, `{}`, 400},
		"Slack, another hook":    {s.SlackURL + "x", `{"text":"a"}`, 404},
		"Discord, at the limit":  {s.DiscordURL, `{"content":"` + strings.Repeat("é", 2000) + `"}`, 204},
		"Discord, past it":       {s.DiscordURL, `{"content":"` + strings.Repeat("é", 2001) + `"}`, 400},
		"Telegram, at the limit": {send, telegramHTML(strings.Repeat("&amp;", 4096)), 200},
		"Telegram, past it":      {send, telegramHTML(strings.Repeat("a", 4097)), 400},
		"Telegram, open tag":     {send, telegramHTML("<b>a"), 400},
		"Telegram, unknown tag":  {send, telegramHTML("<p>a</p>"), 400},
	} {
		if got := post(t, c.url, c.body); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestMentionsPing(t *testing.T) {
	s := New()
	defer s.Close()
	post(t, s.SlackURL, `{"text":"<!channel>"}`)
	post(t, s.DiscordURL, `{"content":"@everyone","allowed_mentions":{"parse":null}}`)
	post(t, s.URL+"/bot"+Token+"/sendMessage", telegramHTML("@member"))
	for _, service := range []Service{Slack, Discord, Telegram} {
		if got := s.Messages(service); len(got) != 1 || len(got[0].Pings) != 1 {
			t.Errorf("%s: got %+v", service, got)
		}
	}
}
