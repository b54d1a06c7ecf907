package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

const twoProcesses = "processes:\n  api: {command: [sleep, '1001']}\n  web: {command: [sleep, '1002']}\n"

func TestTheMenuStartsAndStops(t *testing.T) {
	d := newDesktop(t)
	d.startTray()
	d.await("(Nothing is running)", "(Run `paddock up` or `paddock open` in a project)")
	idle := d.icon()

	shop := d.project("my_shop", twoProcesses)
	d.paddock("open", "--print", shop)
	d.await("my__shop: stopped > (Stop)")
	d.click("my__shop: stopped > Start")
	d.await("(1 running)", "my__shop: ready > (Start)", "my__shop: ready > web: ready")
	d.wantRunning("sleep", 2)
	if d.icon() == idle {
		t.Error("the icon did not change")
	}
	d.paddock("stop", "web", shop)
	d.await("my__shop: partial > web: stopped")
	d.click("my__shop: partial > Stop")
	d.await("(Nothing is running)", "my__shop: stopped")
	d.wantRunning("sleep", 0)

	d.project("my_shop", "processes:\n  api: {comand: x}\n")
	d.click("my__shop: stopped > Start")
	d.awaitNotification(1, "Cannot start my_shop", "paddock.yaml:2:", "comand")
	stranger, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer stranger.Close()
	d.project("my_shop", fmt.Sprintf("processes:\n  api: {command: [sleep, '1001'], port: %d}\n", stranger.Addr().(*net.TCPAddr).Port))
	d.click("my__shop: stopped > Start")
	d.awaitNotification(2, "Cannot start my_shop", "api: port")
	d.await("(1 failed)", "my__shop: failed > api: blocked")

	must(t, os.RemoveAll(d.root+"/my_shop"))
	d.paddock("prune")
	d.await("(Run `paddock up` or `paddock open` in a project)")
}

func TestEndingStopsOnlyWhatItStarted(t *testing.T) {
	for _, way := range []string{"quit", "term", "kill", "logout"} {
		t.Run(way, func(t *testing.T) {
			d := newDesktop(t)
			shop := d.project("shop", twoProcesses)
			d.paddock("up", "-d", "api", shop)
			before := d.status(shop)
			tray := d.startTray()
			d.click("shop: partial > Start")
			d.await("shop: ready")
			switch way {
			case "quit":
				d.click("Quit")
			case "term":
				must(t, tray.Process.Signal(syscall.SIGTERM))
			case "logout":
				must(t, d.bus.Process.Signal(syscall.SIGTERM))
			case "kill":
				must(t, tray.Process.Kill())
				d.eventually("the hold is released", func() bool { return len(d.processes("sleep 1002")) == 0 })
			}
			if err := tray.Wait(); way != "kill" {
				must(t, err)
			}
			d.wantRunning("sleep 1002", 0)
			if after := d.status(shop); after.Supervisor.PID != before.Supervisor.PID || api.Value(after.Resources[0].PID) != *before.Resources[0].PID {
				t.Errorf("the supervisor or api did not stay: %+v", after)
			}
		})
	}
}

func TestItsOwnSupervisorLeavesWithIt(t *testing.T) {
	d := newDesktop(t)
	d.startTray()
	d.await("(Nothing is running)")
	d.wantRunning("paddock serve", 1)
	d.click("Quit")
	d.eventually("nothing runs", func() bool { return len(d.processes("")) == 0 })
}

func TestItReplacesNoOlderSupervisor(t *testing.T) {
	d := newDesktop(t)
	binary, err := os.ReadFile(programs + "/paddock")
	must(t, err)
	d.write("old/paddock", string(binary))
	must(t, os.Chtimes(d.root+"/old/paddock", time.Time{}, time.Now().Add(-time.Hour)))
	shop := d.project("shop", twoProcesses)
	// A fork in another test may still hold the new file open.
	d.eventually("the old paddock has run", func() bool { return d.command(d.root+"/old/paddock", "up", "-d", shop).Run() == nil })
	before := d.processes("paddock serve")[0].PID
	d.startTray()
	d.await("shop: ready")
	if after := d.status(shop).Supervisor.PID; after != before {
		t.Errorf("supervisor %d became %d", before, after)
	}
}

