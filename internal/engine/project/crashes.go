package project

import (
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// loopGap is the longest time between two turns of one crash loop. It is twice the longest backoff.
const loopGap = time.Minute

// crashes remembers the last crash of each resource. It is shown what every
// pass observes, and so misses none: only a pass begins a restart.
type crashes struct {
	mu    sync.Mutex
	loops map[string]crashLoop
}

type crashLoop struct {
	first api.Crash
	// The latest run to crash began at startedAt, and was found so at seenAt.
	startedAt, seenAt time.Time
}

func (c *crashes) noteNow(have map[string]reconcile.Observed) { c.note(have, time.Now()) }

func (c *crashes) note(have map[string]reconcile.Observed, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, got := range have {
		if got.State != reconcile.Crashed {
			continue
		}
		loop, known := c.loops[id]
		if known && loop.startedAt.Equal(got.StartedAt) {
			continue
		}
		// Only an automatic restart is counted, so a run with none was asked for.
		if got.Restarts == 0 || now.Sub(loop.seenAt) > loopGap {
			loop.first = api.Crash{Time: now, Reason: got.Reason}
		}
		if c.loops == nil {
			c.loops = map[string]crashLoop{}
		}
		c.loops[id] = crashLoop{loop.first, got.StartedAt, now}
	}
}

func (c *crashes) last(id string) api.Crash {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.loops[id].first
}
