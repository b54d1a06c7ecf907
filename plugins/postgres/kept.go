//go:build unix

package postgres

import (
	"errors"
	"path/filepath"
	"reflect"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// kept is what is stored of a cluster beyond `down` and `prune`. Losing it loses no data.
type kept struct {
	Project spec.Location `json:"project"`
	// Home is set for a cluster that paddock made. Only earlier releases go by it; see findHome.
	Home          string `json:"home,omitempty"`
	AdminPassword string `json:"admin_password,omitempty"`
	// Epoch changes when the cluster or a declared database is made anew, or added.
	Epoch string `json:"epoch,omitempty"`
	// Emptied changes when one that it had is made anew from nothing.
	Emptied string `json:"emptied,omitempty"`
	// Declared lists the databases that it has been brought to have. The first release left it out.
	Declared []string `json:"declared,omitempty"`
	// Contents says what each database is by its oid, as last seen, for when the server is stopped.
	Contents map[string]string `json:"contents,omitempty"`
}

func (r *runner) place(id string) place { return place{r.host.Settings.DataDir, r.host.Project, id} }

// loadKept takes a corrupt file for none.
func (r *runner) loadKept(id string) (kept, error) {
	path := r.place(id).keptPath()
	stored, err := state.Load[kept](path)
	if errors.Is(err, state.ErrCorrupt) {
		r.host.Notify(id, state.Quarantine(path, err, r.host.ReadOnly))
		return kept{}, nil
	}
	return stored, err
}

// editKept stores what edit makes of it. The loop's operations on one cluster take turns, so none is lost.
func (r *runner) editKept(id string, edit func(*kept)) error {
	before, err := r.loadKept(id)
	now := before
	edit(&now)
	if err != nil || reflect.DeepEqual(now, before) || r.host.Evicted.Load() {
		return err
	}
	return state.Save(r.place(id).keptPath(), now)
}

// keep stores how to reach a cluster. For an existing one it leaves that of paddock's
// own cluster of the same id, whose data is still to be found.
func (r *runner) keep(l launch, edit func(*kept)) error {
	return r.editKept(l.id, func(stored *kept) {
		stored.Project = l.project
		if l.owned {
			stored.Home, stored.AdminPassword = filepath.Dir(l.dataDir), l.admin.Password
		}
		edit(stored)
	})
}

// Epoch implements kind.Stateful.
func (r *runner) Epoch(id string) kind.Epoch {
	stored, _ := r.loadKept(id)
	return kind.Epoch{Changed: stored.Epoch, Emptied: stored.Emptied}
}
