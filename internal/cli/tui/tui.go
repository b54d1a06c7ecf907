//go:build unix

// Package tui is the terminal UI. Like every adapter it only asks the service, so leaving it stops nothing.
package tui

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/spec"
)

// Options are what the command lends to the UI.
type Options struct {
	Client   *client.Client
	Location spec.Location
	// Request reads a project's file as it is now, for an `up`. Stamp is other text once that would differ.
	Request func(spec.Location) (api.ApplyRequest, error)
	Stamp   func(location spec.Location, file *spec.Project) string
	// Attach returns the command that joins a process's terminal.
	Attach func(location spec.Location, id string) *exec.Cmd
	Browse func(url string) error
	// Foreground is the `up` that the UI is shown for, if any. Its end stops what that holds.
	Foreground *api.ApplyRequest
	// Warnings are shown in the last line.
	Warnings <-chan string
}

// Run shows the UI until the user leaves it or a signal comes.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := &model{Options: options, ctx: ctx, mouse: true, pane: logPane{wrap: true}}
	program := tea.NewProgram(m)
	m.send = program.Send

	// The library gives the terminal back at SIGINT and SIGTERM, and not at these.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
				program.Quit()
			case text := <-options.Warnings:
				program.Send(said(text))
			}
		}
	}()
	if _, err := program.Run(); !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}
