//go:build unix

package project

import (
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/spec"
)

// watchSchedules is called with watches.updating held.
func (p *Project) watchSchedules(state desired.State) {
	hasSchedule := func(resource *spec.Resource) bool { return p.shared.Kinds.Traits(resource).Schedule != "" }
	if !state.IsThrowaway() && slices.ContainsFunc(state.Spec.Resources, hasSchedule) {
		p.watches.scheduling.Do(func() { go p.keepSchedules() })
	}
}

// keepSchedules returns when the project is closed.
func (p *Project) keepSchedules() {
	// Timers stand still while the machine sleeps, so the clock is read at least this often.
	const longestPause = 10 * time.Second
	for {
		view := p.view()
		p.runDue()
		var due <-chan time.Time
		pause := longestPause
		for _, w := range p.State().Wanted {
			if w.Timetable.Schedule == "" {
				continue
			}
			// One that is overdue waits for a pass.
			if left := time.Until(w.Timetable.Due); left > 0 {
				pause = min(pause, left)
			}
			due = time.After(pause)
		}
		select {
		case <-p.ctx.Done():
			return
		case <-view.Outdated():
		case <-due:
		}
	}
}

// scheduleClock returns the time in the zone of whoever last applied the file.
func scheduleClock(state desired.State) time.Time {
	now := time.Now().Round(0)
	if zone, err := time.LoadLocation(state.Basics["TZ"]); err == nil && state.Basics["TZ"] != "" {
		return now.In(zone)
	}
	return now
}

func (p *Project) runDue() {
	change := p.store.Begin()
	defer change.End()
	if change.Next.RunDue(scheduleClock(change.Next), p.view().Resources) {
		if err := change.Adjust(); err != nil {
			p.warnings.AddOnce(err)
		}
		p.loop.Wake()
	}
}
