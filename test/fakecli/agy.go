package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"
)

func agy(args []string) int {
	c := chat{runtime: "antigravity", key: os.Getenv("GEMINI_API_KEY")}
	switch {
	case slices.Equal(args, []string{"--version"}):
		fmt.Println("1.5.8")
		return 0
	case slices.Equal(args, []string{"models"}) && c.key == "":
		return fail(1, "Please sign in")
	}
	flags := flag.NewFlagSet("agy", flag.ContinueOnError)
	in, out := flags.String("input-format", "", ""), flags.String("output-format", "", "")
	conversation, schema := flags.String("conversation", "", ""), flags.String("json-schema", "", "")
	skip := flags.Bool("dangerously-skip-permissions", false, "")
	flags.StringVar(&c.model, "model", "", "")
	flags.Duration("print-timeout", 5*time.Minute, "")
	flags.Bool("sandbox", false, "")
	var input struct {
		Event   string
		Message struct{ Content string }
	}
	if flags.Parse(args) != nil || *in != "stream-json" || *out != "stream-json" || json.NewDecoder(os.Stdin).Decode(&input) != nil || input.Event != "user" {
		return fail(2, "agy: not a stream-json run")
	}
	c.readOnly = !*skip
	if !c.open(*conversation) && *conversation != "" {
		fail(0, "warning: conversation %q not found", *conversation)
	}
	fmt.Printf(`{"event":"init","conversation_id":%q,"init":{"model":%s}}`+"\n", c.id, quote(c.model))
	var sum usage
	text, err := c.converse(input.Message.Content, func(u usage) { sum = usage{sum.Input + u.Input, sum.Output + u.Output} })
	result := func(fields string) {
		fmt.Printf(`{"event":"result","result":{%s,"usage":{"input_tokens":%d,"output_tokens":%d}}}`+"\n", fields, sum.Input, sum.Output)
	}
	if err == nil {
		fields := `"status":"SUCCESS","response":` + quote(text)
		if *schema != "" && json.Valid([]byte(text)) {
			fields += `,"structured_output":` + text
		}
		result(fields)
		return 0
	}
	message := "UNAVAILABLE (code 503): " + err.Error()
	if r, ok := errors.AsType[*refusal](err); ok && r.status == http.StatusUnauthorized {
		return fail(1, "authentication failed or timed out")
	} else if ok && r.status == http.StatusPaymentRequired {
		message = fmt.Sprintf("RESOURCE_EXHAUSTED (code 429): Individual quota reached. Resets in %s.", r.wait)
	}
	result(`"status":"ERROR","finished_reason":"error","error":` + quote(message))
	return fail(3, `AGY_ERROR: {"message":%s}`, quote(message))
}
