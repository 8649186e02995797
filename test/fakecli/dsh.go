package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"gopkg.in/yaml.v3"
)

func dsh(args []string) int {
	if slices.Equal(args, []string{"--version"}) {
		fmt.Println("0.1.5-rc.2")
		return 0
	}
	flags := flag.NewFlagSet("dsh", flag.ContinueOnError)
	profile, patch := flags.String("profile", "", ""), flags.String("patch", "", "")
	mode, policy := flags.String("permission-mode", "", ""), flags.String("approval-policy", "ask", "")
	events, session := flags.Bool("json", false, ""), flags.String("session-id", "", "")
	switch {
	case flags.Parse(args) != nil:
		return 1
	case slices.Index(args, "--patch") > slices.Index(args, "--json"):
		return fail(1, "error: unknown option '--patch'")
	case *profile != "headless" || !*events || flags.Arg(0) != "-" || *policy != "never" || (*mode != "read-only" && *mode != "workspace-write"):
		return fail(1, "dsh: not an unattended headless run")
	}
	c := chat{runtime: "dsh", key: os.Getenv("DEEPSEEK_API_KEY"), readOnly: *mode == "read-only"}
	if *patch != "" {
		var rows [1]struct{ Config struct{ Model string } }
		data, err := os.ReadFile(*patch)
		if err = errors.Join(err, yaml.Unmarshal(data, &rows)); err != nil {
			return fail(1, "dsh: %v", err)
		}
		c.model = rows[0].Config.Model
	}
	if !c.open(*session) && *session != "" {
		return fail(1, "dsh: unknown session %s", *session)
	}
	fmt.Printf(`{"type":"session","sessionId":%q}`+"\n", c.id)
	prompt, _ := io.ReadAll(os.Stdin) // a broken pipe gives a short prompt
	text, err := c.converse(string(prompt), func(u usage) {
		fmt.Printf(`{"type":"status","phase":"step_end","usage":{"inputTokens":%d,"outputTokens":%d}}`+"\n", u.Input, u.Output)
	})
	if err == nil {
		fmt.Printf(`{"type":"status","phase":"turn_end","reason":{"kind":"completed"}}`+"\n"+`{"type":"final","text":%s}`+"\n", quote(text))
		return 0
	}
	code := "TRANSPORT"
	if r, ok := errors.AsType[*refusal](err); ok {
		code = "SERVER"
		if known, ok := map[int]string{http.StatusUnauthorized: "AUTH", http.StatusPaymentRequired: "QUOTA"}[r.status]; ok {
			code = known
		}
	}
	fmt.Println(`{"type":"status","phase":"turn_end","reason":{"kind":"error"}}` + "\n" + `{"type":"final","text":""}`)
	return fail(1, "dsh: %s: %v", code, err)
}
