// Command delegate hands an issue to cycler, polls at once, and says what became of the issue.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"cycler/pkg/clock"
	"cycler/pkg/config"
	"cycler/pkg/poller"
	"cycler/pkg/proc"
	"cycler/pkg/state"
)

func main() {
	takeOver := flag.Bool("take-over", false, "start the issue here although another machine has claimed it")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: delegate [--take-over] KEY|URL [a note for the author]")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "delegate: no issue is named\nfix: run /cycler:delegate KEY, with a key such as ENG-12 or the issue's URL")
		os.Exit(2)
	}
	request := poller.Request{Issue: flag.Arg(0), Note: strings.Join(flag.Args()[1:], " "), TakeOver: *takeOver}
	if err := delegate(proc.Environ(), request); err != nil {
		fmt.Fprintln(os.Stderr, "delegate:", err)
		os.Exit(1)
	}
}

func delegate(env proc.Env, request poller.Request) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	home, err := state.Find(env)
	if err != nil {
		return err
	}
	cfg, problems := config.Load(env)
	log := slog.New(slog.DiscardHandler) // the poll's line holds all that went wrong
	standing, status, err := poller.New(env, home, cfg, problems, clock.System(), log).Delegate(ctx, request)
	if err != nil {
		return err
	}
	fmt.Printf("%s\n%s\n", standing, status.Line)
	return nil
}
