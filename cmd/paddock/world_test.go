package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

const patience = 60 * time.Second

// A world is one user's machine: a home, a data directory and a working folder.
type world struct {
	t         *testing.T
	root, dir string
	data      string
	env       []string
}

func newWorld(t *testing.T, file string) *world {
	t.Helper()
	t.Parallel()
	w := newWorldIn(t, t.TempDir())
	t.Cleanup(w.tearDown)
	w = w.in("project")
	w.write("paddock.yaml", file)
	return w
}

func newWorldIn(t *testing.T, root string) *world {
	root, _ = filepath.EvalSymlinks(root)
	w := &world{t: t, root: root, dir: root, data: filepath.Join(root, ".data")}
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(root, ".home"), "PADDOCK_DATA_DIR=" + w.data, "WORLD=" + root,
		"PADDOCK_START_SETTLE_MS=0", "PADDOCK_PORT=0", "PADDOCK_PROXY_PORT=0", "PADDOCK_PROXY_TLS_PORT=0", "GORACE=atexit_sleep_ms=0",
	}
	// A project that no shell has started gets the PATH of a login.
	must(t, os.MkdirAll(filepath.Join(root, ".home"), 0o755))
	must(t, os.WriteFile(filepath.Join(root, ".home", ".profile"), fmt.Appendf(nil, "export PATH='%s'\n", os.Getenv("PATH")), 0o644))
	return w
}

// in returns the same world, seen from another folder.
func (w *world) in(dir string) *world {
	other := *w
	other.dir = filepath.Join(w.root, dir)
	must(w.t, os.MkdirAll(other.dir, 0o755))
	return &other
}

// with returns the same world, seen from a shell with more variables.
func (w *world) with(variables ...string) *world {
	other := *w
	other.env = slices.Concat(w.env, variables)
	return &other
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func atoi(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

// write saves by rename, as editors do.
func (w *world) write(name, text string) {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(w.t, os.WriteFile(w.path(name)+"~", []byte(text), 0o644))
	must(w.t, os.Rename(w.path(name)+"~", w.path(name)))
}

func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

func (w *world) edit(old, replacement string) {
	w.t.Helper()
	contains(w.t, w.read("paddock.yaml"), old)
	w.write("paddock.yaml", strings.Replace(w.read("paddock.yaml"), old, replacement, 1))
}

func (w *world) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.dir, w.env, time.Second
	return cmd
}

type result struct {
	stdout, stderr string
	code           int
}

func (r result) all() string { return r.stdout + r.stderr }

func codeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func (w *world) try(args ...string) result {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := w.command(ctx, "paddock", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code := codeOf(cmd.Run())
	return result{stdout.String(), stderr.String(), code}
}

func (w *world) exits(code int, args ...string) result {
	w.t.Helper()
	r := w.try(args...)
	if r.code != code {
		w.t.Fatalf("paddock %s: exit code %d, want %d\n%s", strings.Join(args, " "), r.code, code, r.all())
	}
	return r
}

func (w *world) run(args ...string) result {
	w.t.Helper()
	return w.exits(0, args...)
}

func jsonOf[T any](w *world, args ...string) (value T) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.run(append(args, "--json")...).stdout), &value))
	return value
}

func (w *world) status() api.Status { w.t.Helper(); return jsonOf[api.Status](w, "status") }

func (w *world) resource(id string) api.Resource {
	w.t.Helper()
	return jsonOf[api.Status](w, "status", id).Resources[0]
}

func (w *world) pid(id string) int  { w.t.Helper(); return api.Value(w.resource(id).PID) }
func (w *world) port(id string) int { w.t.Helper(); return api.Value(w.resource(id).Port) }

func (w *world) wantNoDiff() {
	w.t.Helper()
	if text := w.run("diff").stdout; text != "" {
		w.t.Fatalf("diff is not empty:\n%s", text)
	}
}

func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if probes.Poll(ctx, done) != nil {
		w.t.Fatalf("gave up waiting until %s\n%s", what, w.try("status", "--all").all())
	}
}

func (w *world) awaitState(id string, state reconcile.State) (r api.Resource) {
	w.t.Helper()
	w.eventually(fmt.Sprint(id, " is ", state), func() bool { r = w.resource(id); return r.State == state })
	return r
}

// awaitNewPID waits until a resource is ready in another process.
func (w *world) awaitNewPID(id string, old int) (r api.Resource) {
	w.t.Helper()
	w.eventually(id+" has restarted", func() bool { r = w.resource(id); return r.State == reconcile.Ready && api.Value(r.PID) != old })
	return r
}

// processes returns this world's live processes whose command line starts with prefix.
func (w *world) processes(prefix string) (found []probes.Process) {
	table, err := probes.Snapshot()
	must(w.t, err)
	marked := table.WithVariable("PADDOCK_DATA_DIR", w.data, 0)
	for _, p := range table.All() {
		// A Mac hides the environment of some programs.
		if isOurs := slices.Contains(marked, p) || isMacOrLike() && w.holds(p); isOurs && strings.HasPrefix(strings.Join(probes.CommandLine(p.PID), " "), prefix) {
			found = append(found, p)
		}
	}
	return found
}

