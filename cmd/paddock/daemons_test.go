package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// inFolder returns the processes that work in a folder of this world. It finds those that have lost their environment.
func (w *world) inFolder(name string) (found []probes.Process) {
	table, err := probes.Snapshot()
	must(w.t, err)
	for _, p := range table.All() {
		if p.Name == name && strings.HasPrefix(probes.WorkingDir(p.PID)+"/", w.root+"/") {
			found = append(found, p)
		}
	}
	return found
}

func (w *world) awaitInFolder(name string, count int) (found []probes.Process) {
	w.t.Helper()
	w.eventually(fmt.Sprint(count, " of ", name, " run"), func() bool { found = w.inFolder(name); return len(found) == count })
	return found
}

func needTags(t *testing.T) {
	t.Helper()
	if isMacOrLike() {
		t.Skip("only Linux has tags")
	}
}

const nginxConfiguration = `pid nginx.pid; error_log error.log; events {}
http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:PORT; return 200; } }`

func TestADaemonRunsOnceAndThenNotAtAll(t *testing.T) {
	for _, c := range []struct {
		name, program, command, rest string
		processes                    int
	}{
		{"redis", "redis-server", `redis-server --bind 127.0.0.1 --port $PORT --daemonize yes --pidfile redis.pid --save ''`, "port: auto", 1},
		{"nginx", "nginx", `sed "s/PORT/$PORT/" nginx.in > nginx.conf && nginx -p "$PWD" -e error.log -c nginx.conf`, "port: auto", 2},
		{"gunicorn", "gunicorn", `gunicorn --daemon --bind 127.0.0.1:$PORT wsgiref.simple_server:demo_app`, "port: auto", 2},
		{"no port", "sleep", `(env -i setsid sleep 600 <&- >&- 2>&- &)`, "daemon: true", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			needTags(t)
			need(t, c.program)
			w := newWorld(t, shellProcess(c.command, c.rest))
			t.Cleanup(func() { kill(w.inFolder(c.program)...) })
			w.write("nginx.in", nginxConfiguration)
			w.run("up", "-d")
			first := w.awaitInFolder(c.program, c.processes)
			w.run("up", "-d")
			equal(t, "the first copy lives", first[len(first)-1].Alive(), true)
			w.run("restart", "app")
			equal(t, "the first copy lives", slices.ContainsFunc(first, func(p probes.Process) bool { return p.Alive() }), false)
			w.awaitInFolder(c.program, c.processes)
			w.killSupervisor()
			w.run("up", "-d")
			w.awaitInFolder(c.program, c.processes)
			equal(t, "state", w.resource("app").State, reconcile.Ready)
			w.wantNoDiff()
			lacks(t, w.run("down").stderr, "left running")
			equal(t, "copies left", len(w.inFolder(c.program)), 0)
		})
	}
}

// forgetPID leaves the records as a supervisor that died just after the spawn would have.
func (w *world) forgetPID() {
	w.editRecords(`"leader":\{[^}]*\}`, `"leader":{}`)
}

func (w *world) editRecords(pattern, replacement string) {
	records, _ := filepath.Glob(filepath.Join(w.data, "projects", "*", "units", "*.json"))
	for _, path := range records {
		text, err := os.ReadFile(path)
		must(w.t, err)
		edited := regexp.MustCompile(pattern).ReplaceAll(text, []byte(replacement))
		equal(w.t, "the record is unchanged", bytes.Equal(edited, text), false)
		must(w.t, os.WriteFile(path, edited, 0o600))
	}
}

func TestAUnitWhosePIDWasNeverStoredIsFound(t *testing.T) {
	needTags(t)
	w := newWorld(t, shellProcess("exec env -i sleep 600 >/dev/null 2>&1", ""))
	w.run("up", "-d")
	first := w.awaitInFolder("sleep", 1)[0]
	defer kill(first)
	w.killSupervisor()
	w.forgetPID()
	w.run("up", "-d")
	equal(t, "pid", w.pid("app"), first.PID)
	w.run("down")
	equal(t, "copies left", len(w.inFolder("sleep")), 0)
}

