package spec_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

func TestWhichCommandsStopTheirChildren(t *testing.T) {
	for command, want := range map[spec.Template]bool{
		"npm start": true, "cd web&&pnpm dev": true, ".venv/bin/celery -A shop worker": true, "uvicorn a:b --workers=4": true,
		"celery -A shop beat": false, "uvicorn a:b": false, "./npm-cache": false, "": false,
	} {
		if got := (spec.Command{Shell: command}).StopsItsChildren(); got != want {
			t.Errorf("%q: got %t", command, got)
		}
	}
}

func TestATerminalIsInheritedByAllButJobs(t *testing.T) {
	project, diagnostics := spec.Parse("paddock.yaml", []byte(`
tty: true
processes:
  server: {command: x}
  piped: {command: x, tty: false}
  job: {command: x, once: true}
  prompt: {command: x, once: true, tty: true}
  elsewhere: {port: 80}
applications:
  a: {processes: {server: {command: x}}}
  b: {tty: false, processes: {server: {command: x}, own: {command: x, tty: true}}}
`))
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	var got []string
	for _, resource := range project.Resources {
		if resource.Process.TTY {
			got = append(got, resource.ID)
		}
	}
	slices.Sort(got)
	if want := []string{"a/server", "b/own", "prompt", "server"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTreeIsHintedAtUntilATargetIsChosen(t *testing.T) {
	for keys, want := range map[string]int{"": 1, "once: true": 0, "stop: {target: all}": 0, "stop: {target: tree}": 0, "stop: {command: x}": 0} {
		_, diagnostics := spec.LoadText(filepath.Join(t.TempDir(), "paddock.yaml"), []byte("processes: {a: {command: npm start, "+keys+"}}"), spec.Options{Hints: true})
		if len(diagnostics) != want || want == 1 && diagnostics[0].Severity != spec.SeverityHint {
			t.Errorf("with %q: got %v", keys, diagnostics)
		}
	}
}
