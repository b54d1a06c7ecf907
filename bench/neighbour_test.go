package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkBusyNeighbour sets a restart beside a busy project against one on a quiet supervisor.
func BenchmarkBusyNeighbour(b *testing.B) {
	b.Setenv("PADDOCK_START_SETTLE_MS", "0")
	r := newRig(b, "processes: {api: {command: exec server, port: auto}}")
	busy := filepath.Join(b.TempDir(), "paddock.yaml")
	r.check(os.WriteFile(busy, []byte(`processes:
  idle: {command: exec sleep 600, replicas: 200}
  chatty: {command: exec chatter 10000, replicas: 2}
  looping: {command: sleep 0.1, replicas: 20, restart: always}
`), 0o600))
	b.Cleanup(func() { r.paddock("down", "-f", busy) })
	r.paddock("up", "-d")
	restarts := func() (times []time.Duration) {
		for range 5 {
			times = append(times, timed(func() { r.paddock("restart", "api") }))
		}
		return times
	}
	var beside, alone []time.Duration
	for b.Loop() {
		alone = append(alone, restarts()...)
		r.paddock("up", "-d", "-f", busy)
		beside = append(beside, restarts()...)
		r.paddock("down", "-f", busy)
	}
	reportRatio(b, beside, alone)
}
