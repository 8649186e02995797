package fakechat

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var telegramPing = regexp.MustCompile(`\B@\w{4,}`)

type bot struct {
	next    int64
	waiting []update
	chats   []int64 // a bot may write only to those that wrote first
	rival   bool
}

type update struct {
	id   int64
	json string
}

// Say is a message to the bot from a chat. It returns the update's id.
func (s *Server) Say(chat int64, text string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.bot.next
	s.bot.next++
	s.bot.chats = append(s.bot.chats, chat)
	quoted, _ := json.Marshal(text) // a string always encodes
	s.bot.waiting = append(s.bot.waiting, update{id, fmt.Sprintf(
		`{"update_id":%d,"message":{"message_id":%[1]d,"date":%d,"chat":{"id":%d},"from":{"id":7,"first_name":"member"},"text":%s}}`,
		id, time.Now().Unix(), chat, quoted)})
	return id
}

// Renumber is an idle week: what waited has expired, and the next update's id is this one.
func (s *Server) Renumber(next int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bot.next, s.bot.waiting = next, nil
}

// Rival says whether another program is reading the bot's updates.
func (s *Server) Rival(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bot.rival = on
}

func refuse(status int, description string) (int, string) {
	return status, fmt.Sprintf(`{"ok":false,"error_code":%d,"description":%q}`, status, description)
}

func (s *Server) telegram(r *http.Request) (int, string) {
	switch method, ours := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/"); {
	case !ours:
		return refuse(http.StatusUnauthorized, "Unauthorized")
	case method == "sendMessage":
		return s.sendMessage(r)
	case method == "getUpdates":
		return s.getUpdates(r)
	}
	return refuse(http.StatusNotFound, "Not Found")
}

func (s *Server) sendMessage(r *http.Request) (int, string) {
	var m struct {
		Chat json.RawMessage `json:"chat_id"`
		Text string
		Mode string `json:"parse_mode"`
	}
	err := json.NewDecoder(r.Body).Decode(&m)
	if err == nil && m.Mode == "HTML" {
		m.Text, err = untag(m.Text)
	}
	chat, _ := strconv.ParseInt(strings.Trim(string(m.Chat), `"`), 10, 64)
	switch {
	case err != nil:
		return refuse(http.StatusBadRequest, "Bad Request: can't parse entities: "+err.Error())
	case !slices.Contains(s.bot.chats, chat):
		return refuse(http.StatusBadRequest, "Bad Request: chat not found")
	case strings.TrimSpace(m.Text) == "":
		return refuse(http.StatusBadRequest, "Bad Request: message text is empty")
	case length(m.Text) > 4096:
		return refuse(http.StatusBadRequest, "Bad Request: message is too long")
	}
	s.messages[Telegram] = append(s.messages[Telegram], Message{Text: m.Text, Pings: telegramPing.FindAllString(m.Text, -1), Chat: chat})
	return http.StatusOK, fmt.Sprintf(`{"ok":true,"result":{"message_id":%d}}`, len(s.messages[Telegram]))
}

// untag returns the text of Telegram's HTML, which has few tags and must close each.
func untag(html string) (string, error) {
	// Telegram takes control characters for spaces; XML would refuse them.
	html = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, html)
	var text strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(html))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.CharData:
			text.Write(t)
		case xml.EndElement:
		case xml.StartElement:
			if !slices.Contains([]string{"b", "i", "u", "s", "a", "code", "pre", "blockquote"}, t.Name.Local) {
				return "", fmt.Errorf("unsupported start tag %q", t.Name.Local)
			}
		default:
			return "", errors.New("unsupported markup")
		}
	}
}

func (s *Server) getUpdates(r *http.Request) (int, string) {
	var m struct {
		Offset int64
		Limit  int
	}
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil || m.Limit < 0 || m.Limit > 100 {
		return refuse(http.StatusBadRequest, "Bad Request: invalid parameters")
	}
	if s.bot.rival {
		return refuse(http.StatusConflict, "Conflict: terminated by other getUpdates request")
	}
	s.bot.waiting = slices.DeleteFunc(s.bot.waiting, func(u update) bool { return u.id < m.Offset })
	var page []string
	for _, u := range s.bot.waiting[:min(len(s.bot.waiting), cmp.Or(m.Limit, 100))] {
		page = append(page, u.json)
	}
	return http.StatusOK, `{"ok":true,"result":[` + strings.Join(page, ",") + `]}`
}
