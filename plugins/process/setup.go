//go:build unix

package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// A dataPlan says how to fill a process's data, should that be new.
type dataPlan struct {
	record      dataRecord
	setup, copy []string
	// copies is true if new data is filled from the main checkout's.
	copies bool
}

// setupErrand runs what fills the data. Its note lies with the data, so that it outlasts `down` and `prune`.
func (h dataHome) setupErrand() unit.Errand {
	return unit.Errand{Note: filepath.Join(string(h), "filling")}
}

// A setupError is the failure of the user's own command, which would fail the same way again.
type setupError struct{ error }

// prepareData fills the data if it is new.
func (r *runner) prepareData(ctx context.Context, definition kind.Definition) error {
	id, l, home := definition.ID, definition.Launch.(launch), r.home(definition.ID)
	// One that a dead supervisor left would go on writing there.
	if err := home.setupErrand().Finish(); err != nil {
		return err
	}
	if err := r.fillFromMain(ctx, definition); err != nil {
		return err
	}
	if err := r.swapIn(id); err != nil {
		return err
	}
	isNew, err := home.isNew()
	if err != nil {
		return fmt.Errorf("cannot look at its data: %w", err)
	}
	if !isNew {
		return r.noteOwner(home, l.data.record.Project)
	}
	return home.fill(l.data.record, func() error {
		if len(l.data.setup) == 0 {
			return nil
		}
		r.host.Notify(id, "setting up its data")
		return r.runFiller(ctx, id, "setup", home.setupErrand(), l.command(l.data.setup), l.Masks.Strings())
	})
}

// noteOwner keeps the record true to where the project is, and writes anew one that was lost.
func (r *runner) noteOwner(home dataHome, project spec.Location) error {
	stored := home.record()
	if stored.Project == project {
		return nil
	}
	stored.Project, stored.Epoch = project, cmp.Or(stored.Epoch, "found")
	return state.Save(home.recordPath(), stored)
}

// runFiller runs a command that fills the data, with its output in the process's log.
func (r *runner) runFiller(ctx context.Context, id, key string, errand unit.Errand, command unit.Command, masks []string) error {
	log := r.host.Logs.Writer(r.host.Project, id, logs.Stderr, logs.WriterOptions{Masks: masks})
	var output tail
	err := errand.Run(ctx, command, io.MultiWriter(log, &output))
	log.Close()
	if err == nil || ctx.Err() != nil {
		return err
	}
	reason := strings.TrimSuffix(fmt.Sprintf("its %s %v: %s", key, err, output.lastLine(masks)), ": ")
	return setupError{errors.New(reason)}
}

// endUnstarted records a process that never ran: crashed until the next `up`, or done until its time comes.
func (r *runner) endUnstarted(rec record, end ending) error {
	end.Cleared, rec.Ending = true, &end
	in := r.newInstance(rec)
	r.Put(rec.ID, in)
	return in.save()
}
