//go:build unix

package process

import (
	"cmp"
	"context"
	"errors"
	"math"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// A first request may wait on a compiler, so one attempt is given long.
	attemptLimit = 30 * time.Second
	// Once ready, probes slow to this, since each may put a line in the server's log.
	slowestPace = 10 * time.Second
	// After overdueAfter with no answer, the reason is unanswered.
	overdueAfter = 2 * time.Second
	unanswered   = "its probe is unanswered"
	// An apply gives an unhealthy process recoveryLimit, since it may be reloading a file that was just saved.
	recoveryLimit = 5 * time.Second
	confirmPace   = 200 * time.Millisecond
)

func (in *instance) startProbing() {
	rec := in.record.Get()
	if rec.Launch.Policy.Probe.isNone() {
		in.probing.halt()
		in.setHealth(reconcile.Ready, "")
		return
	}
	in.probing.start(in.keepProbing)
}

// reprobe judges a running process by a probe that has just changed.
func (in *instance) reprobe() {
	rec := in.record.Get()
	if rec.Ending != nil || rec.Stopping {
		return
	}
	if pattern := rec.Launch.Policy.Probe.Log; in.logProbe.expect(pattern) {
		in.searchLog(rec)
	}
	if !rec.Launch.Job {
		in.setHealth(reconcile.Starting, "")
		in.startProbing()
	}
}

// searchLog gives the log probe what was printed before it was set.
func (in *instance) searchLog(rec record) {
	query := logs.Query{Project: in.host.Project, IDs: []string{in.id}, FromSeq: rec.FirstSeq, Match: rec.Launch.Policy.Probe.Log, Tail: 1}
	_ = in.host.Logs.Read(context.Background(), query, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if !entry.Dropped {
				in.logProbe.scan([]byte(entry.Message + "\n"))
			}
		}
		return nil
	})
}

// Confirm implements kind.Confirming.
func (r *runner) Confirm(id string) {
	in := r.Get(id)
	if in == nil {
		return
	}
	rec := in.record.Get()
	if rec.Launch.Job || rec.Launch.Policy.Probe.isNone() || rec.Now.Health == reconcile.Starting {
		return
	}
	in.record.Set(func(rec *record) { rec.Now.AskedAt = time.Now() })
	if rec.Now.Health == reconcile.Unhealthy || rec.Now.Reason == unanswered {
		in.host.Notify(id, "waiting for a fresh answer: "+rec.Now.Reason)
	}
	select {
	case in.probeNow <- struct{}{}:
	default:
	}
}

func (in *instance) keepProbing(ctx context.Context) {
	// since is when the probe began to pass, or to fail.
	since, passed, misses := time.Now(), in.Observe().State != reconcile.Starting, 0
	var hint portHint
	for {
		if passed {
			in.awaitDetach(ctx)
		}
		l := in.record.Get().Launch
		err := in.attempt(ctx, l, !passed || misses > 0)
		if ctx.Err() != nil {
			return
		}
		switch {
		case err == nil:
			if !passed || misses > 1 {
				since = time.Now()
			}
			passed, misses, hint = true, 0, portHint{}
			in.setHealth(reconcile.Ready, "")
		case !passed:
			in.setHealth(reconcile.Starting, in.explain(err, l, &hint, since))
		default:
			misses++
			// One miss may be a server that is reloading. A stranger or a long silence is not.
			_, isStranger := errors.AsType[strangerError](err)
			if _, timedOut := errors.AsType[timeoutError](err); isStranger || timedOut {
				misses = max(misses, 2)
			}
			if misses > 1 {
				if in.record.Get().Now.Health != reconcile.Unhealthy {
					since = time.Now()
				}
				in.setHealth(reconcile.Unhealthy, in.explain(err, l, &hint, since))
			}
		}
		pace := probes.Pace(time.Since(since))
		switch {
		case in.stillConfirming(misses):
			pace = confirmPace
		case err == nil && l.Policy.Probe.Log != "":
			// The line was printed for good, so only an apply calls for another look.
			pace = math.MaxInt64
		case l.Policy.Interval > 0:
			pace = l.Policy.Interval
		case misses > 0:
			pace = 500 * time.Millisecond
		case passed:
			pace = min(max(time.Since(since)/2, time.Second), slowestPace)
		case mayBeAboutToListen(err, since) && pauseBriefly(since):
			continue
		}
		in.pause(ctx, pace)
	}
}

