package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/unit"
)

func (w *world) stateFiles(pattern string) []string {
	w.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(w.data, pattern))
	if len(paths) == 0 {
		w.t.Fatalf("no stored file matches %s", pattern)
	}
	return paths
}

// rewrite edits a stored file as loose JSON.
func (w *world) rewrite(pattern string, edit func(map[string]any)) {
	w.t.Helper()
	for _, path := range w.stateFiles(pattern) {
		data, err := state.Load[map[string]any](path)
		must(w.t, err)
		edit(data)
		must(w.t, state.Save(path, data))
	}
}

func TestTheNextSupervisorAdoptsAndLosesNoLine(t *testing.T) {
	w := newWorld(t, twoServers+"  counter: {command: [fixture, count], ready: {log: '^1$'}}\n")
	w.run("up", "-d")
	before := [3]int{w.pid("api"), w.pid("web"), w.pid("counter")}
	// Suspended first, so that it dies holding no line that it has read but not written.
	w.quiesce("fixture count", w.killSupervisor)
	outage := time.Now()
	equal(t, "supervisor", w.status().Supervisor, nil)
	equal(t, "state with no supervisor", w.resource("api").State, reconcile.Ready)
	w.wantNoDiff()
	w.eventually("it has been down for a second", func() bool { return time.Since(outage) > time.Second })

	w.run("up", "-d")
	equal(t, "pids", [3]int{w.pid("api"), w.pid("web"), w.pid("counter")}, before)
	equal(t, "servers", len(w.processes("fixture serve")), 2)
	w.write("enough", "")
	var lines []string
	w.eventually("every line is logged", func() bool {
		lines = strings.Fields(w.run("logs", "--no-prefix", "counter").stdout)
		return lines[len(lines)-1] == w.read("total")
	})
	for i, line := range lines {
		equal(t, "line", atoi(line), i+1)
	}
}

func TestARecycledPIDIsNotSignalled(t *testing.T) {
	w := newWorld(t, "processes: {app: {command: [sleep, '600']}}")
	w.run("up", "-d")
	w.killSupervisor()
	kill(w.awaitProcess("sleep 600"))
	// It even leads a session and a group, as the unit did.
	stranger := w.startSessionLeader("sleep", "601")
	w.rewrite("projects/*/units/app.json", func(record map[string]any) {
		record["handle"].(map[string]any)["leader"].(map[string]any)["pid"] = stranger.PID
	})
	equal(t, "pid", w.pid("app"), 0)
	w.run("up", "-d")
	w.run("down")
	equal(t, "the stranger lives", stranger.Alive(), true)
}

func TestAUnitIsFoundFromItsIntentAlone(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	pid := w.pid("api")
	w.killSupervisor()
	w.rewrite("projects/*/units/*.json", func(record map[string]any) {
		delete(record["handle"].(map[string]any), "leader")
		delete(record, "ready_at")
	})
	w.run("up", "-d")
	equal(t, "pid", w.pid("api"), pid)
	equal(t, "servers", len(w.processes("fixture serve")), 2)
}

func TestRacingUpsAfterACrashStartOneOfEach(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	w.killSupervisor()
	kill(w.processes("fixture serve")...)
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			if r := w.try("up", "-d"); r.code != 0 {
				t.Errorf("exit code %d:\n%s", r.code, r.all())
			}
		})
	}
	racers.Wait()
	w.awaitProcess("paddock serve")
	equal(t, "servers", len(w.processes("fixture serve")), 2)
}

func TestAStopGoesOnAfterTheSupervisorDies(t *testing.T) {
	w := newWorld(t, shellProcess(`setsid sh -c "trap '' TERM; exec sleep 600" >/dev/null 2>&1 & wait`, "stop: {grace: 2s}"))
	w.run("up", "-d")
	child, shell := w.awaitProcess("sleep 600"), w.awaitProcess("/bin/sh")
	down := w.start("paddock", "down")
	w.eventually("the shell is gone", func() bool { return !shell.Alive() })
	w.killSupervisor()
	equal(t, "exit code", down.wait(), 0)
	equal(t, "the child lives", child.Alive(), false)
}

