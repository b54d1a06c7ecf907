//go:build unix

package bench

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/testbed"
)

// BenchmarkContainers sets a cold `up` of five against five bare `podman run -d` side by side, on a network that is there.
func BenchmarkContainers(b *testing.B) {
	isInside, output := testbed.InOwnNetwork(b, "-test.run", "^$", "-test.bench", "^BenchmarkContainers$", "-test.benchtime", flag.Lookup("test.benchtime").Value.String())
	if !isInside {
		for b.Loop() {
		}
		b.ReportMetric(0, "ns/op")
		for _, metric := range regexp.MustCompile(`([\d.]+) (\w+-ms|ratio)`).FindAllStringSubmatch(output, -1) {
			value, _ := strconv.ParseFloat(metric[1], 64)
			b.ReportMetric(value, metric[2])
		}
		return
	}
	for _, entry := range append(testbed.Podman(b), "PADDOCK_START_SETTLE_MS=0") {
		name, value, _ := strings.Cut(entry, "=")
		b.Setenv(name, value)
	}
	const count = 5
	file := "containers:\n"
	for i := range count {
		file += fmt.Sprintf("  c%d: {image: %s, command: [sleep, '600'], stop: {signal: KILL}}\n", i, testbed.Image)
	}
	r := newRig(b, file)
	r.must(exec.Command("podman", "network", "create", "bare"))
	var paddock, bare []time.Duration
	for b.Loop() {
		paddock = append(paddock, timed(func() { r.paddock("up", "-d") }))
		r.paddock("down")
		bare = append(bare, timed(func() {
			var runs sync.WaitGroup
			for range count {
				runs.Go(func() {
					r.must(exec.Command("podman", "run", "-d", "--network", "bare", testbed.Image, "sleep", "600"))
				})
			}
			runs.Wait()
		}))
		r.must(exec.Command("podman", "rm", "--all", "--force", "--time", "0"))
	}
	reportRatio(b, paddock, bare)
}
