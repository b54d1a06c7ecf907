package reconcile

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// A Driver is what the loop needs from whatever runs resources. Every method
// is safe to repeat, and the loop makes one call at a time for each id.
type Driver interface {
	// Desired returns what is wanted now.
	Desired() Desired
	// Observe returns every resource of which there is a trace. It must be quick.
	Observe() map[string]Observed
	// Start returns once the resource is launched, which may be before it is
	// ready. An error leaves it blocked, and it is tried again.
	Start(ctx context.Context, id string) error
	// Update brings a resource to its target without a restart.
	Update(ctx context.Context, id string) error
	// Stop returns once the resource is gone. When ctx ends, so does the grace.
	Stop(ctx context.Context, id string) error
	// Forget drops the trace of a resource and leaves the machine alone.
	Forget(id string) error
}

const (
	// retryFailedAfter is how soon a failed action is tried again. Its causes,
	// such as a stranger on a port, give no event when they end.
	retryFailedAfter = time.Second
	// A stop runs the user's stop.command, so it is repeated seldom.
	retryStopAfter = time.Minute

	// closeLimit is how long the end of a loop waits for its operations. A stop
	// that takes longer is finished by the next loop.
	closeLimit = 2 * time.Second
	// While anything is due there is a pass every heartbeat. One that is late by
	// suspendedAfter shows that the process was suspended.
	heartbeat      = 2 * time.Second
	suspendedAfter = 2 * time.Second
)

// A Loop keeps one project converged. Events only wake it: each pass observes
// afresh, plans, and begins whatever changes are free to begin.
type Loop struct {
	// Passed, if set before the first pass, is told of each. before is nil for the
	// first. It runs under the loop's lock, so it must be quick.
	Passed func(before, after *View)

	driver     Driver
	wake       chan struct{}
	operations sync.WaitGroup
	// underWay counts the operations that have yet to finish.
	underWay atomic.Int64

	mu       sync.Mutex
	running  map[string]*operation
	failures map[string]failure
	// forced holds the ids whose next stop gets no grace.
	forced map[string]bool
	view   *View
	// queue is from the latest pass, and nil unless the driver is a SpotDriver.
	queue  *queue
	closed bool
	// due is when the next pass was meant to be, and resumedAt when one last came far too late.
	due, resumedAt time.Time
}

type operation struct {
	action Action
	kind   string
	why    string
	cancel context.CancelFunc
	// finished is set by the operation, and acted on by the pass after it.
	finished bool
	err      error
}

type failure struct {
	reason  string
	retryAt time.Time
}

// NewLoop returns a loop that does nothing until Run.
func NewLoop(driver Driver) *Loop {
	return &Loop{
		driver:   driver,
		wake:     make(chan struct{}, 1),
		running:  map[string]*operation{},
		failures: map[string]failure{},
		forced:   map[string]bool{},
	}
}

// Wake asks for a pass. It never blocks.
func (l *Loop) Wake() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Run converges until ctx ends. It then cancels the starts and updates that are under
// way, waits a moment for them and for stops, and leaves resources as they are.
func (l *Loop) Run(ctx context.Context) {
	defer l.close()
	var passes, advances budget
	for ctx.Err() == nil {
		began := time.Now()
		next := l.lockedPass()
		passed := time.Now()
		restUntil := passes.spend(began, passed)

		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-due:
		}
		l.rest(ctx, &advances, func() time.Duration {
			return max(time.Until(restUntil), restFor(l.underWay.Load())-time.Since(passed))
		})
	}
}

// rest puts the next pass off while any of it is left. Meanwhile an event only begins what the last one held back.
func (l *Loop) rest(ctx context.Context, advances *budget, left func() time.Duration) {
	for ctx.Err() == nil && left() > 0 {
		began := time.Now()
		l.advance()
		time.Sleep(time.Until(advances.spend(began, time.Now())))
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-time.After(left()):
		}
	}
}

func (l *Loop) lockedPass() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pass()
}