func TestANewerBinaryReplacesTheSupervisor(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	old, pid := w.status().Supervisor.PID, w.pid("api")
	self, err := exec.LookPath("paddock")
	must(t, err)
	newer := filepath.Join(w.in("bin").dir, "paddock")
	// Copied by another process: a fork here while it is open would make it "busy".
	must(t, exec.Command("cp", self, newer).Run())
	must(t, os.Chtimes(newer, time.Now(), time.Now().Add(time.Hour)))
	equal(t, "exit code", w.start(newer, "up", "-d").wait(), 0)
	replacement := w.status().Supervisor.PID
	if replacement == old {
		t.Fatal("the supervisor was not replaced")
	}
	w.run("up", "-d")
	equal(t, "the supervisor after an older up", w.status().Supervisor.PID, replacement)
	equal(t, "pid", w.pid("api"), pid)
}

func TestCorruptStateIsSetAsideAndHarmsNothing(t *testing.T) {
	for _, pattern := range []string{"projects/*/desired.json", "projects/*/project.json", "projects/*/units/*.json", "leases.json"} {
		t.Run(filepath.Base(pattern), func(t *testing.T) {
			w := newWorld(t, twoServers)
			w.run("up", "-d")
			pid := w.pid("api")
			w.killSupervisor()
			for _, path := range w.stateFiles(pattern) {
				must(t, os.WriteFile(path, []byte(`{"version":1,"data":{"wa`), 0o600))
			}
			contains(t, w.run("status").stderr, "corrupt")
			contains(t, w.run("up", "-d").stderr, "corrupt", "set aside")
			w.stateFiles(pattern + ".corrupt-*")
			equal(t, "servers", len(w.processes("fixture serve")), 2)
			if !strings.Contains(pattern, "units") {
				equal(t, "pid", w.pid("api"), pid)
			}
			w.wantNoDiff()
		})
	}
}

func TestNewerStateIsRefusedAndLeftAlone(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	w.killSupervisor()
	path := w.stateFiles("projects/*/desired.json")[0]
	original, err := os.ReadFile(path)
	must(t, err)
	const newer = `{"version":99,"data":[]}`
	must(t, os.WriteFile(path, []byte(newer), 0o600))
	for _, args := range [][]string{{"up", "-d"}, {"down"}, {"status"}} {
		contains(t, w.exits(3, args...).stderr, "refused:", "newer paddock")
	}
	after, _ := os.ReadFile(path)
	equal(t, "the file", string(after), newer)
	equal(t, "servers", len(w.processes("fixture serve")), 2)
	must(t, os.WriteFile(path, original, 0o600))
}

func TestAFullDiskRefusesChangesButStillStops(t *testing.T) {
	if !exists("/dev/full") {
		t.Skip("this machine has no /dev/full")
	}
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	pid := w.pid("api")
	fill := func() { must(t, os.Symlink("/dev/full", w.stateFiles("projects/*/desired.json")[0]+".new")) }
	w.edit("info", "debug")
	fill()
	contains(t, w.exits(1, "up", "-d").stderr, "no space left", "nothing was changed")
	equal(t, "pid", w.pid("api"), pid)
	fill()
	w.run("down")
	equal(t, "processes left", len(w.processes("")), 0)
	w.run("prune")
	equal(t, "processes under the next supervisor", len(w.processes("")), 0)
}

func TestARebootClearsTheSelection(t *testing.T) {
	w := newWorld(t, "processes: {app: {command: [sleep, '600']}, job: {command: 'true', once: true}}")
	w.run("up", "-d")
	w.killSupervisor()
	kill(w.processes("")...)
	for _, pattern := range []string{"projects/*/desired.json", "projects/*/units/*.json"} {
		w.rewrite(pattern, func(data map[string]any) { data["boot"] = "earlier" })
	}
	w.run("prune")
	for _, r := range w.status().Resources {
		equal(t, r.ID, r.State, reconcile.Stopped)
	}
}

func TestOrphansAreReapedUnlessToldOtherwise(t *testing.T) {
	for reap, want := range map[bool]int{true: 0, false: 2} {
		t.Run(fmt.Sprint(reap), func(t *testing.T) {
			w := newWorld(t, twoServers).with(fmt.Sprint("PADDOCK_REAP_ORPHANS=", reap))
			w.run("up", "-d")
			w.killSupervisor()
			must(t, os.Remove(w.stateFiles("projects/*/desired.json")[0]))
			w.run("prune")
			w.eventually("nothing is stopping", func() bool {
				return w.resource("api").State != reconcile.Stopping && len(w.processes("fixture serve")) == want
			})
		})
	}
}

