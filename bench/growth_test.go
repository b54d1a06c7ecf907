package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkGrowth sets the time of a work at ten times the size against that at one.
func BenchmarkGrowth(b *testing.B) {
	size := 100
	if testing.Short() {
		size = 2
	}
	for _, work := range []struct {
		name, head, entry string
		before, timed     []string
	}{
		{"CachedSteps", "check:\n", "  - {name: s%[2]d, run: 'true %[1]d', inputs: [in]}\n", []string{"check"}, []string{"check"}},
		{"FanOut", "processes:\n  p0: {command: exec sleep 600}\n", "  p%[2]d: {command: 'exec sleep 6%[1]d00', needs: [p0]}\n", []string{"down"}, []string{"up", "-d"}},
		{"Chain", "processes:\n  p0: {command: exec sleep 600}\n", "  p%[2]d: {command: exec sleep 600, needs: [p%[1]d]}\n", []string{"down"}, []string{"up", "-d"}},
	} {
		b.Run(work.name, func(b *testing.B) {
			b.Setenv("PADDOCK_START_SETTLE_MS", "0")
			r := newRig(b, "")
			r.check(os.WriteFile(filepath.Join(r.dir, "in"), nil, 0o600))
			at := func(count int) time.Duration {
				var file strings.Builder
				for i := range count {
					fmt.Fprintf(&file, work.entry, i, i+1)
				}
				r.check(os.WriteFile(os.Getenv("PADDOCK_FILE"), []byte(work.head+file.String()), 0o600))
				r.paddock(work.before...)
				return timed(func() { r.paddock(work.timed...) })
			}
			var small, large []time.Duration
			for b.Loop() {
				small, large = append(small, at(size)), append(large, at(10*size))
			}
			reportRatio(b, large, small)
		})
	}
}
