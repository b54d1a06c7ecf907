package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/cmd/paddock/testdata/paseo"
)

// No test here listens on port 6767 or connects to it, and the real home is a folder of the test's own.

func (w *world) refused(text string, args ...string) {
	w.t.Helper()
	stderr := w.exits(3, args...).stderr
	if contains(w.t, stderr, text); !strings.HasPrefix(stderr, "refused: ") {
		w.t.Fatalf("not a refusal: %s", stderr)
	}
}

// realHome makes the home of the user's real daemon, with all that would let it pass for a dev home.
func (w *world) realHome() *world {
	real := w.in(".home/.paseo")
	real.write(".ppd-home", "")
	real.write("agents.json", "precious")
	return real
}

func (w *world) forge(fields map[string]any) {
	port := freePort()
	record := map[string]any{"name": "default", "pid": 0, "port": port, "url": fmt.Sprint("http://127.0.0.1:", port), "paseoBin": "standin-paseo", "home": w.root + "/tmp/gone"}
	for key, value := range fields {
		record[key] = value
	}
	text, _ := json.Marshal(record)
	must(w.t, os.MkdirAll(filepath.Dir(w.recordPath("default")), 0o700))
	must(w.t, os.WriteFile(w.recordPath("default"), text, 0o600))
}

func TestGuardRefusesPortsInAnySpelling(t *testing.T) {
	w := newPaseoWorld(t, "processes: {}")
	for _, port := range []string{"6767", "06767", "006767"} {
		w.refused("refusing port 6767: it belongs to your real Paseo daemon", "ppd", "daemon", "up", "--port", port)
	}
	for _, port := range []string{"+6767", "6767 ", "6767.0", "0x1a6f", "6_767", "6.767e3", "72303", "-1", "0", "80", "1023", "", "７８００"} {
		w.refused("refusing port", "ppd", "daemon", "up", "--port="+port)
	}
	for _, port := range []string{"6767", "06767", "+6767", "'6767'", "0x1a6f", "{prefer: 6767}", "80"} {
		w.write("paddock.yaml", "dev_daemons: {dev: {port: "+port+"}}")
		contains(t, w.exits(1, "check", "--spec").all(), "paddock.yaml:1:")
	}
	equal(t, "what was started", len(w.processes("")), 0)
}

func TestGuardKeepsHomesOutOfTheRealOne(t *testing.T) {
	w := newPaseoWorld(t, "dev_daemons: {dev: {port: PORT}}")
	real := w.realHome()
	must(t, os.Symlink(real.dir, w.path("link")))
	w.in("elsewhere").write("config.json", "{}")
	for _, variables := range [][]string{
		{"TMPDIR=" + real.dir},
		{"TMPDIR=" + w.path("link")},
		{"TMPDIR=../.home/.paseo"},
		{"TMPDIR=" + w.root + "/elsewhere", "PASEO_HOME=" + w.root + "/elsewhere"},
		{"PPD_STATE_DIR=" + real.path("state")},
	} {
		w.with(variables...).refused("belongs to your real Paseo", "ppd", "daemon", "up", "--name", "own")
	}
	w.with("TMPDIR="+w.path("link")).refused("belongs to your real Paseo", "up", "-d")
	entries, _ := os.ReadDir(real.dir)
	equal(t, "files in the real home", len(entries), 2)
}

func TestGuardDistrustsRecords(t *testing.T) {
	w := newPaseoWorld(t, "processes: {}")
	real := w.realHome()
	must(t, os.Symlink(real.dir, w.root+"/tmp/ppd-link"))
	w.writePlugin("hello", "hello", "")
	for _, forged := range []map[string]any{
		{"port": 6767, "url": "http://127.0.0.1:6767"},
		{"url": "http://127.0.0.1:6767"},
		{"port": 7800, "url": "http://127.0.0.1:7800@localhost:6767"},
		{"port": 7800, "url": "http://example.invalid:7800"},
		{"home": real.dir},
		{"home": real.dir + "/agents"},
		{"home": w.root + "/.home"},
		{"home": w.root + "/tmp/ppd-link"},
		{"home": w.root + "/tmp/../.home/.paseo"},
		{"home": "../.home/.paseo"},
		{"home": "/tmp"},
		{"home": "/nonexistent/ppd-default-x"},
		{"home": ""},
	} {
		w.forge(forged)
		for _, args := range [][]string{{"daemon", "down"}, {"daemon", "up"}, {"daemon", "status"}, {"install", "hello"}, {"paseo", "--", "status"}} {
			w.refused("is not used", append([]string{"ppd"}, args...)...)
		}
	}
	equal(t, "the real home", real.read("agents.json"), "precious")
	contains(t, w.exits(1, "ppd", "daemon", "down", "--name", "../../x").stderr, "cannot name a daemon")
}

