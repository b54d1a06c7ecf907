//go:build unix

package tui

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

// aside runs work that may wait for the supervisor, and shows its error. The list shows the rest.
func (m *model) aside(doing string, work func(Options) error) tea.Cmd {
	options := m.Options
	m.message = doing
	return func() tea.Msg {
		err := work(options)
		return change(func(m *model) tea.Cmd {
			if err != nil {
				m.fail(err)
			} else if m.message == doing {
				m.message = ""
			}
			return nil
		})
	}
}

// fail gives an error of several lines the whole screen.
func (m *model) fail(err error) {
	if m.message = err.Error(); strings.Contains(m.message, "\n") || len(m.message) > m.width {
		m.message, m.sheet = "", &sheet{title: "That did not work", lines: foreignLines(err.Error()), hints: "esc back"}
	}
}

// needSelection keeps a slip of the finger from acting on the whole stack.
func (m *model) needSelection() bool {
	if m.selected == "" {
		m.message = "Choose a resource first. To start them all, press d."
	}
	return m.selected != ""
}

func (m *model) start(mode api.Mode) tea.Cmd {
	if !m.needSelection() {
		return nil
	}
	ctx, id := m.ctx, m.selected
	return m.aside(string(mode)+" "+id+"…", func(o Options) error {
		request, err := o.Request(o.Location)
		if err == nil {
			request.Mode, request.Names = mode, []string{id}
			_, err = client.Call(ctx, o.Client, api.Apply, request)
		}
		return err
	})
}

func (m *model) stop() tea.Cmd {
	if !m.needSelection() {
		return nil
	}
	ctx, selection := m.ctx, api.Selection{Location: m.Location, Spec: m.file.request.Spec, Names: []string{m.selected}}
	return m.aside("stop "+m.selected+"…", func(o Options) error {
		_, err := client.Call(ctx, o.Client, api.Stop, api.StopRequest{Selection: selection})
		return err
	})
}

func (m *model) open() tea.Cmd {
	if !m.needSelection() {
		return nil
	}
	url := api.Value(cmp.Or(m.resource().PublicURL, m.resource().URL))
	if url == "" {
		m.message = m.selected + " has no URL."
		return nil
	}
	return m.aside("open "+url+"…", func(o Options) error { return o.Browse(url) })
}

// attach runs `paddock attach`, so that nothing of it goes on reading keys afterwards.
func (m *model) attach() tea.Cmd {
	if !m.needSelection() {
		return nil
	}
	cmd, complaint := m.Attach(m.Location, m.selected), &strings.Builder{}
	cmd.Stderr = complaint
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		if err == nil {
			return nil
		}
		return said(strings.TrimPrefix(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()), "error: "))
	})
}
