//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// A bystander is another project of the same supervisor, with the ids that the struck ones use.
type bystander struct {
	*world
	processes oracle.Sight
	port      int
	rows      string
}

const bystanderFile = `
processes:
  p0: {command: "sleep 1000001; exit 1"}
  store: {command: exec fixture serve -bystander, port: auto, data: true, setup: echo kept > "$DATA_DIR/rows"}
`

// addBystanders starts that project, and strangers that look like the first resident.
func (f *faults) addBystanders() {
	b := &bystander{world: f.in("bystander")}
	b.write("paddock.yaml", bystanderFile)
	c := f.claimsIn(b.run("up", "-d", "--json").stdout)
	folder := b.run("exec", "store", "--", "printenv", "DATA_DIR").stdout
	b.port, b.rows = c.Resources[1].Port, filepath.Join(strings.TrimSpace(folder), "rows")
	f.await(func() error {
		b.processes = f.look().In(b.dir)
		_, err := b.processes.Once(b.dir, "sleep")
		return err
	})
	f.bystander = b
	for _, dir := range []string{"project", "project/p0"} {
		f.startStranger(f.in(dir), "sleep", "1000001")
	}
}

func (b *bystander) check() error {
	rows, err := os.ReadFile(b.rows)
	if string(rows) != "kept\n" {
		err = fmt.Errorf("the bystander's data is %q: %v", rows, err)
	}
	return errors.Join(err, oracle.Unharmed(b.processes), oracle.Answers(b.port))
}

// startStranger starts a process that has the variables and the session of a unit, and is none.
func (f *faults) startStranger(w *world, program string, args ...string) (end func()) {
	cmd := w.command(f.t.Context(), program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	f.holds(cmd.Start())
	found := f.look().Where(func(p oracle.Process) bool { return p.PID == cmd.Process.Pid })
	f.strangers = append(f.strangers, found...)
	end = func() {
		f.strangers = slices.DeleteFunc(f.strangers, func(p oracle.Process) bool { return p.PID == cmd.Process.Pid })
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	f.t.Cleanup(end)
	equal(f.t, "strangers found", len(found), 1)
	return end
}

// squat has a stranger take a stopped resource's port. The resource must come up elsewhere, and leave the stranger be.
func (f *faults) squat(s *stack) {
	r := pick(f, s.inFile())
	if r.port == 0 || r.last.PID == 0 {
		f.killSupervisor()
		return
	}
	f.stop(s, r)
	taken := r.port
	end := f.startStranger(s.with(fmt.Sprint("PORT=", taken)), "fixture", "serve", "-stranger")
	f.note("strangers on a leased port", r.id, taken)
	f.await(func() error { return oracle.Answers(taken) })
	f.converge()
	equal(f.t, "it is said to have the stranger's port", r.port == taken, false)
	end()
}
