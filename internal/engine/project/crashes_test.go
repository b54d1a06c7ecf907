package project

import (
	"testing"
	"time"

	"github.com/paddock-run/paddock/reconcile"
)

func TestACrashLoopIsOneCrash(t *testing.T) {
	var c crashes
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	for _, step := range []struct {
		what                string
		started, seen, want int64
		restarts            int
	}{
		{"the first", 0, 10, 10, 0},
		{"the next turn", 10, 11, 10, 1},
		{"a turn after the longest backoff", 41, 42, 10, 2},
		{"the same run, seen much later", 41, 500, 10, 2},
		{"after a start by hand", 501, 502, 502, 0},
		{"after running well for a while", 502, 600, 600, 1},
	} {
		c.note(map[string]reconcile.Observed{"api": {State: reconcile.Crashed, StartedAt: at(step.started), Restarts: step.restarts}}, at(step.seen))
		if got := c.last("api").Time.Unix(); got != step.want {
			t.Errorf("%s: the crash is that of second %d, want %d", step.what, got, step.want)
		}
	}
}