// holds reports whether a process works in this world or, as its supervisor does from /, logs there.
func (w *world) holds(p probes.Process) bool {
	if dir := probes.WorkingDir(p.PID); dir != "/" || p.Name != "paddock" {
		return strings.HasPrefix(dir+"/", w.root+"/")
	}
	log, isKnown := logOfProcess.Load(p.Identity)
	if !isKnown {
		log = probes.ErrorFile(p.PID)
		logOfProcess.Store(p.Identity, log)
	}
	return strings.HasPrefix(log.(string), w.data+"/")
}

// logOfProcess spares a run of lsof for each look.
var logOfProcess sync.Map

func isMacOrLike() bool { return runtime.GOOS == "darwin" || !canReadEnvironments() }

var canReadEnvironments = sync.OnceValue(func() bool {
	_, isKnown := probes.Variable(os.Getpid(), "PATH")
	return isKnown
})

func (w *world) awaitProcess(prefix string) probes.Process {
	w.t.Helper()
	var found []probes.Process
	w.eventually("one process runs "+prefix, func() bool { found = w.processes(prefix); return len(found) == 1 })
	return found[0]
}

func kill(processes ...probes.Process) {
	for _, p := range processes {
		_ = unit.Signal(p.Identity, syscall.SIGKILL)
		_, _, _ = probes.AwaitExit(context.Background(), p.Identity)
	}
}

func (w *world) killSupervisor() { w.t.Helper(); kill(w.awaitProcess("paddock serve")) }

// tearDown fails the test if paddock leaves anything behind, or its supervisor has crashed.
func (w *world) tearDown() {
	var all struct{ Projects []api.Status }
	_ = json.Unmarshal([]byte(w.try("status", "--all", "--json").stdout), &all)
	for _, status := range all.Projects {
		w.try("down", "--force", "--project", status.Project.Path)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var left []probes.Process
	if probes.Poll(ctx, func() bool { left = w.processes(""); return len(left) == 0 }) != nil {
		w.t.Errorf("left running in %s: %s", w.root, unit.Describe(left))
		kill(left...)
	}
	if log, _ := os.ReadFile(filepath.Join(w.data, "run", "supervisor.log")); bytes.Contains(log, []byte("goroutine ")) {
		w.t.Errorf("the supervisor crashed or raced:\n%s", log)
	}
}

// A background is a command that runs beside the test.
type background struct {
	w    *world
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func (w *world) start(program string, args ...string) *background {
	w.t.Helper()
	b := &background{w: w, cmd: w.command(w.t.Context(), program, args...), done: make(chan struct{})}
	b.cmd.Stdout, b.cmd.Stderr = b, b
	must(w.t, b.cmd.Start())
	go func() { _ = b.cmd.Wait(); close(b.done) }()
	w.t.Cleanup(func() { <-b.done })
	return b
}

func (b *background) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.output.Write(data)
}

func (b *background) text() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.output.String()
}

func (b *background) await(text string) {
	b.w.t.Helper()
	defer func() {
		if b.w.t.Failed() {
			b.w.t.Log(b.text())
		}
	}()
	b.w.eventually("it prints "+text, func() bool { return strings.Contains(b.text(), text) })
}

func (b *background) running() bool {
	select {
	case <-b.done:
		return false
	default:
		return true
	}
}

func (b *background) process() probes.Process {
	b.w.t.Helper()
	p, isRunning := probes.Lookup(b.cmd.Process.Pid)
	if !isRunning {
		b.w.t.Fatalf("%s has ended:\n%s", b.cmd, b.text())
	}
	return p
}

func (b *background) signal(signal os.Signal) { must(b.w.t, b.cmd.Process.Signal(signal)) }

func (b *background) wait() int {
	b.w.t.Helper()
	b.w.eventually("it has exited", func() bool { return !b.running() })
	return b.cmd.ProcessState.ExitCode()
}

// stranger starts a server that paddock knows nothing of.
func (w *world) stranger(port int) *background {
	w.t.Helper()
	b := w.with(fmt.Sprint("PORT=", port)).start("fixture", "serve", "-stranger")
	w.eventually("the stranger listens", func() bool { return listening(port) })
	return b
}

var portsGiven atomic.Int32

// freePort is below the leased and the ephemeral ports, and new on each call.
func freePort() int {
	for {
		if port := 10000 + (os.Getpid()%40*100+int(portsGiven.Add(1)))%5000; !listening(port) {
			return port
		}
	}
}

func listening(port int) bool {
	listeners, _ := probes.Listeners(port)
	return len(listeners) > 0
}

// variable asks a fixture server for one of its variables.
func (w *world) variable(id, name string) string {
	w.t.Helper()
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/env/%s", w.port(id), name))
	must(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(w.t, err)
	return string(body)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, cmp.Or(text, "(nothing)"))
		}
	}
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Fatalf("do not want %q in:\n%s", part, text)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// need skips visibly. The CI script fails on this wording.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("missing program: %s", program)
	}
}

// needOrigins skips a test of finding a process by its environment, tag or parent, of which the Mac-like mode knows none.
func needOrigins(t *testing.T) {
	t.Helper()
	if !canReadEnvironments() {
		t.Skip("in the Mac-like mode, nothing tells where a process came from")
	}
}
