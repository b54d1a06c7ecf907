package render

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/paddock-run/paddock/internal/base/display"
)

// A Meter counts the bytes that are written to it, and shows the count on one line of a terminal.
type Meter struct {
	out   *os.File
	label string
	total int64

	mu    sync.Mutex
	shows bool
	bytes int64
	drawn time.Time
}

// NewMeter takes a total of zero for one that is not known.
func NewMeter(out *os.File, label string, total int64) *Meter {
	return &Meter{out: out, label: display.Inert(label), total: total, shows: term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (m *Meter) Write(data []byte) (int, error) {
	const drawEvery = 100 * time.Millisecond
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bytes += int64(len(data))
	if m.shows && time.Since(m.drawn) > drawEvery {
		m.drawn = time.Now()
		count := humanize.IBytes(uint64(m.bytes))
		if m.total > 0 {
			count += fmt.Sprintf(" of %s (%d%%)", humanize.IBytes(uint64(m.total)), m.bytes*100/m.total)
		}
		fmt.Fprintf(m.out, "\r%s: %s\x1b[K", m.label, count)
	}
	return len(data), nil
}

// Bytes returns the count.
func (m *Meter) Bytes() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bytes
}

// Close clears the line.
func (m *Meter) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shows && !m.drawn.IsZero() {
		fmt.Fprint(m.out, "\r\x1b[K")
	}
	m.shows = false
}