func TestATagFromBeforeARebootIsNotOurs(t *testing.T) {
	needTags(t)
	w := newWorld(t, shellProcess("exec env -i sleep 600", "daemon: true"))
	w.run("up", "-d")
	lookAlike := w.awaitInFolder("sleep", 1)[0]
	defer kill(lookAlike)
	w.killSupervisor()
	w.editRecords(probes.BootID(), "an-earlier-boot")
	w.run("up", "-d")
	w.awaitInFolder("sleep", 2)
	w.run("down")
	equal(t, "it lives", lookAlike.Alive(), true)
}

func TestSharedProgramsThatACommandStartsAreNeverSignalled(t *testing.T) {
	// Each writes its pid, and the last stands for an editor or a build daemon.
	const start = `cd "$WORLD"; SHELL=/bin/sh tmux -S t -f /dev/null new -d 'exec sleep 600' && tmux -S t display -p '#{pid}' >> pids;` +
		` ssh-agent -s -a "agent" | sed -n 's/^SSH_AGENT_PID=\([0-9]*\).*/\1/p' >> pids;` +
		` (env -i setsid sh -c 'echo $$ >> pids; exec sleep 601' >/dev/null 2>&1 &); until [ $(wc -l < pids) = 3 ]; do sleep 0.01; done`
	for name, c := range map[string]struct {
		file string
		act  func(w *world)
	}{
		"process": {"processes: {app: {command: '. ./start; exec fixture serve', port: auto}}", func(w *world) {
			w.run("up", "-d")
			w.killSupervisor()
			contains(w.t, w.run("down", "--force").stderr, "left running", "tmux", "ssh-agent", "`daemon: true`")
		}},
		"probe and stop command": {"processes: {app: {command: [sleep, '9999'], ready: {exec: 'test -f ../pids || . ./start'}, stop: {command: 'true'}}}", func(w *world) {
			w.run("up", "-d")
			w.killSupervisor()
			w.run("down")
		}},
		"interrupted step": {"check: [{run: '. ./start; exec sleep 602'}]", func(w *world) {
			check := w.start("paddock", "check")
			w.awaitProcess("sleep 602")
			check.signal(os.Interrupt)
			check.wait()
		}},
		"killed check": {"check: [{run: '. ./start; exec sleep 602'}]", func(w *world) {
			check := w.start("paddock", "check")
			w.awaitProcess("sleep 602")
			check.signal(os.Kill)
			w.eventually("the watchdog is done", func() bool { return len(w.processes("paddock"))+len(w.processes("sleep 602")) == 0 })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			needTags(t)
			need(t, "tmux")
			need(t, "ssh-agent")
			w := newWorld(t, c.file)
			w.write("start", start)
			c.act(w)
			pids := strings.Fields(w.read("../pids"))
			equal(t, "programs started", len(pids), 3)
			for _, pid := range pids {
				p, _ := probes.Lookup(atoi(pid))
				if !p.Alive() {
					t.Errorf("pid %s was stopped, of %v", pid, pids)
				}
				kill(p)
			}
		})
	}
}