func TestStoredFilesArePrivateAndDownDropsTheEnvironment(t *testing.T) {
	w := newWorld(t, twoServers+"  job: {command: 'true', once: true, inputs: [paddock.yaml]}\n").with("CALLERS=do-not-keep")
	w.run("up", "-d")
	eachFile := func(check func(path string, info fs.FileInfo)) {
		must(t, filepath.Walk(w.data, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				check(path, info)
			}
			return nil
		}))
	}
	eachFile(func(path string, info fs.FileInfo) { equal(t, path+" is open to others", info.Mode().Perm()&0o077, 0) })
	w.run("down")
	eachFile(func(path string, info fs.FileInfo) {
		if info.Mode().IsRegular() {
			text, _ := os.ReadFile(path)
			lacks(t, string(text), "do-not-keep")
		}
	})
}

func TestWorktreesRunSideBySideAndPruneClearsTheDeleted(t *testing.T) {
	need(t, "git")
	w := newWorld(t, fmt.Sprintf("processes: {api: {command: fixture serve, port: {prefer: %d}}}", freePort()))
	git := w.start("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm init && git worktree add -q ../second")
	equal(t, "git", git.wait(), 0)
	second := w.in("second")
	w.run("up", "-d")
	second.run("up", "-d")
	pid, port := w.pid("api"), second.port("api")
	all := func() []api.Status { return jsonOf[struct{ Projects []api.Status }](w, "status", "--all").Projects }
	equal(t, "projects", len(all()), 2)

	must(t, os.RemoveAll(second.dir))
	contains(t, w.run("status", "--project", second.dir).all(), "is gone", "ready")
	contains(t, w.run("prune", "--dry-run").stdout, "Would prune "+second.dir)
	equal(t, "port held after a dry run", listening(port), true)
	contains(t, w.run("prune").stdout, "stopped api", fmt.Sprint("freed port ", port))
	equal(t, "port held", listening(port), false)
	equal(t, "projects", len(all()), 1)
	equal(t, "pid", w.pid("api"), pid)
}

func (w *world) startSessionLeader(program string, args ...string) probes.Process {
	cmd := w.command(w.t.Context(), program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(w.t, cmd.Start())
	p, _ := probes.Lookup(cmd.Process.Pid)
	reaped := make(chan struct{})
	go func() { _ = cmd.Wait(); close(reaped) }()
	w.t.Cleanup(func() { _ = cmd.Process.Kill(); <-reaped })
	return p
}

// quiesce runs act while a printing process is suspended and all its output is logged.
func (w *world) quiesce(prefix string, act func()) {
	printer := w.awaitProcess(prefix)
	must(w.t, unit.Signal(printer.Identity, syscall.SIGSTOP))
	last := ""
	w.eventually("the log is at rest", func() bool {
		previous := last
		last = w.run("logs", "--tail", "1").stdout
		return last == previous
	})
	act()
	must(w.t, unit.Signal(printer.Identity, syscall.SIGCONT))
}

func TestAServerThatAnUnseenCrashLeftIsNeitherDoubledNorLeaked(t *testing.T) {
	w := newWorld(t, "processes:\n  app: {command: fixture serve & sleep 600; exit 1, port: auto}\n")
	w.run("up", "-d")
	server := w.awaitProcess("fixture serve")
	shell, _ := probes.Lookup(w.pid("app"))
	sleep := w.awaitProcess("sleep 600")
	w.killSupervisor()
	kill(shell, sleep)
	// Until pid 1 reaps the shell, which some never do, its exit code can still be read.
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	isUnseen := probes.Poll(ctx, func() bool { now, _ := probes.Lookup(shell.PID); return now.Identity != shell.Identity }) == nil

	w.run("up", "-d")
	if isUnseen {
		equal(t, "the pid that stands for the process", w.pid("app"), server.PID)
	}
	w.awaitProcess("fixture serve")
	w.run("stop", "app")
	equal(t, "servers left", len(w.processes("fixture serve")), 0)
}