func TestOneNotificationForEachCrash(t *testing.T) {
	d := newDesktop(t)
	shop := d.project("<b>R&D", `processes:
  old: {command: exit 1, restart: "no"}
  api: {command: [sleep, '1001'], restart: on-failure, watch: [source]}
  loop: {command: exit 7, restart: on-failure, max_restarts: 3}
  again: {command: echo >>turns, restart: always}
`)
	_ = d.command("paddock", "up", "-d", "old", shop).Run()
	d.eventually("old has crashed", func() bool { return d.status("old", shop).Resources[0].State == "crashed" })
	d.startTray()
	d.await("(1 failed)", "<b>R&D: failed > old: crashed")

	// None of this is a crash.
	d.paddock("up", "-d", "api", "again", shop)
	d.paddock("restart", "api", shop)
	before := api.Value(d.status("api", shop).Resources[0].PID)
	d.write("<b>R&D/source", "saved")
	d.eventually("both have restarted", func() bool {
		now := d.status("api", shop).Resources[0]
		return now.State == "ready" && api.Value(now.PID) != before && len(d.read("<b>R&D/turns")) > 1
	})
	d.paddock("stop", "again", shop)

	for n := 1; n <= 2; n++ {
		_ = d.command("paddock", "start", "loop", shop).Run()
		d.eventually("the loop has ended", func() bool { r := d.status("loop", shop).Resources[0]; return r.Restarts == 3 && r.State == "crashed" })
		d.awaitNotification(n, "loop crashed in <b>R&D\n", "code 7", "/&lt;b&gt;R&amp;D")
	}
	// The next supervisor finds the same crashes.
	d.kill("paddock serve")
	d.paddock("stop", "old", shop)
	d.await("<b>R&D: failed > old: stopped")
	// This one is restarted at once, so no state ever shows it.
	d.kill("sleep 1001")
	d.awaitNotification(3, "api crashed")
}

func TestWhileTheSupervisorIsAway(t *testing.T) {
	d := newDesktop(t)
	d.paddock("open", "--print", d.project("shop", twoProcesses))
	d.startTray()
	d.click("shop: stopped > Start")
	d.await("shop: ready")
	running, pid := d.icon(), d.processes("sleep 1001")[0].PID

	d.write("data/paddock.env", "PADDOCK_LOG_PERSIST=perhaps\n")
	d.kill("paddock serve")
	menu := d.await("(The supervisor is away)", "(Open the dashboard)", "(Copy the MCP URL)", "Quit")
	if menu["shop: ready"] != 0 || d.icon() == running {
		t.Errorf("it still shows what it cannot know: %v", menu)
	}
	d.eventually("the menu says why", func() bool { return strings.Contains(fmt.Sprint(d.menu()), "failed to start") })
	d.write("data/paddock.env", "")
	d.await("(1 running)", "shop: ready")
	if d.icon() != running || d.processes("sleep 1001")[0].PID != pid {
		t.Error("it is not as it was before")
	}
}

func TestTheWindowAndTheClipboard(t *testing.T) {
	need(t, "Xvfb")
	need(t, "xclip")
	d := newDesktop(t)
	_, display := d.server("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "320x200x8")
	d.env = append(d.env, "DISPLAY=:"+display)
	shop := d.project("shop", twoProcesses)
	d.paddock("up", "-d", shop)
	status := d.status(shop)
	url := *status.Supervisor.URL
	opens := func(file, text string) {
		t.Helper()
		d.eventually(file+" opens "+text, func() bool { return strings.HasPrefix(d.read(file), text) })
		must(t, os.Remove(d.root+"/"+file))
	}
	window := "--app=" + url + "/ --user-data-dir=" + d.root + "/.cache/paddock/window "

	d.startTray("--open")
	opens("window", window)
	d.click("shop: ready > web: ready")
	opens("window", "--app="+url+"/applications/"+status.Project.ID+":web ")
	must(t, d.command("paddock-tray", "--open").Run())
	opens("window", window)
	d.write("broken", "")
	d.click("Open the dashboard")
	opens("tab", url+"/\n")
	d.wantRunning("sleep", 2)

	d.click("Copy the MCP URL")
	d.eventually("the clipboard holds the URL", func() bool {
		text, _ := d.command("xclip", "-o", "-selection", "clipboard").Output()
		return string(text) == url+"/mcp"
	})
}

func TestWhatItCannotDoIsExplained(t *testing.T) {
	d := newDesktop(t)
	refuses := func(want string, variables ...string) {
		t.Helper()
		cmd := d.command("paddock-tray")
		cmd.Env = append(cmd.Environ(), variables...)
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("want a failure with %q, got %v: %s", want, err, output)
		}
	}
	d.startTray()
	refuses("a tray is already running for " + d.root + "/data")
	refuses("cannot reach the desktop's D-Bus", "DBUS_SESSION_BUS_ADDRESS=unix:path="+d.root+"/none")
	refuses("PADDOCK_PORT", "PADDOCK_PORT=many")
	// There is no display, so the user is given the URL to read.
	d.click("Copy the MCP URL")
	d.awaitNotification(1, "Cannot copy http://127.0.0.1:", "/mcp")
}