func TestAStopDoesNotEnterAnotherPaddock(t *testing.T) {
	needTags(t)
	for name, script := range map[string]string{
		"on demand": "paddock up -d",
		"serve":     `setsid paddock serve >/dev/null 2>&1 & until paddock status --json | grep -q "pid.: *$!"; do sleep 0.01; done; paddock up -d`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shellProcess("cd ../inner; export PADDOCK_DATA_DIR=$WORLD/.inner; "+script+"; echo begun; exec sleep 600", "daemon: true\n    ready: {log: begun}"))
			inner := w.in("inner").with("PADDOCK_DATA_DIR=" + filepath.Join(w.root, ".inner"))
			inner.data = filepath.Join(w.root, ".inner")
			inner.write("paddock.yaml", "processes: {hidden: {command: [env, -i, sleep, '601']}}")
			w.run("up", "-d")
			supervisor, pid := inner.awaitProcess("paddock serve"), inner.pid("hidden")
			defer kill(supervisor)
			defer inner.run("down")
			lacks(t, w.run("down").stderr, "left running")
			equal(t, "its supervisor lives", supervisor.Alive(), true)
			equal(t, "its process", inner.pid("hidden"), pid)
		})
	}
}

func TestALeftScriptIsNamed(t *testing.T) {
	needOrigins(t)
	w := newWorld(t, shellProcess("(setsid sh flush.sh hunter2 >/dev/null 2>&1 &); exec sleep 600", "ready: {exec: test -f begun}"))
	w.write("flush.sh", "touch begun; until test -f enough; do sleep 0.05; done")
	w.run("up", "-d")
	defer w.write("enough", "")
	said := w.run("down").stderr
	contains(t, said, "sh flush.sh (pid")
	lacks(t, said, "hunter2")
}

func TestOneStopCommandRunsAtATime(t *testing.T) {
	w := newWorld(t, shellProcess("exec sleep 600", "stop: {grace: 50s, command: 'echo begin >> runs; until test -f enough; do sleep 0.01; done; echo end >> runs'}"))
	w.run("up", "-d")
	down := w.start("paddock", "down")
	w.eventually("the stop command runs", func() bool { return w.read("runs") != "" })
	w.killSupervisor()
	w.awaitProcess("paddock serve")
	w.eventually("the next supervisor waits for it", func() bool { return strings.Contains(api.Value(w.resource("app").Reason), "earlier stop.command") })
	w.write("enough", "")
	equal(t, "exit code", down.wait(), 0)
	equal(t, "runs", w.read("runs"), "begin\nend\nbegin\nend\n")
}

func TestProbesAndStepsLeaveNothing(t *testing.T) {
	needTags(t)
	w := newWorld(t, `processes:
  app:
    command: [cat]
    ready: {exec: 'env -i sleep 601 >/dev/null 2>&1 & setsid sleep 602 & if test -f hang; then exec env -i tail -f hang; fi'}
check:
  - {name: ends, run: 'env -i sleep 603 >/dev/null 2>&1 &'}
`)
	t.Cleanup(func() { kill(slices.Concat(w.inFolder("sleep"), w.inFolder("tail"))...) })
	w.run("check")
	w.run("up", "-d")
	w.write("hang", "")
	probe := w.awaitInFolder("tail", 1)[0]
	w.killSupervisor()
	w.run("down")
	equal(t, "the probe lives", probe.Alive(), false)
	equal(t, "children left", len(w.inFolder("sleep"))+len(w.inFolder("tail")), 0)
}

func TestAForcedStopLeavesNoZombieForAPIDFileToName(t *testing.T) {
	w := newWorld(t, shellProcess("fixture serve; exit 1", "port: auto\n    stop: {signal: SIGKILL}"))
	w.run("up", "-d")
	server := w.awaitProcess("fixture serve")
	began := time.Now()
	w.run("down")
	if now, _ := probes.Lookup(server.PID); now.Identity == server.Identity && time.Since(began) < 3*time.Second {
		t.Fatal("the stop neither saw the server reaped nor waited for that")
	}
}