// stillConfirming reports whether an apply waits for another probe, and ends its wait if not.
func (in *instance) stillConfirming(misses int) bool {
	asked := in.record.Get().Now.AskedAt
	if asked.IsZero() {
		return false
	}
	if misses == 1 || misses > 1 && time.Since(asked) < recoveryLimit {
		return true
	}
	in.record.Change(func(rec *record) {
		if rec.Now.AskedAt.Equal(asked) {
			rec.Now.AskedAt = time.Time{}
		}
	})
	return false
}

// attempt is check, and says so while the answer is overdue. That alone is no
// failure: the page may be slow, or stopped at a breakpoint.
func (in *instance) attempt(ctx context.Context, l launch, connect bool) error {
	if l.Policy.Probe.Log != "" || l.Policy.Probe.Port != 0 && !connect {
		// Nothing is asked of the process, so nothing can be overdue.
		return in.check(ctx, l, connect)
	}
	noted := make(chan struct{})
	overdue := time.AfterFunc(overdueAfter, func() {
		defer close(noted)
		in.record.Change(func(rec *record) {
			if rec.Now.Health != reconcile.Unhealthy {
				rec.Now.Reason = unanswered
			}
		})
		if now := in.record.Get().Now; !now.AskedAt.IsZero() && now.Reason == unanswered {
			in.host.Notify(in.id, "waiting for a fresh answer: "+unanswered)
		}
	})
	err := in.check(ctx, l, connect)
	if !overdue.Stop() {
		<-noted
		in.record.Change(func(rec *record) {
			if rec.Now.Reason == unanswered {
				rec.Now.Reason = ""
			}
		})
	}
	return err
}

// awaitJobReady probes once the job's command has succeeded.
func (in *instance) awaitJobReady(ctx context.Context) error {
	in.unit.Drain()
	in.record.Change(func(rec *record) { rec.Now.PID = 0 })
	for began := time.Now(); ctx.Err() == nil; {
		l := in.record.Get().Launch
		err := in.check(ctx, l, true)
		if err == nil {
			in.record.Change(func(rec *record) { rec.ReadyAt = time.Now() })
			return nil
		}
		in.setHealth(reconcile.Starting, err.Error())
		in.pause(ctx, max(l.Policy.Interval, probes.Pace(time.Since(began))))
	}
	return ctx.Err()
}

// check probes once, and makes sure that the answer came from this unit. Unless
// it is to connect, the socket table may answer for a port, which the server does not log.
func (in *instance) check(ctx context.Context, l launch, connect bool) error {
	if port := l.Policy.Probe.Port; port != 0 && !connect {
		if listeners, _ := probes.Listeners(port); len(listeners) > 0 {
			return in.checkPortsAreOurs(l, map[int][]probes.Listener{port: listeners})
		}
	}
	ctx, cancel := probes.WithAwakeTimeout(ctx, attemptLimit)
	defer cancel()
	err := in.ask(ctx, l)
	if err != nil && ctx.Err() != nil {
		err = timeoutError{err}
	}
	if errors.Is(err, syscall.ECONNREFUSED) || err != nil && l.Policy.Probe.Log != "" {
		return err
	}
	// A stranger is the better explanation of a wrong answer too.
	return cmp.Or(in.checkPortsAreOurs(l, nil), err)
}

// A timeoutError is that of an attempt that used all its time.
type timeoutError struct{ error }
