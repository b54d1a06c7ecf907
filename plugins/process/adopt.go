//go:build unix

package process

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/keeper"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/unit"
)

// lookLimit bounds the probes of a status that has no supervisor to ask.
const lookLimit = time.Second

func (r *runner) adoptAll() error {
	records, err := r.readRecords()
	if err != nil || len(records) == 0 {
		return err
	}
	// All are found before any is adopted, which uses up descriptors.
	var found map[*instance]bool
	var table *probes.Table
	unreliable := probes.Reliably(func() {
		if table, err = probes.Snapshot(); err == nil {
			found, err = r.findAll(records, table)
		}
	})
	if err := cmp.Or(err, unreliable); err != nil {
		return err
	}
	var looks sync.WaitGroup
	for in, matters := range found {
		switch {
		case !matters:
			if !r.host.ReadOnly {
				_ = in.retire()
			}
			continue
		case r.host.ReadOnly:
			looks.Go(func() {
				in.lookOnce()
				in.noteMissedChange(in.record.Get())
			})
		default:
			in.endLeftoverProbes(table)
			in.adopt()
		}
		r.Put(in.id, in)
	}
	looks.Wait()
	return nil
}

// findAll returns an instance for each record, and whether that record still means anything.
func (r *runner) findAll(records map[string]record, table *probes.Table) (found map[*instance]bool, err error) {
	found = map[*instance]bool{}
	secondLook := sync.OnceValues(probes.Snapshot)
	for _, rec := range records {
		in := r.newInstance(rec)
		if found[in], err = in.find(table, secondLook); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// readRecords returns the stored records, and one for each unit that has FIFOs or a terminal but none.
func (r *runner) readRecords() (map[string]record, error) {
	records := map[string]record{}
	err := kind.Adopt(r.host, r.dir, func(id string, rec record) error {
		if rec.ID != id {
			return fmt.Errorf("%s is %w (it is not this resource's record)", kind.RecordPath(r.dir, id), state.ErrCorrupt)
		}
		records[id] = rec
		return nil
	})
	if err != nil {
		return nil, err
	}
	onTerminals := keeper.List(r.host.Settings.DataDir, r.dir)
	for _, handle := range append(unit.Handles(r.dir), onTerminals...) {
		id := kind.IDOfFile(handle.Name)
		if _, recorded := records[id]; !recorded {
			// With no fields it differs from any definition, so the next `up` restarts it.
			records[id] = record{
				ID: id, Boot: probes.BootID(), Handle: handle, Life: kind.Life{StartedAt: time.Now()},
				Launch: launch{Args: []string{"unknown"}, TTY: slices.ContainsFunc(onTerminals, func(h unit.Handle) bool { return h.Marker == handle.Marker }), Policy: policy{StopSignal: "SIGTERM", StopGrace: 5 * time.Second}},
			}
		}
	}
	return records, nil
}

// find looks for the unit, and reports whether the record still means anything.
func (in *instance) find(table *probes.Table, secondLook func() (*probes.Table, error)) (matters bool, err error) {
	rec := in.record.Get()
	if len(rec.Launch.Args) == 0 {
		return rec.Boot == probes.BootID(), nil
	}
	in.unit = unit.Find(in.dir, rec.Handle, rec.Launch.scope(), table)
	if rec.Boot != probes.BootID() {
		return rec.durable(), nil
	}
	members := in.unit.Members(table)
	if len(members) == 0 && rec.Ending == nil {
		// A look takes more than an instant, so it can miss both a command that exits and the daemon that it has just forked.
		if table, err = secondLook(); err != nil {
			return false, err
		}
		in.unit = unit.Find(in.dir, rec.Handle, rec.Launch.scope(), table)
		members = in.unit.Members(table)
	}
	spawned := rec.Handle.Leader.PID != 0
	rec.Handle = in.unit.Handle()
	if len(members) > 0 {
		rec.Now.PID = members[0].PID
	}
	if !in.recoverTerminal(rec) && rec.Ending == nil {
		// Its terminal has closed, so whatever is left is deaf and mute.
		rec.Stopping = true
	}
	in.record.Set(func(stored *record) { *stored = rec })
	// An intent that came to nothing leaves no trace.
	return spawned || rec.Handle.Leader.PID != 0 || rec.Ending != nil || rec.Now.PID != 0 || len(in.unit.Detached(table)) > 0, nil
}

func (in *instance) adopt() {
	rec := in.record.Get()
	isGone := in.unit != nil && rec.Now.PID == 0
	isReady := !rec.ReadyAt.IsZero() && !isGone
	if isReady {
		in.record.Set(func(rec *record) { rec.Now.Health = reconcile.Ready })
	}
	if pattern := rec.Launch.Policy.Probe.Log; pattern != "" && rec.Ending == nil {
		in.logProbe.expect(pattern)
		in.searchLog(rec)
		if rec.Launch.TTY && rec.ReadyAt.IsZero() && !isGone && in.logProbe.pending() {
			// Reading a terminal takes the output, so the line may have died with the last supervisor, and would be awaited for ever.
			rec.Stopping = true
			in.record.Set(func(stored *record) { stored.Stopping = true })
		}
	}
	if in.unit != nil {
		in.unit.Adopt(in.output())
		in.keepTerminal()
	}
	in.resumeWatching()
	switch {
	case rec.Stopping:
	case rec.Ending != nil:
		if !rec.Ending.Cleared && (!rec.Ending.succeeded() || !rec.Ending.RetryAt.IsZero() || rec.Launch.Client) {
			in.life.start(func(ctx context.Context) { in.clear(ctx); in.saveOrWarn() })
		}
	case isGone && rec.Launch.Policy.Probe.isNone():
		// With no probe it would pass for ready in the moment before its end is seen.
		in.life.start(in.awaitAndEnd)
	default:
		if isReady && rec.Launch.Policy.Probe.Log != "" {
			in.logProbe.assumeMatched()
		}
		in.supervise(func(ctx context.Context) { in.saveOrWarn(); in.awaitAndEnd(ctx) })
	}
}

// lookOnce judges the instance without a supervisor. It runs no command.
func (in *instance) lookOnce() {
	rec := in.record.Get()
	l := rec.Launch
	switch p := l.Policy.Probe; {
	case rec.Ending != nil || rec.Stopping:
	case in.unit != nil && rec.Now.PID == 0 && (!l.Job || !rec.CommandSucceeded):
		rec.Ending = &ending{Reason: "ended while no supervisor ran", Cleared: !l.livesElsewhere()}
	case l.Job:
	case p.Log != "" || len(p.Exec) > 0:
		if !rec.ReadyAt.IsZero() {
			rec.Now.Health = reconcile.Ready
		}
	default:
		ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
		defer cancel()
		if err := in.check(ctx, l, true); err == nil {
			rec.Now.Health = reconcile.Ready
		} else if rec.ReadyAt.IsZero() {
			rec.Now.Reason = redact.Values(err.Error(), l.Masks.Strings())
		} else {
			rec.Now.Health, rec.Now.Reason = reconcile.Unhealthy, redact.Values(err.Error(), l.Masks.Strings())
		}
	}
	in.record.Set(func(stored *record) { *stored = rec })
}
