//go:build unix

package postgres

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/state"
)

// A copy starts before it has reached the disk, which takes longer than making it. Until
// then it holds this mark, by which a start after a power cut knows not to trust it.
type unsyncedMark struct {
	Boot string `json:"boot"`
	// Copy tells this copy from one that a pull has put in its place.
	Copy string `json:"copy"`
}

func markPath(dataDir string) string { return filepath.Join(dataDir, "paddock.unsynced") }

func markUnsynced(dataDir string) error {
	return state.Save(markPath(dataDir), unsyncedMark{Boot: probes.BootID(), Copy: rand.Text()})
}

// mayBeTorn reports whether the machine went down before a copy was on its disk.
func mayBeTorn(dataDir string) bool {
	mark, _ := state.Load[unsyncedMark](markPath(dataDir))
	return exists(markPath(dataDir)) && mark.Boot != probes.BootID()
}

// setAsideTorn keeps such a copy from being started. What was written to it meanwhile is kept.
func (r *runner) setAsideTorn(l launch) error {
	if mayBeTorn(l.staged()) {
		if err := disk.Discard(l.staged()); err != nil {
			return err
		}
	}
	if !mayBeTorn(l.dataDir) {
		return nil
	}
	why := "is made anew, since the machine went down before its copy was on the disk"
	return r.host.SetAside(l.id, l.dataDir, filepath.Dir(l.dataDir), why)
}

// finishSync writes a marked copy to the disk, and takes the mark off.
func (r *runner) finishSync(id, dataDir string) {
	mark, _ := state.Load[unsyncedMark](markPath(dataDir))
	if mark.Boot != probes.BootID() || r.host.ReadOnly {
		return
	}
	err := disk.Sync(dataDir)
	if now, _ := state.Load[unsyncedMark](markPath(dataDir)); now != mark {
		return
	}
	if err != nil {
		r.host.Notify(id, "its copy cannot be written to the disk: "+err.Error())
	} else if os.Remove(markPath(dataDir)) == nil {
		_ = disk.Sync(dataDir)
	}
}
