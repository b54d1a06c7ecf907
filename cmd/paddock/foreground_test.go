package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/paddock-run/paddock/reconcile"
)

func TestForegroundStreamsLogsAndStopsOnCtrlC(t *testing.T) {
	w := newWorld(t, shellProcess(`trap 'echo goodbye; exit' TERM; echo hello; sleep 600 & wait`, ""))
	up := w.start("paddock", "up")
	up.await("app | hello")
	up.signal(os.Interrupt)
	equal(t, "exit code", up.wait(), 0)
	contains(t, up.text(), "app | goodbye", "app: stopped")
	equal(t, "processes left", len(w.processes("")), 0)
}

func TestLosingTheClientReleasesWhatItHeld(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, twoServers)
			w.run("up", "-d", "api")
			pid := w.pid("api")
			up := w.start("paddock", "up")
			w.awaitState("web", reconcile.Ready)
			up.signal(signal)
			w.awaitState("web", reconcile.Stopped)
			equal(t, "what up -d holds", w.pid("api"), pid)
		})
	}
}

func TestASecondForegroundUpSharesTheHold(t *testing.T) {
	w := newWorld(t, twoServers)
	first := w.start("paddock", "up")
	pid := *w.awaitState("web", reconcile.Ready).PID
	second := w.start("paddock", "up")
	second.await("http://localhost")
	first.signal(os.Interrupt)
	first.wait()
	equal(t, "pid", w.pid("web"), pid)
	contains(t, first.text(), fmt.Sprintf("Left running: api, web (also held by another paddock, pid %d)", second.cmd.Process.Pid))
	w.run("restart", "web")
	second.signal(os.Interrupt)
	second.wait()
	equal(t, "servers", len(w.processes("fixture")), 0)
}

func TestASecondCtrlCForces(t *testing.T) {
	w := newWorld(t, shellProcess(`trap '' TERM; echo up; exec sleep 600`, "stop: {grace: 10m}"))
	up := w.start("paddock", "up")
	up.await("app | up")
	up.signal(os.Interrupt)
	up.await("waiting for")
	up.signal(os.Interrupt)
	up.wait()
	contains(t, up.text(), "the stop was forced")
	equal(t, "processes left", len(w.processes("")), 0)
}

func TestForegroundOutlivesItsSupervisor(t *testing.T) {
	w := newWorld(t, shellProcess(`echo before; until test -f go; do sleep 0.01; done; echo after; sleep 600`, ""))
	up := w.start("paddock", "up")
	up.await("before")
	pid := w.pid("app")
	w.killSupervisor()
	w.write("go", "")
	up.await("after")
	equal(t, "pid", w.pid("app"), pid)
	equal(t, "times the first line was shown", strings.Count(up.text(), "before"), 1)
	w.run("down")
	equal(t, "exit code after down", up.wait(), 0)
}

func TestForegroundEndsWhenNothingRuns(t *testing.T) {
	w := newWorld(t, "processes: {job: {command: echo all done, once: true}}")
	contains(t, w.run("up").stdout, "job | all done")
	w.edit("echo all done", "exit 4")
	contains(t, w.exits(1, "up").stderr, "job crashed: exited with code 4")
}

func TestSavingAppliesAgain(t *testing.T) {
	w := newWorld(t, "env_file: .env\n"+twoServers+"  idle: {command: sleep 600}\n")
	w.write(".env", "FLAVOUR=rye\n")
	up := w.start("paddock", "up")
	web := *w.awaitState("web", reconcile.Ready).PID
	w.run("stop", "idle")

	pid := w.pid("api")
	w.edit("info", "debug")
	up.await("env.LOG_LEVEL: info -> debug")
	pid = *w.awaitNewPID("api", pid).PID
	equal(t, "pid of the other", w.pid("web"), web)
	equal(t, "what was stopped", w.resource("idle").State, reconcile.Stopped)

	w.edit("needs: [api]", "needs: [apy]")
	up.await(`did you mean "api"`)
	equal(t, "pid after a bad save", w.pid("api"), pid)
	w.edit("needs: [apy]", "needs: [api]")
	up.await("paddock.yaml is valid again")

	w.write(".env", "FLAVOUR=spelt\n")
	w.awaitNewPID("api", pid)
	equal(t, "FLAVOUR", w.variable("api", "FLAVOUR"), "spelt")
	lacks(t, up.text(), "spelt")
}

func TestWatchRestartsAProcessAndRevivesACrashedOne(t *testing.T) {
	w := newWorld(t, shellProcess("test ! -f src/broken.txt && exec fixture serve", "port: auto\n    restart: no\n    watch: ['src/**/*.txt']"))
	w.write("src/a.txt", "")
	w.run("up", "-d")
	pid := w.pid("app")
	w.write("src/new/deep/b.txt", "")
	w.awaitNewPID("app", pid)
	w.write("src/broken.txt", "")
	w.awaitState("app", reconcile.Crashed)
	must(t, os.Remove(w.path("src/broken.txt")))
	w.awaitState("app", reconcile.Ready)
}

func TestDetachedWatchAppliesOnSave(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d", "--watch")
	w.write("paddock.override.yaml", "processes: {extra: {command: sleep 600}}")
	w.awaitState("extra", reconcile.Ready)
}

// onTerminal starts paddock on a terminal, and returns its keyboard.
func (w *world) onTerminal(args ...string) (*background, io.Writer) {
	b := &background{w: w, cmd: w.with("TERM=xterm").command(w.t.Context(), "paddock", args...), done: make(chan struct{})}
	terminal, err := pty.StartWithSize(b.cmd, &pty.Winsize{Rows: 33, Cols: 101})
	must(w.t, err)
	go func() {
		_, _ = io.Copy(b, terminal)
		_ = b.cmd.Wait()
		close(b.done)
	}()
	w.t.Cleanup(func() { <-b.done; _ = terminal.Close() })
	return b, terminal
}

func TestAttachJoinsATerminal(t *testing.T) {
	w := newWorld(t, shellProcess(`echo prompt; while read -r line; do echo "got $line at $(stty size)"; done`, "tty: true\n    ready: {log: prompt}"))
	w.run("up", "-d")
	pid := w.pid("app")
	attach, keyboard := w.onTerminal("attach", "app")
	attach.await("prompt")
	w.eventually("it has the viewer's size", func() bool {
		_, _ = io.WriteString(keyboard, "next\r")
		return strings.Contains(attach.text(), "got next at 33 101")
	})
	_, _ = keyboard.Write([]byte{0x1d})
	equal(t, "exit code", attach.wait(), 0)
	equal(t, "pid", w.pid("app"), pid)
	contains(t, w.run("logs").stdout, "app | got next")
}

func TestColourIsForTerminalsOnly(t *testing.T) {
	w := newWorld(t, twoServers)
	lacks(t, w.run("up", "-d").all(), "\x1b")
	coloured, _ := w.onTerminal("restart", "api")
	coloured.wait()
	contains(t, coloured.text(), "\x1b[")
	plain, _ := w.with("NO_COLOR=1").onTerminal("restart", "api")
	plain.wait()
	lacks(t, plain.text(), "\x1b")
}
