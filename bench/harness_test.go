package bench

import (
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A rig is a built paddock with a data directory and a project of its own.
type rig struct {
	b   *testing.B
	dir string
}

// programsDir holds what the benchmarks run. They share it, since linking paddock takes seconds.
var programsDir string

var buildPrograms = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", programsDir, "../cmd/paddock", "./server", "./chatter").CombinedOutput()
})

func TestMain(m *testing.M) {
	var err error
	if programsDir, err = os.MkdirTemp("", "bench-"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(programsDir) }()
	m.Run()
}

func newRig(b *testing.B, file string) rig {
	if output, err := buildPrograms(); err != nil {
		b.Fatalf("cannot build paddock: %v\n%s", err, output)
	}
	r := rig{b: b}
	b.Setenv("PADDOCK_PORT", "0")
	b.Setenv("PATH", programsDir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	r = r.inNewFolders(b)
	r.write("paddock.yaml", file)
	b.Cleanup(func() { r.paddock("down") })
	return r
}

// inNewFolders returns the same paddock with an empty project and data directory.
func (r rig) inNewFolders(b *testing.B) rig {
	r.b, r.dir = b, b.TempDir()
	b.Setenv("PADDOCK_DATA_DIR", openTempDir(b))
	b.Setenv("PADDOCK_FILE", filepath.Join(r.dir, "paddock.yaml"))
	return r
}

func (r rig) write(name, text string) {
	path := filepath.Join(r.dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.check(os.WriteFile(path, []byte(text), 0o600))
}

func (r rig) git(args ...string) {
	r.must(exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"}, args...)...))
}

// peakMiB returns the most memory that a process has held so far.
func (r rig) peakMiB(pid int) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		r.b.Skip("only Linux tells the peak of a process that runs")
	}
	var kib float64
	_, line, _ := strings.Cut(string(text), "VmHWM:")
	_, _ = fmt.Sscan(line, &kib)
	return kib / 1024
}

// openTempDir is directly in the temporary folder, where another account can reach it.
func openTempDir(b *testing.B) string {
	dir, err := os.MkdirTemp("", "paddock-bench-")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (r rig) check(err error) {
	r.b.Helper()
	if err != nil {
		r.b.Fatal(err)
	}
}

func (r rig) must(cmd *exec.Cmd) {
	if output, err := cmd.CombinedOutput(); err != nil {
		r.b.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
}

func (r rig) paddock(args ...string) { r.must(exec.Command("paddock", args...)) }

func (r rig) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// reportRatio reports the medians of two ways to do one job, and their ratio.
func reportRatio(b *testing.B, paddock, bare []time.Duration) {
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return float64(times[len(times)/2]) / float64(time.Millisecond)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(paddock), "paddock-ms")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(paddock)/median(bare), "ratio")
}
