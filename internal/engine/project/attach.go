package project

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/runtime/unit"
)

// Attach joins the terminal of a running process until it ends or receive fails.
func (p *Project) Attach(ctx context.Context, selection api.Selection, receive func(*api.Keystroke) error, emit func([]byte) error) error {
	terminal, err := p.selectTerminal(selection)
	if err != nil {
		return err
	}
	defer p.Use()()
	output, leave := terminal.View()
	defer leave()
	defer context.AfterFunc(ctx, leave)()
	go func() {
		defer leave()
		for {
			var key api.Keystroke
			if receive(&key) != nil {
				return
			}
			if key.Rows > 0 {
				terminal.Resize(key.Rows, key.Columns)
			}
			_, _ = terminal.Write(key.Keys)
		}
	}()
	for data := range output {
		if err := emit(data); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) selectTerminal(selection api.Selection) (*unit.Terminal, error) {
	ids, err := p.selectKnown(selection)
	if err != nil {
		return nil, err
	} else if len(ids) != 1 {
		return nil, api.Usagef("attach takes one process; name one of %s", strings.Join(ids, ", "))
	}
	id := ids[0]
	got := p.runners.Observe()[id]
	if got.PID == 0 {
		return nil, fmt.Errorf("%s is not running; start it with `paddock start %[1]s`", id)
	}
	if terminal := p.terminal(got.Kind, id); terminal != nil {
		return terminal, nil
	}
	return nil, api.Usagef("%s has no terminal; give it `tty: true`, or read its output with `paddock logs -f %[1]s`", id)
}

func (p *Project) terminal(kindName, id string) *unit.Terminal {
	return runners.Ask(p.runners, kindName, id, func(runner kind.Attachable) *unit.Terminal { return runner.Terminal(id) })
}

// HasTerminals reports whether a process runs that would not outlive this supervisor.
func (p *Project) HasTerminals() bool {
	for id, got := range p.runners.Observe() {
		if got.PID != 0 && runners.Ask(p.runners, got.Kind, id, func(runner kind.Attachable) bool { return runner.HangsUp(id) }) {
			return true
		}
	}
	return false
}
