package service

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/unit"
)

// terminals is a kind whose resources can have one.
type terminals interface {
	Terminal(id string) *unit.Terminal
}

// Attach joins the terminal of a running process until it ends or receive fails.
func (s *Service) Attach(ctx context.Context, selection api.Selection, receive func(*api.Keystroke) error, emit func([]byte) error) error {
	p, err := s.project(selection.Location)
	if err != nil {
		return err
	}
	terminal, err := p.terminal(selection)
	if err != nil {
		return err
	}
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

func (p *project) terminal(selection api.Selection) (*unit.Terminal, error) {
	ids, err := p.selectKnown(selection)
	if err != nil {
		return nil, err
	} else if len(ids) != 1 {
		return nil, api.Usagef("attach takes one process; name one of %s", strings.Join(ids, ", "))
	}
	got := p.observe()[ids[0]]
	if got.PID == 0 {
		return nil, fmt.Errorf("%s is not running; start it with `paddock start %[1]s`", ids[0])
	}
	if k, ok := p.kinds[got.Kind].(terminals); ok {
		if terminal := k.Terminal(ids[0]); terminal != nil {
			return terminal, nil
		}
	}
	return nil, api.Usagef("%s has no terminal; give it `tty: true`, or read its output with `paddock logs -f %[1]s`", ids[0])
}

// HasTerminals reports whether a process runs that would not outlive this supervisor.
func (s *Service) HasTerminals() bool {
	for _, p := range s.opened() {
		for id, got := range p.observe() {
			if k, ok := p.kinds[got.Kind].(terminals); ok && got.PID != 0 && k.Terminal(id) != nil {
				return true
			}
		}
	}
	return false
}
