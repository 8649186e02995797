// Command claude passes its call to the fakeclaude server in a test, and does as that answers.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"cycler/test/fakeclaude"
)

func main() {
	reply, err := ask()
	if err != nil {
		fmt.Fprintln(os.Stderr, "fake claude:", err)
		os.Exit(1)
	}
	fmt.Print(reply.Stdout)
	fmt.Fprint(os.Stderr, reply.Stderr)
	os.Exit(reply.Exit)
}

func ask() (reply fakeclaude.Reply, err error) {
	call := fakeclaude.Call{Args: os.Args[1:], Env: os.Environ()}
	if call.Dir, err = os.Getwd(); err != nil {
		return reply, err
	}
	if slices.Contains(call.Args, "-p") {
		prompt, err := io.ReadAll(os.Stdin)
		if err != nil {
			return reply, err
		}
		call.Prompt = string(prompt)
	}
	body, err := json.Marshal(call)
	if err != nil {
		return reply, err
	}
	resp, err := http.Post(os.Getenv(fakeclaude.URLName), "application/json", bytes.NewReader(body)) //nolint:noctx // it ends with the process
	if err != nil {
		return reply, err
	}
	defer resp.Body.Close()
	return reply, json.NewDecoder(resp.Body).Decode(&reply)
}
