package unit

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// An Errand runs short commands one at a time, such as a process's probes. Each is
// a unit of its own, and none of it is left afterwards, even if its starter dies.
type Errand struct {
	// Note is the path of a file that describes the command while it runs.
	Note string
	// Patient gives a command, and what it leaves in the background, all the time
	// that its context allows. Otherwise it ends with its first process, or its starter.
	Patient bool
	// Limit is the time that Finish allows a patient command, from its start. The default is what its context has left.
	Limit time.Duration
}

// An errandNote is one line of the file. The last whole line counts.
type errandNote struct {
	Handle Handle        `json:"handle"`
	Boot   string        `json:"boot"`
	Output string        `json:"output,omitempty"`
	Began  time.Time     `json:"began"`
	Limit  time.Duration `json:"limit"`
}

// Run runs a command with no input until ctx ends, and then kills it. A non-zero exit is an error.
func (e Errand) Run(ctx context.Context, command Command, output io.Writer) error {
	program, err := command.Program()
	if err != nil {
		return err
	}
	input, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer input.Close()
	pipe, err := OpenPipe(output)
	if err != nil {
		return err
	}
	defer pipe.Close()

	u := &Unit{handle: NewHandle(""), pipe: pipe.Name}
	note := errandNote{Handle: u.handle, Boot: probes.BootID(), Output: pipe.Name, Began: time.Now(), Limit: e.Limit}
	if deadline, ok := ctx.Deadline(); ok && e.Limit == 0 {
		note.Limit = time.Until(deadline)
	}
	e.write(note)
	pid, err := u.fork(program, command, []*os.File{input, pipe.Writer, pipe.Writer})
	if err != nil {
		_ = os.Remove(e.Note)
		return err
	}
	u.identifyLeader(pid, probes.OriginOf(pid))
	note.Handle = u.handle
	e.write(note)
	u.watchLeader(true)
	exit, late := u.AwaitLeader(ctx)
	switch err := e.end(ctx, u); {
	case err != nil:
		return err
	case late != nil:
		return errors.New("did not finish in time")
	case !exit.Success():
		return errors.New(exit.String())
	}
	return nil
}

// write ignores a failure, since a stop command must run on a full disk too.
func (e Errand) write(note errandNote) {
	if file, err := os.OpenFile(e.Note, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(note)
		_ = file.Close()
	}
}

// Finish ends the command, if any, that was running when its starter died.
func (e Errand) Finish() error {
	text, err := os.ReadFile(e.Note)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var note errandNote
	for line := range strings.Lines(string(text)) {
		var read errandNote
		if json.Unmarshal([]byte(line), &read) == nil {
			note = read
		}
	}
	if note.Boot != probes.BootID() || note.Handle.Marker == "" {
		return os.Remove(e.Note)
	}
	table, err := probes.Snapshot()
	if err != nil {
		return err
	}
	u := &Unit{handle: note.Handle, pipe: note.Output}
	u.findLeader(table)
	// The clock may have been set back since.
	ctx, cancel := context.WithTimeout(context.Background(), note.Limit-max(time.Since(note.Began), 0))
	defer cancel()
	return e.end(ctx, u)
}

func (e Errand) end(ctx context.Context, u *Unit) error {
	if e.Patient {
		_, _ = u.AwaitEmpty(ctx, func() bool { return false }, func(probes.Process) {})
	}
	s := &stopper{unit: u, policy: StopPolicy{Found: func(Handle) {}}}
	if err := (Ladder{Look: s.look, Send: s.signal, Steps: []Step{{syscall.SIGKILL, afterKilling}}}).Stop(ctx); err != nil {
		return err
	}
	_ = os.Remove(e.Note)
	return nil
}
