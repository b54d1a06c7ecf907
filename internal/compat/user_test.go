package compat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const patience = 60 * time.Second

// A user runs paddock with a home, a data directory and a project folder of their own,
// and notes what a program could rely on.
type user struct {
	t         *testing.T
	binary    string
	root, dir string
	env       []string
	// situation tells apart the outcomes of one command line.
	situation string
	// variables are what $NAME means in an argument. A fact has the name, and so is the same on each run.
	variables map[string]string

	facts facts
	// replies holds the JSON that each command, route or tool has given.
	replies map[string][]any
}

func newUser(t *testing.T, built build) *user {
	// Not t.TempDir, which PostgreSQL's account could not enter when the tests run as root.
	root, err := os.MkdirTemp("", "paddock-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	must(t, os.Chmod(root, 0o755))
	root, err = filepath.EvalSymlinks(root)
	must(t, err)

	u := &user{t: t, binary: built.binary, root: root, situation: "at first", variables: map[string]string{}, facts: facts{}, replies: map[string][]any{}}
	u.env = []string{
		"PATH=" + u.folder("bin") + ":" + os.Getenv("PATH"), "HOME=" + u.folder("home"), "TMPDIR=" + u.folder("tmp"),
		"PADDOCK_DATA_DIR=" + filepath.Join(root, "data"), "PADDOCK_PORT=0", "PADDOCK_START_SETTLE_MS=0",
	}
	u.dir = u.folder("project")
	t.Cleanup(u.leaveNothingRunning)
	return u
}

// factsFrom runs a survey, and returns all that it noted.
func (u *user) factsFrom(survey func(*user)) facts {
	survey(u)
	for place, replies := range u.replies {
		u.facts.addShape(place, "$", replies)
	}
	return u.facts
}

func (u *user) folder(name string) string {
	must(u.t, os.MkdirAll(filepath.Join(u.root, name), 0o755))
	return filepath.Join(u.root, name)
}

func (u *user) write(name, text string) {
	path := filepath.Join(u.dir, name)
	must(u.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(u.t, os.WriteFile(path, []byte(text), 0o644))
}

func (u *user) edit(old, replacement string) {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.dir, "paddock.yaml"))
	if err != nil || !strings.Contains(string(text), old) {
		u.t.Fatalf("cannot find %q in paddock.yaml: %v", old, err)
	}
	u.write("paddock.yaml", strings.Replace(string(text), old, replacement, 1))
}

// install puts a shell script on PATH. A shell copies it, since a file that this process had open could be "busy".
func (u *user) install(name, script string) {
	u.write("../script", "#!/bin/sh\n"+script+"\n")
	u.shell(fmt.Sprintf("cp ../script ../bin/%[1]s; chmod +x ../bin/%[1]s", name))
}

func (u *user) shell(script string) {
	u.t.Helper()
	if r := u.execute("sh", "-ec", script); r.code != 0 {
		u.t.Fatalf("%s: exit code %d\n%s", script, r.code, r.stderr)
	}
}

type result struct {
	stdout, stderr string
	code           int
}

// execute runs a program and notes nothing.
func (u *user) execute(program string, args ...string) result {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.dir, u.env, time.Second
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		u.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (u *user) expand(text string) string {
	return os.Expand(text, func(name string) string { return u.variables[name] })
}

// run runs paddock with the words of line and then args, and notes its exit code.
func (u *user) run(line string, args ...string) result {
	u.t.Helper()
	words := slices.Concat(strings.Fields(line), args)
	place := "paddock " + strings.Join(words, " ")
	for i := range words {
		words[i] = u.expand(words[i])
	}
	r := u.execute(u.binary, words...)
	u.facts.add(subject{exitCode, place, u.situation}, fmt.Sprint(r.code))
	return r
}

// json also notes what the command prints with --json. Calls with the same line share one shape.
func (u *user) json(line string, args ...string) (last any) {
	u.t.Helper()
	r := u.run(line+" --json", args...)
	decoder := json.NewDecoder(strings.NewReader(r.stdout))
	for count := 0; ; count++ {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) && count > 0 {
			return last
		} else if err != nil {
			u.t.Errorf("paddock %s --json %s printed no JSON %s: %v\n%s%s", line, strings.Join(args, " "), u.situation, err, r.stdout, r.stderr)
			return nil
		}
		u.note("paddock "+line+" --json", value)
		last = value
	}
}

func (u *user) note(place string, reply any) { u.replies[place] = append(u.replies[place], reply) }

// peek returns a command's JSON and notes nothing.
func (u *user) peek(line string) (value any) {
	u.t.Helper()
	r := u.execute(u.binary, strings.Fields(line+" --json")...)
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		u.t.Fatalf("paddock %s --json printed no JSON: %v\n%s", line, err, r.stderr)
	}
	return value
}

// portOf returns the main port of a resource.
func (u *user) portOf(id string) string {
	u.t.Helper()
	resources := listAt(u.peek("status "+id), "resources")
	if len(resources) == 0 {
		u.t.Fatalf("paddock status --json %s has no $.resources", id)
	}
	return fmt.Sprint(at(resources[0], "port"))
}

// holdPort listens until the test ends, as a program that paddock does not know.
func (u *user) holdPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(u.t, err)
	u.t.Cleanup(func() { _ = listener.Close() })
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func (u *user) leaveNothingRunning() {
	u.execute(u.binary, "down", "--force")
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var left []probes.Process
	err := probes.Poll(ctx, func() bool {
		table, err := probes.Snapshot()
		must(u.t, err)
		left = table.WithVariable("PADDOCK_DATA_DIR", filepath.Join(u.root, "data"), 0)
		return len(left) == 0
	})
	if err != nil {
		u.t.Errorf("left running: %s", unit.Describe(left))
	}
	for _, process := range left {
		_ = unit.Signal(process.Identity, syscall.SIGKILL)
	}
}
