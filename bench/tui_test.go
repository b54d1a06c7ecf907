//go:build unix

package bench

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/paddock-run/paddock/probes"
)

// A terminal keeps what a program has drawn since it was last asked.
type terminal struct {
	*os.File
	mu    sync.Mutex
	drawn strings.Builder
}

func (t *terminal) read() {
	for buffer := make([]byte, 64<<10); ; {
		n, err := t.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.drawn.Write(buffer[:n])
		t.mu.Unlock()
	}
}

func (t *terminal) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.drawn.Reset()
	return t.drawn.String()
}

// press returns how long it takes until a key has drawn some text.
func (t *terminal) press(b *testing.B, key, shows string) time.Duration {
	t.take()
	began := time.Now()
	_, _ = t.WriteString(key)
	for drawn := ""; !strings.Contains(drawn, shows); drawn += t.take() {
		if time.Sleep(200 * time.Microsecond); time.Since(began) > time.Minute {
			b.Fatalf("%q never drew %q", key, shows)
		}
	}
	return time.Since(began)
}

// BenchmarkTUI presses keys at 200 by 50, beside 100 processes of which one prints 20,000 lines a second, and then with none printing.
func BenchmarkTUI(b *testing.B) {
	r := newRig(b, "processes:\n  quiet: {command: exec sleep 600, replicas: 99}\n  loud: {command: chatter 20000}\n")
	r.paddock("up", "-d")
	cmd := exec.Command("paddock", "tui")
	cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	r.check(err)
	screen := &terminal{File: master}
	go screen.read()
	screen.press(b, "", "ready")
	var keys []time.Duration
	var peak uint64
	for b.Loop() {
		for range 5 {
			time.Sleep(187 * time.Millisecond)
			keys = append(keys, screen.press(b, "?", "Ctrl-U"), screen.press(b, "?", "STATE"))
			peak = max(peak, probes.UsageOf(cmd.Process.Pid).Resident)
		}
	}
	r.paddock("stop", "loud")
	time.Sleep(2 * time.Second)
	screen.take()
	time.Sleep(4 * time.Second)
	idle := len(screen.take())
	_, _ = screen.WriteString("q")
	r.check(cmd.Wait())
	slices.Sort(keys)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(keys[len(keys)/2].Seconds()*1000, "key-ms")
	b.ReportMetric(keys[len(keys)-1].Seconds()*1000, "slowest-key-ms")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(idle), "idle-bytes")
}
