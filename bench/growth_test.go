package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

// A growingWork is done at its size, and at ten times that.
type growingWork struct {
	name string
	size int
	// prepare returns the commands to time.
	prepare func(r rig, count int) [][]string
}

var (
	justUp   = [][]string{{"up", "-d"}}
	justDown = [][]string{{"down"}}
)

const (
	firstProcess = "processes:\n  p0: {command: exec sleep 600}\n"
	chainLink    = "  p%[2]d: {command: exec sleep 600, needs: [p%[1]d]}\n"
)

var growingWorks = []growingWork{
	{"Processes", 100, func(r rig, count int) [][]string {
		r.declare("processes:\n", "  p%[1]d: {command: exec sleep 6%[2]d00}\n", count)
		return justUp
	}},
	{"ChainUp", 100, func(r rig, count int) [][]string {
		r.declare(firstProcess, chainLink, count)
		return justUp
	}},
	{"ChainDown", 100, func(r rig, count int) [][]string {
		r.declare(firstProcess, chainLink, count)
		r.paddock("up", "-d")
		return justDown
	}},
	{"FanOut", 100, func(r rig, count int) [][]string {
		r.declare(firstProcess, "  p%[2]d: {command: exec sleep 6%[1]d00, needs: [p0]}\n", count)
		return justUp
	}},
	{"CachedSteps", 100, func(r rig, count int) [][]string {
		r.write("in", "")
		r.declare("check:\n", "  - {name: s%[2]d, run: 'true %[1]d', inputs: [in]}\n", count)
		r.paddock("check")
		return [][]string{{"check"}}
	}},
	{"IncludedFiles", 100, func(r rig, count int) [][]string {
		for i := range count {
			r.write(fmt.Sprintf("parts/%d.yaml", i), fmt.Sprintf("processes: {p%d: {command: exec sleep 600}}\n", i))
		}
		r.declare("include:\n", "  - parts/%[1]d.yaml # of %[2]d\n", count)
		return justUp
	}},
	{"WatchedFolders", 1000, func(r rig, count int) [][]string {
		for i := range count {
			r.write(fmt.Sprintf("src%d/%d/%d/main.go", count, i/50, i), "")
		}
		r.write("paddock.yaml", fmt.Sprintf("processes: {app: {command: exec sleep 600, watch: ['src%d/**/*.go']}}\n", count))
		return justUp
	}},
	{"Checkouts", 5, func(r rig, count int) (commands [][]string) {
		r.write("paddock.yaml", "worktrees: {}\nprocesses: {web: {command: exec server, port: auto, hostname: true, data: true}}\n")
		r.git("init", "-q")
		r.git("add", "-A")
		r.git("commit", "-qm", "Commit", "--allow-empty")
		for range count {
			linked := filepath.Join(r.b.TempDir(), "feature")
			r.git("worktree", "add", "-q", "--detach", linked)
			commands = append(commands, []string{"up", "-d", "-f", filepath.Join(linked, "paddock.yaml")})
		}
		return commands
	}},
	{"Hostnames", 20, func(r rig, count int) [][]string {
		r.declare("processes:\n", "  p%[1]d: {command: exec server, port: auto, hostname: site%[2]d}\n", count)
		return justUp
	}},
	{"StoredLines", 100_000, func(r rig, count int) [][]string {
		r.write("paddock.yaml", fmt.Sprintf("processes: {job%d: {command: 'seq -f \"request %%f served\" %[1]d', once: true}}\n", count))
		r.paddock("up", "-d")
		return [][]string{{"logs", fmt.Sprint("job", count)}}
	}},
}

// BenchmarkGrowth sets the time and the memory of a work at ten times the size against those at one.
func BenchmarkGrowth(b *testing.B) {
	b.Setenv("PADDOCK_START_SETTLE_MS", "0")
	b.Setenv("PADDOCK_PROXY_PORT", "0")
	b.Setenv("PADDOCK_LOG_FILE_MAX_BYTES", "1073741824")
	built := newRig(b, "processes: {}")
	for _, work := range growingWorks {
		b.Run(work.name, func(b *testing.B) {
			if testing.Short() {
				work.size = 1
			}
			var times [2][]time.Duration
			var peaks [2][]float64
			for b.Loop() {
				for i, count := range []int{work.size, 10 * work.size} {
					took, peak := built.inNewFolders(b).grow(work, count)
					times[i], peaks[i] = append(times[i], took), append(peaks[i], peak)
				}
			}
			reportRatio(b, times[1], times[0])
			b.ReportMetric(slices.Max(peaks[1])/slices.Max(peaks[0]), "memory-ratio")
		})
	}
}

// grow returns how long the work's commands took, and the peak memory of the largest of them and the supervisor.
func (r rig) grow(work growingWork, count int) (took time.Duration, peakMiB float64) {
	defer r.paddock("down", "--all")
	commands := work.prepare(r, count)
	peakMiB = r.supervisorPeak()
	for _, args := range commands {
		cmd := exec.Command("paddock", args...)
		took += timed(func() { r.check(cmd.Run()) })
		peakMiB = max(peakMiB, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	}
	return took, max(peakMiB, r.supervisorPeak())
}

// supervisorPeak is 0 if none runs.
func (r rig) supervisorPeak() float64 {
	var all struct{ Projects []api.Status }
	output, err := exec.Command("paddock", "status", "--all", "--json").Output()
	r.check(err)
	r.check(json.Unmarshal(output, &all))
	if len(all.Projects) == 0 || all.Projects[0].Supervisor == nil {
		return 0
	}
	return r.peakMiB(all.Projects[0].Supervisor.PID)
}

// declare writes a file of so many entries. Each is formatted with its index and the next.
func (r rig) declare(head, entry string, count int) {
	var entries strings.Builder
	for i := range count {
		fmt.Fprintf(&entries, entry, i, i+1)
	}
	r.write("paddock.yaml", head+entries.String())
}
