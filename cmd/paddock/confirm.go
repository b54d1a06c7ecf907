//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/paddock-run/paddock/internal/core/api"
)

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask before destroying data"}
}

// confirm asks before data is destroyed. harm reads on from "This will".
func (in *invocation) confirm(harm string) error {
	if in.Bool("yes") {
		return nil
	}
	if ask := question(harm); ask == nil {
		return api.Refusef("this would %s; add --yes to confirm", harm)
	} else if !ask() {
		return api.Refusef("not confirmed, so nothing was changed")
	}
	return nil
}

// question returns a way to ask at the terminal, or nil if there is none.
func question(what string) func() bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return func() bool {
		fmt.Fprintf(os.Stderr, "This will %s. Go on? [y/N] ", what)
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer = strings.ToLower(strings.TrimSpace(answer))
		return answer == "y" || answer == "yes"
	}
}