func TestAUnitInheritsFromItsOwnUp(t *testing.T) {
	const file = `processes: {app: {command: 'echo $(umask) $(ulimit -Sn) $(ulimit -t) $(nice) > got~; mv got~ got; exec sleep 600'}}`
	first := newWorld(t, file)
	second := first.in("second")
	second.write("paddock.yaml", file)
	up := func(w *world, setup, args string) (want string) {
		t.Helper()
		_ = os.Remove(w.path("got"))
		shell := w.start("sh", "-c", setup+` sh -c 'echo $(umask) $(ulimit -Sn) $(ulimit -t) $(nice) > want; paddock `+args+`'`)
		if shell.wait() != 0 {
			t.Fatal(shell.text())
		}
		return w.read("want")
	}
	got := func(w *world) string {
		w.eventually("it has started", func() bool { return w.read("got") != "" })
		return w.read("got")
	}
	confined := up(first, "umask 077; ulimit -n 256; ulimit -t 600; nice -n 15", "up -d")
	equal(t, "the first caller's", got(first), confined)
	sleeper := first.awaitProcess("sleep 600")
	equal(t, "a freer caller's", up(second, "umask 002; ulimit -Sn 700;", "up -d"), got(second))
	equal(t, "another soft limit", up(second, "umask 027; ulimit -Sn 900;", "restart app"), got(second))

	must(t, os.Remove(first.path("got")))
	kill(sleeper)
	equal(t, "after a crash", got(first), confined)
	pid := first.awaitNewPID("app", sleeper.PID).PID
	up(first, "umask 022;", "up -d")
	equal(t, "pid after an up with another umask", first.pid("app"), *pid)

	second.write("script", "echo no first line")
	must(t, os.Chmod(second.path("script"), 0o755))
	second.write("paddock.yaml", "processes: {app: {command: [./script]}}")
	failed := second.start("sh", "-c", "umask 007; paddock up -d")
	failed.wait()
	contains(t, failed.text(), "a script needs a #! line")
}

// Go raises its own soft limit. Were that passed on, no unit could be started without first changing it back.
func TestAllThatPaddockStartsGetsTheCallersFileLimit(t *testing.T) {
	w := newWorld(t, `
processes:
  app: {command: 'ulimit -Sn > of-unit', once: true}
tasks:
  limit: {run: 'ulimit -Sn > of-task', needs: [app]}
check:
  - {run: 'ulimit -Sn > of-step', needs: [app]}
`)
	shell := w.start("sh", "-c", "ulimit -Sn 500; paddock run limit && paddock check")
	if shell.wait() != 0 {
		t.Fatal(shell.text())
	}
	for _, name := range []string{"of-unit", "of-task", "of-step"} {
		equal(t, name, w.read(name), "500\n")
	}
}

func TestAStopWorksWithFewDescriptors(t *testing.T) {
	file := "processes:\n"
	for i := range 40 {
		file += fmt.Sprintf("  p%d: {command: [sleep, '600']}\n", i)
	}
	w := newWorld(t, file)
	w.run("up", "-d")
	w.killSupervisor()
	down := w.start("sh", "-c", "ulimit -n 96; paddock down")
	if code := down.wait(); code != 0 {
		t.Fatalf("exit code %d\n%s", code, down.text())
	}
	equal(t, "processes left", len(w.processes("sleep")), 0)
}

func TestADaemonThatDetachesDuringItsStopIsStoppedToo(t *testing.T) {
	needTags(t)
	need(t, "setsid")
	w := newWorld(t, shellProcess("exec sh wrapper.sh", "port: auto"))
	w.write("wrapper.sh", `
detach() {
  trap '' TERM
  (setsid sh -c 'touch detached; sleep 0.2; exec fixture serve' >/dev/null 2>&1 &)
  until [ -e detached ]; do sleep 0.01; done
  exit
}
trap detach TERM
touch trapping
while :; do sleep 0.05; done
`)
	up := w.start("paddock", "up", "-d")
	w.eventually("its trap is set", func() bool { return exists(w.path("trapping")) })
	lacks(t, w.run("stop", "app").all(), "left running")
	equal(t, "it has detached", exists(w.path("detached")), true)
	equal(t, "servers left", len(w.processes("fixture serve"))+len(w.processes("sh -c touch")), 0)
	up.wait()
}
