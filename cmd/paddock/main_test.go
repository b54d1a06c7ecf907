package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/cmd/paddock/testdata/paseo"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on PATH as paddock and ppd, and as programs for them to run.
func TestMain(m *testing.M) {
	if strings.HasPrefix(os.Args[0], paseo.TitlePrefix) {
		paseo.Main()
	}
	// The tests mostly wait for processes, so one for each processor would leave those idle.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"paddock": main, "ppd": main, "fixture": fixture, "standin-paseo": paseo.Main, "setsid": setsid})
}

// slow marks a test that would take `go test ./...` past six minutes. CI runs these too.
func slow(t *testing.T) {
	t.Helper()
	if os.Getenv("PADDOCK_TEST_SLOW") == "" {
		t.Skip("it is slow; set PADDOCK_TEST_SLOW=1")
	}
}

// setsid stands in for the program, which macOS lacks. Like it, it forks only if it must, or with -f.
func setsid() {
	args := os.Args[1:]
	mustFork := args[0] == "-f"
	if mustFork {
		args = args[1:]
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, &syscall.SysProcAttr{Setsid: true}
	if !mustFork {
		if _, err := syscall.Setsid(); err == nil {
			log.Fatal(syscall.Exec(cmd.Path, args, os.Environ()))
		}
	}
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
}

// TestScripts runs each file of testdata/script: what the user types and reads.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			w := newWorldIn(t, env.WorkDir)
			env.Vars = append(env.Vars, w.env...)
			env.Defer(w.tearDown)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARG... runs paddock and expects this exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := codeOf(ts.Exec("paddock", args[1:]...)); got != atoi(args[0]) {
					ts.Fatalf("exit code %d, want %s", got, args[0])
				}
			},
			// bytes FILE N writes N bytes of YAML comment.
			"bytes": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), repeatByte('#', atoi(args[1])), 0o600))
			},
		},
	})
}

// raceDetector multiplies what memory a process takes.
var raceDetector = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()
