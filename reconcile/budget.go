package reconcile

import "time"

const (
	// Over time, each moment of work is followed by this many of rest.
	restPerWork = 8
	longestRest = 20 * time.Millisecond
	// burst is how much rest may be skipped after a quiet spell, so that the
	// few passes of one restart follow each other at once.
	burst = 30 * time.Millisecond
)

// A budget keeps passes to a small share of the time. In a storm of events
// that leaves the rest to the work that they have begun.
type budget struct{ paidUntil time.Time }

// spend takes account of work that began then and has just ended, and returns when the next may begin.
func (b *budget) spend(began, now time.Time) time.Time {
	if earliest := now.Add(-burst); b.paidUntil.Before(earliest) {
		b.paidUntil = earliest
	}
	took := now.Sub(began)
	b.paidUntil = b.paidUntil.Add(took + restPerWork*took)
	if latest := now.Add(longestRest); b.paidUntil.After(latest) {
		b.paidUntil = latest
	}
	return b.paidUntil
}

// restFor returns how far apart passes are while so many operations are under way. A pass
// would mostly see what the next sees too, and take the processor from those operations.
func restFor(operations int64) time.Duration {
	const (
		// A few, such as those of one restart, hold nothing up.
		few     = 4
		each    = time.Millisecond
		longest = 100 * time.Millisecond
	)
	return min(time.Duration(operations-few)*each, longest)
}
