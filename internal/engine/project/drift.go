package project

import (
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/reconcile"
)

// A look may cost a server work, so looks take at most this share of the time.
const pausePerLook = 100

// drifts holds where the contents of running resources were last found to differ from the file.
type drifts struct {
	// wake says that there may be something to look at.
	wake chan struct{}

	mu    sync.Mutex
	found map[string][]reconcile.FieldChange
	// edition rises when something has happened that a look under way may have missed.
	edition int
}

// outdate drops what is known of resources that are being changed.
func (d *drifts) outdate(ids ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range ids {
		delete(d.found, id)
	}
	d.edition++
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

func (d *drifts) of(id string) []reconcile.FieldChange {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.found[id]
}

// refresh replaces all that is known with what look finds, unless that is outdated by then.
func (d *drifts) refresh(look func() map[string][]reconcile.FieldChange) (changed bool) {
	d.mu.Lock()
	edition := d.edition
	d.mu.Unlock()

	found := look()

	d.mu.Lock()
	defer d.mu.Unlock()
	if edition != d.edition || len(found)+len(d.found) == 0 {
		return false
	}
	d.found = found
	return true
}

// watchForDrift looks at a slow pace, for as long as anything runs that can drift. It repairs nothing.
func (p *Project) watchForDrift() {
	interval := p.shared.Settings.DriftInterval
	for pause := interval; interval > 0; {
		var due <-chan time.Time
		wake := p.drifts.wake
		if len(p.driftCandidates()) > 0 {
			due, wake = time.After(pause), nil
		}
		select {
		case <-p.ctx.Done():
			return
		case <-wake:
		case <-due:
			began := time.Now()
			if p.drifts.refresh(p.lookForDrift) {
				p.shared.Changed()
			}
			pause = max(interval, pausePerLook*time.Since(began))
		}
	}
}

func (p *Project) driftCandidates() (ids []string) {
	for id, status := range p.view().Resources {
		_, canDrift := runners.As[kind.Drifting](p.runners, status.Kind)
		if canDrift && status.Wanted && status.State == reconcile.Ready && status.Pending == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *Project) lookForDrift() map[string][]reconcile.FieldChange {
	found, state := map[string][]reconcile.FieldChange{}, p.State()
	r := p.dryResolver(state)
	for _, id := range p.driftCandidates() {
		if !state.IsWanted(id) {
			continue
		}
		if definition, err := r.Define(state.Spec.Resource(id)); err == nil {
			if drift := r.Drift(p.ctx, definition); len(drift) > 0 {
				found[id] = drift
			}
		}
	}
	return found
}

func describeDrift(drift []reconcile.FieldChange) string {
	var paths []string
	for _, change := range drift {
		paths = append(paths, change.Path)
	}
	return "differs from the file in " + strings.Join(paths, ", ") + "; see `paddock diff`"
}