func TestGuardDeletesOnlyMarkedHomes(t *testing.T) {
	w := newPaseoWorld(t, "processes: {}")
	work, marked := w.in("tmp/work"), w.in("tmp/marked")
	work.write("notes", "precious")
	marked.write(".ppd-home", "")
	must(t, os.Symlink(marked.dir, w.root+"/tmp/link"))
	for _, home := range []string{work.dir, w.root + "/tmp/link", w.root + "/tmp/link/"} {
		w.forge(map[string]any{"home": home})
		w.refused(".ppd-home marker", "ppd", "daemon", "down")
	}
	must(t, os.Symlink(marked.path(".ppd-home"), work.path(".ppd-home")))
	w.forge(map[string]any{"home": work.dir})
	w.refused(".ppd-home marker", "ppd", "daemon", "up")
	equal(t, "the folder with no marker", work.read("notes"), "precious")

	// What a link in a dev home leads to is not the home's.
	must(t, os.Symlink(work.dir, marked.path("workspace")))
	w.forge(map[string]any{"home": marked.dir})
	contains(t, w.run("ppd", "daemon", "down").stdout, "removed")
	equal(t, "the linked folder", work.read("notes"), "precious")
}

func TestGuardSignalsNoRecycledPID(t *testing.T) {
	w := newPaseoWorld(t, "processes: {}")
	home := w.in("tmp/ppd-default-x")
	// It has the home in its environment, and one like it on its command line.
	stranger := w.with("PASEO_HOME="+home.dir, fmt.Sprint("PORT=", freePort())).start("fixture", "serve", "--home", home.dir+"y")
	pid := stranger.cmd.Process.Pid
	home.write(".ppd-home", "")
	w.forge(map[string]any{"home": home.dir, "pid": pid})
	contains(t, w.exits(1, "ppd", "paseo", "--", "status").stderr, "not running")
	contains(t, w.run("ppd", "daemon", "down").stdout, fmt.Sprintf("pid %d is alive but is not this dev daemon; not signalling it", pid))
	for _, pid := range []int{-1, 1, -pid} {
		w.forge(map[string]any{"pid": pid})
		lacks(t, w.run("ppd", "daemon", "down").stdout, "stopped")
	}
	equal(t, "the stranger runs", stranger.running(), true)
}

func TestGuardScrubsPinsAndIsolates(t *testing.T) {
	needStandIn(t)
	w := newPaseoWorld(t, "processes: {}")
	skill := w.in(".home/.claude/skills/paseo")
	skill.write("SKILL.md", "the user's own")
	inside := w.with("PASEO_HOME="+w.realHome().dir, "PASEO_HOST=localhost:1", "PASEO_LISTEN=0.0.0.0:1", "PASEO_AGENT_ID=7", "PASEO_NODE_ENV=test")
	inside.writePlugin("hello", "hello", "")
	record := inside.daemonUp("--workspace", ".")
	inside.run("ppd", "install", "hello")
	inside.run("ppd", "paseo", "plugin", "ls", "--json")
	inside.run("ppd", "paseo", "--", "status", "--", "text")
	for _, args := range [][]string{{"--home", "x"}, {"--home=x"}, {"--host", "localhost:1"}, {"--host=localhost:1"}, {"--", "--home=x"}, {"--listen", "0.0.0.0:1"}} {
		inside.refused("ppd always targets its own dev daemon", append([]string{"ppd", "paseo", "--", "status"}, args...)...)
	}
	inside.refused("6767", "ppd", "paseo", "--", "daemon", "restart", "--port=06767")
	for _, args := range []string{"daemon config set daemon.relay.enabled true", "-o json daemon pair", "--json restart", "daemon set-password", "onboard"} {
		inside.refused("isolate the dev daemon", append([]string{"ppd", "paseo", "--"}, strings.Fields(args)...)...)
	}

	home := w.in(strings.TrimPrefix(record.Home, w.root))
	for line := range strings.Lines(home.read("calls.jsonl")) {
		var call paseo.Call
		must(t, json.Unmarshal([]byte(line), &call))
		want := []string{"PASEO_HOME=" + record.Home}
		if call.Args[0] == "daemon" {
			want = append(want, fmt.Sprint("PASEO_LISTEN=127.0.0.1:", record.Port), "PASEO_LOG_CONSOLE_LEVEL=warn", "PASEO_NODE_ENV=test")
		}
		equal(t, fmt.Sprint("the variables of ", call.Args), fmt.Sprint(call.Variables), fmt.Sprint(want))
		if end := slices.Index(call.Args, "--"); end >= 0 {
			call.Args = call.Args[:end]
		}
		equal(t, "the end of the call", fmt.Sprint(call.Args[len(call.Args)-2:]), fmt.Sprint([]string{"--home", record.Home}))
	}
	contains(t, home.read("calls.jsonl"), `"daemon","run"`, `"plugin","install"`, `"text"`)
	lacks(t, home.read("daemon.out"), "relay")
	equal(t, "the user's skill", skill.read("SKILL.md"), "the user's own")
}
