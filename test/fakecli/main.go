// Command fakecli stands in for dsh or agy, whichever it is named, since neither can be installed
// for the tests. Flags, events and exit statuses follow their documentation; the replies come
// from the scripted model at FAKECLI_URL. It proves the adapters against that reading alone.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

func main() {
	switch name := filepath.Base(os.Args[0]); name {
	case "dsh":
		os.Exit(dsh(os.Args[1:]))
	case "agy":
		os.Exit(agy(os.Args[1:]))
	default:
		os.Exit(fail(2, "fakecli must be named dsh or agy, not %s", name))
	}
}

func fail(status int, format string, args ...any) int {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	return status
}

func quote(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// chat is a conversation, kept in the HOME so that it can be resumed.
type chat struct {
	id, runtime, model, key string
	readOnly                bool
	messages                []message
}

func (c *chat) file() string { return filepath.Join(os.Getenv("HOME"), ".fakecli-"+c.id) }

// open resumes the conversation with an id, and reports false if it had to start another.
func (c *chat) open(id string) bool {
	c.id = id
	if data, err := os.ReadFile(c.file()); err == nil && json.Unmarshal(data, &c.messages) == nil {
		return true
	}
	c.id = rand.Text()
	return false
}

// refusal is the model's server saying no.
type refusal struct {
	status int
	wait   time.Duration
}

func (r *refusal) Error() string { return http.StatusText(r.status) }

type usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
}

// converse runs the model's commands until it answers in words.
func (c *chat) converse(prompt string, step func(usage)) (string, error) {
	c.messages = append(c.messages, message{"user", prompt})
	for {
		text, command, used, err := c.ask()
		if err != nil {
			return "", err
		}
		step(used)
		c.messages = append(c.messages, message{"assistant", text})
		if command == "" {
			data, _ := json.Marshal(c.messages) // strings always encode
			return text, os.WriteFile(c.file(), data, 0o600)
		}
		out := []byte("denied: the sandbox is read-only")
		if !c.readOnly || bytes.HasPrefix([]byte(command), []byte("cat ")) {
			out, _ = exec.CommandContext(context.Background(), "sh", "-c", command).CombinedOutput() // the model sees a failure in the output
		}
		c.messages = append(c.messages, message{"tool", string(out)})
	}
}

func (c *chat) ask() (text, command string, used usage, err error) {
	history, _ := json.Marshal(c.messages) // strings always encode
	body := fmt.Appendf(nil, `{"model":%s,"user":%q,"messages":%s}`, quote(c.model), c.runtime, history)
	req, err := http.NewRequestWithContext(context.Background(), http.MethodPost, os.Getenv("FAKECLI_URL")+"/v1/chat/completions", bytes.NewReader(body))
	if err != nil {
		return "", "", used, err
	}
	req.Header.Set("Authorization", "Bearer "+c.key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", "", used, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		reset, _ := strconv.ParseInt(resp.Header.Get("X-Reset"), 10, 64) // only a limit has one
		return "", "", used, &refusal{resp.StatusCode, time.Until(time.Unix(reset, 0)).Round(time.Second)}
	}
	var chunk struct {
		Usage   usage
		Choices [1]struct {
			Delta struct {
				Content string
				Calls   [1]struct{ Function struct{ Arguments string } } `json:"tool_calls"`
			}
		}
	}
	_, err = resp.Body.Read(make([]byte, len("data: ")))
	err = errors.Join(err, json.NewDecoder(resp.Body).Decode(&chunk))
	delta := chunk.Choices[0].Delta
	var input struct{ Command, Path string }
	_ = json.Unmarshal([]byte(delta.Calls[0].Function.Arguments), &input) // words come with no call
	if input.Path != "" {
		input.Command = "cat " + quote(input.Path)
	}
	return delta.Content, input.Command, chunk.Usage, err
}