func (l *Loop) advance() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queue != nil {
		l.queue.advance(l.begin)
	}
}

func (l *Loop) close() {
	l.mu.Lock()
	l.closed = true
	for _, op := range l.running {
		if op.action != Stop {
			op.cancel()
		}
	}
	l.mu.Unlock()

	ended := make(chan struct{})
	go func() {
		l.operations.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(closeLimit):
	}
}

// View returns the result of the latest pass, or nil before the first.
func (l *Loop) View() *View {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.view
}

// Converge makes a pass now, with no regard to earlier failures, and returns
// its result. A caller that has changed what is desired reads on from there.
func (l *Loop) Converge() *View {
	defer l.Wake()
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.failures)
	l.pass()
	return l.view
}

// Force takes the grace from the stops of these resources, begun or not.
func (l *Loop) Force(ids []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		l.forced[id] = true
		if op := l.running[id]; op != nil && op.action == Stop {
			op.cancel()
		}
	}
}

// pass returns when the next one is due, or zero if only an event calls for one.
func (l *Loop) pass() time.Time {
	now := time.Now()
	l.collectFinished(now)
	spot, canSpot := l.driver.(SpotDriver)
	var edition uint64
	if canSpot {
		edition = spot.Edition()
	}
	want, have := l.driver.Desired(), l.driver.Observe()
	s := newSchedule(want, have, l.running, l.failures, now)
	if !l.due.IsZero() && now.Sub(l.due) > suspendedAfter {
		l.resumedAt = now
	}
	s.resumedAt = l.resumedAt
	for id, op := range l.running {
		if _, wanted := s.targets[id]; !wanted && (op.action == Start || op.action == Update) {
			op.cancel()
		}
	}
	for id := range l.failures {
		if _, pending := s.changes[id]; !pending {
			delete(l.failures, id)
		}
	}
	maps.DeleteFunc(l.forced, func(id string, _ bool) bool { return !have[id].Live })
	for _, change := range s.plan {
		if action := s.next(change); action != "" && !l.closed {
			l.begin(change, action)
		}
	}
	if canSpot {
		l.queue = newQueue(s, spot, edition)
	}
	previous := l.view
	l.view = s.view()
	if l.Passed != nil {
		l.Passed(previous, l.view)
	}
	if previous != nil {
		close(previous.outdated)
	}
	l.due = s.due
	if soon := now.Add(heartbeat); l.due.After(soon) {
		l.due = soon
	}
	return l.due
}

// collectFinished runs before observing, so that no pass sees an operation
// as over together with an observation from before its end.
func (l *Loop) collectFinished(now time.Time) {
	for id, op := range l.running {
		if !op.finished {
			continue
		}
		delete(l.running, id)
		delete(l.failures, id)
		if op.err != nil && op.action == Stop {
			l.failures[id] = failure{op.err.Error(), now.Add(retryStopAfter)}
		} else if op.err != nil {
			l.failures[id] = failure{op.err.Error(), now.Add(retryFailedAfter)}
		}
	}
}

func (l *Loop) begin(change Change, action Action) {
	id := change.ID
	ctx, cancel := context.WithCancel(context.Background())
	op := &operation{action: action, kind: change.Kind, why: change.Reason, cancel: cancel}
	l.running[id] = op
	if action == Stop && l.forced[id] {
		cancel()
	}
	l.underWay.Add(1)
	l.operations.Go(func() {
		defer cancel()
		err := l.perform(ctx, id, action)
		if action != Stop && ctx.Err() != nil {
			err = nil
		}
		l.mu.Lock()
		op.finished, op.err = true, err
		l.mu.Unlock()
		l.underWay.Add(-1)
		l.Wake()
	})
}

func (l *Loop) perform(ctx context.Context, id string, action Action) error {
	switch action {
	case Start:
		return l.driver.Start(ctx, id)
	case Update:
		return l.driver.Update(ctx, id)
	case Stop:
		return l.driver.Stop(ctx, id)
	default:
		return l.driver.Forget(id)
	}
}
