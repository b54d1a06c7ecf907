//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A screen is a terminal in a tmux of the test's own.
type screen struct{ w *world }

func (w *world) openScreen(columns, rows int, script string) screen {
	need(w.t, "tmux")
	s := screen{w.with("LANG=C.UTF-8", "SHELL=/bin/sh")}
	s.tmux("-f", "/dev/null", "new", "-d", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows), script)
	w.t.Cleanup(func() { s.tmux("kill-server") })
	return s
}

func (s screen) tmux(args ...string) string {
	cmd := s.w.command(context.Background(), "tmux", append([]string{"-u", "-S", "screen"}, args...)...)
	if args[0] == "-f" {
		cmd.Args[3] = filepath.Join(s.w.root, "screen")
	} else {
		cmd.Dir = s.w.root
	}
	output, _ := cmd.CombinedOutput()
	return string(output)
}

func (s screen) text() string { return s.tmux("capture-pane", "-p") }

// press sends keys, and waits until the screen shows some text.
func (s screen) press(shows string, keys ...string) {
	s.w.t.Helper()
	defer func() {
		if s.w.t.Failed() {
			s.w.t.Log("\n" + s.text())
		}
	}()
	if len(keys) > 0 {
		s.tmux(append([]string{"send-keys"}, keys...)...)
	}
	s.w.eventually("the screen shows "+shows, func() bool { return strings.Contains(s.text(), shows) })
}

func TestTheTerminalUIMendsSearchesAndAttaches(t *testing.T) {
	need(t, "python3")
	w := newWorld(t, `
processes:
  mailer: {command: [python3, -c, 'import os; print("sends to", os.environ["SMTP"], flush=True); input()'], restart: "no", env: {SMPT: here}}
  chatty: {command: 'seq -f "line %g" 3000; printf "ERROR \033[2J\033]0;title\a\033[?25hharmless\n    at its.stack\n"; exec sleep 600'}
  debugged: {command: [python3, -c, "answer = 41\nbreakpoint()\ninput()"], tty: true}
`)
	w.commitAll()
	w.addWorktree("feature")
	w.try("up", "-d") // The mailer counts as ready if it has not crashed yet.
	s := w.openScreen(80, 24, `before=$(stty -g); paddock tui; test "$(stty -g)" = "$before" && echo "as it was"; exec cat`)
	s.press("mailer   crashed")
	s.press("KeyError: 'SMTP'", "j")
	w.edit("SMPT", "SMTP")
	s.press("1 change to apply")
	s.press("env.SMTP: (none) -> here", "d")
	s.press("sends to here", "Enter")

	s.press("ERROR harmless", "Down")
	lacks(t, s.tmux("display", "-p", "#{pane_title}"), "title")
	s.press("│ line 1\n", "g")
	s.press("│ line 40\n", "NPage")
	s.press("/LINE 7", "/", "LINE 7")
	s.press("No stored line matches", "Enter")
	s.press("│ line 1234", "/", "line 1234", "Enter")
	s.press("│ line 1235", "Enter")
	s.press("errors", "e", "e")
	s.press("ERROR harmless")
	s.press("at its.stack")
	lacks(t, s.text(), "line 3000")
	s.press("line 3000", "e")

	// A click on the fifth row.
	s.press(">debugged", "-l", "\x1b[<0;3;6M\x1b[<0;3;6m")
	s.press("(Pdb)")
	s.tmux("send-keys", "a")
	w.awaitProcess("paddock attach")
	w.eventually("the debugger has the screen", func() bool { return !strings.Contains(s.text(), "STATE") && strings.Contains(s.text(), "(Pdb)") })
	s.press("42", "answer + 1", "Enter")
	s.press(">debugged", "C-]")

	w.killSupervisor()
	s.press("debugged stopped", "x")
	s.press("Checkouts", "c")
	s.press("feature  feature", "j", "Enter")
	s.tmux("resize-window", "-x", "200", "-y", "50")
	s.press("mailer   stopped")
	s.press("as it was", "q")
	equal(t, "what it leaves", w.resource("mailer").State, reconcile.Ready)
}

func TestUpWithTheTerminalUIStopsWhatItStarted(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: 'printf \"\\033[31mred\\033[m\\n\"; exec sleep 600'}}").with("PADDOCK_TUI=true", "NO_COLOR=1")
	contains(t, w.exits(2, "tui").stderr, "needs a terminal")
	s := w.openScreen(80, 24, `before=$(stty -g); paddock up; test "$(stty -g)" = "$before" && echo "as it was"; exec cat`)
	s.press("api | red")
	lacks(t, s.tmux("capture-pane", "-p", "-e"), "\x1b[31m")
	must(t, unit.Signal(w.awaitProcess("paddock up").Identity, syscall.SIGHUP))
	s.press("as it was")
	equal(t, "what it leaves", w.resource("api").State, reconcile.Stopped)
}
