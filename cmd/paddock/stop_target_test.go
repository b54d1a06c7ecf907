//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func (w *world) awaitText(name, text string) {
	w.t.Helper()
	w.eventually(name+" holds "+text, func() bool { return strings.Contains(w.read(name), text) })
}

// family is a parent, which is no shell, and its child. Each notes its signals in the file "events".
// On SIGTERM the parent does what its argument says.
const family = `const fs = require("fs"), role = process.argv[2];
const note = (text) => fs.appendFileSync("events", text + "\n");
setInterval(() => {}, 1000);
if (role === "child") {
  process.on("SIGTERM", () => { note("child signalled"); process.exit(); });
  process.on("SIGUSR2", () => { note("child dismissed"); process.exit(); });
  console.log("up");
} else {
  const child = require("child_process").spawn(process.execPath, [__filename, "child"], {stdio: "inherit"});
  let stopping = false, alone = false;
  child.on("exit", () => { alone = true; if (stopping) process.exit(); });
  process.on("SIGTERM", () => {
    note("parent signalled");
    stopping = true;
    if (role === "leaves" || alone) process.exit();
    if (role === "dismisses") setTimeout(() => child.kill("SIGUSR2"), 200);
  });
}
`

func TestStopTargets(t *testing.T) {
	need(t, "node")
	t.Parallel()
	const (
		dismissed = "parent signalled\nchild dismissed\n"
		inTurn    = "parent signalled\nchild signalled\n"
	)
	for _, test := range []struct{ name, command, keys, want string }{
		{"tree leaves a child to its parent", "node family.js dismisses; true", "stop: {target: tree, grace: 1m}", dismissed},
		{"tree does so on a terminal", "node family.js dismisses; true", "stop: {target: tree, grace: 1m}, tty: true", dismissed},
		{"tree signals an orphan", "node family.js leaves", "stop: {target: tree, grace: 10m}", inTurn},
		{"tree signals a neglected child in time", "node family.js waits", "stop: {target: tree, grace: 5s}", inTurn},
		{"leader signals nobody else", "exec node family.js leaves", "stop: {target: leader, grace: 2s}", "parent signalled\n"},
		{"leader gets past a shell", "node family.js dismisses; true", "stop: {target: leader, grace: 1m}", dismissed},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, fmt.Sprintf("processes: {app: {command: %q, ready: {log: ^up}, %s}}", test.command, test.keys))
			w.write("family.js", family)
			w.run("up", "-d")
			w.run("stop", "app")
			equal(t, "events", w.read("events"), test.want)
			equal(t, "processes left", len(w.processes("node")), 0)
		})
	}
	t.Run("by default all are signalled, and a new target restarts nothing", func(t *testing.T) {
		w := newWorld(t, "processes: {app: {command: node family.js waits, ready: {log: ^up}, stop: {target: tree, grace: 10m}}}")
		w.write("family.js", family)
		w.run("up", "-d")
		pid := w.pid("app")
		w.edit("target: tree, ", "")
		contains(t, w.run("up", "-d").all(), "stop.target")
		equal(t, "pid", w.pid("app"), pid)
		w.edit("grace:", "target: all, grace:")
		w.wantNoDiff()
		w.run("stop", "app")
		contains(t, w.read("events"), "parent signalled", "child signalled")
	})
}

func TestUnderTreeAScriptEndsAndItsTrapRuns(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "dash"} {
		for _, tty := range []bool{false, true} {
			t.Run(fmt.Sprint(shell, " tty ", tty), func(t *testing.T) {
				need(t, shell)
				w := newWorld(t, fmt.Sprintf(`
tty: %t
processes:
  plain: {command: ./plain.sh, stop: {target: tree, grace: 10m}}
  trapping: {command: ./trapping.sh, stop: {target: tree, grace: 10m}}
`, tty))
				w.write("plain.sh", "#!/usr/bin/env "+shell+"\nsleep 601\necho went on >>events\n")
				w.write("trapping.sh", "#!/usr/bin/env "+shell+"\ntrap 'sleep 0.1 && echo trapped >>events; exit' TERM\nsleep 602\necho went on >>events\n")
				must(t, os.Chmod(w.path("plain.sh"), 0o755))
				must(t, os.Chmod(w.path("trapping.sh"), 0o755))
				w.run("up", "-d")
				w.awaitProcess("sleep 601")
				w.awaitProcess("sleep 602")
				w.run("down")
				equal(t, "events", w.read("events"), "trapped\n")
			})
		}
	}
}

// bash runs a script's only command in its own place, so npm's signal reaches the server. Some builds of dash do not.
func TestUnderTreeNpmStartSeesOneSignal(t *testing.T) {
	need(t, "npm")
	t.Parallel()
	for _, shell := range []string{"bash", "dash"} {
		t.Run(shell, func(t *testing.T) {
			need(t, shell)
			w := newWorld(t, "processes: {app: {command: npm start, ready: {log: ^up}, stop: {target: tree, grace: 1m}}}")
			w.write(".npmrc", "update-notifier=false\nscript-shell="+shell+"\n")
			w.write("package.json", `{"scripts": {"start": "node server.js"}}`)
			w.write("server.js", `process.on("SIGTERM", () => { require("fs").appendFileSync("events", "T"); setTimeout(process.exit, 200); });
setInterval(() => {}, 1000);
console.log("up");`)
			for round := range 2 {
				w.run("up", "-d")
				w.run("stop", "app")
				equal(t, "signals", w.read("events"), strings.Repeat("T", round+1))
			}
		})
	}
}

func TestUnderTreeACeleryTaskFinishes(t *testing.T) {
	if exec.Command("/usr/bin/python3", "-c", "import celery").Run() != nil {
		t.Skip("missing program: python3-celery")
	}
	w := newWorld(t, "processes: {app: {command: /usr/bin/python3 -m celery -A tasks worker -c 1, stop: {target: tree, grace: 1m}}}")
	w.write("tasks.py", `import os, pathlib, time
from celery import Celery, signals

app = Celery(broker="filesystem://")
app.conf.broker_transport_options = {"data_folder_in": "broker", "data_folder_out": "broker", "polling_interval": 0.05}
os.makedirs("broker", exist_ok=True)

@app.task
def slow():
    pathlib.Path("events").write_text("began")
    while not os.path.exists("stopping"):
        time.sleep(0.01)
    time.sleep(0.5)
    pathlib.Path("events").write_text("finished")

@signals.worker_ready.connect
def ready(**_):
    slow.delay()

@signals.worker_shutting_down.connect
def stopping(**_):
    pathlib.Path("stopping").touch()
`)
	w.run("up", "-d")
	w.awaitText("events", "began")
	w.run("stop", "app")
	equal(t, "the task", w.read("events"), "finished")
}
