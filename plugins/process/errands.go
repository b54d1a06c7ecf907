//go:build unix

package process

import (
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// probeErrand runs ready.exec.
func (in *instance) probeErrand() unit.Errand {
	return unit.Errand{Note: filepath.Join(in.dir, kind.FileName(in.id)+".probe")}
}

// stopErrand runs stop.command.
func (in *instance) stopErrand() unit.Errand {
	return unit.Errand{Note: filepath.Join(in.dir, kind.FileName(in.id)+".stop"), Patient: true}
}

// endLeftoverProbes ends the probe that was running when the last supervisor died.
func (in *instance) endLeftoverProbes(table *probes.Table) {
	if handle := in.record.Get().Handle; !handle.Tagged {
		// The first release knew its probes by a marker alone.
		handle.KillProbes(table)
	}
	if err := in.probeErrand().Finish(); err != nil {
		in.host.Notify(in.id, "ready.exec: "+err.Error())
	}
}

// awaitLeftoverStopCommand lets the one that was running when the last supervisor died use up its time.
func (in *instance) awaitLeftoverStopCommand() error {
	errand := in.stopErrand()
	if _, err := os.Stat(errand.Note); err != nil {
		return nil
	}
	in.setReason("waiting for an earlier stop.command")
	return errand.Finish()
}
