//go:build unix

package render

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
	"golang.org/x/term"
)

const frameTime = 80 * time.Millisecond

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// patience is how long a state may last before plain output says what it waits for.
var patience = map[reconcile.State]time.Duration{reconcile.Stopping: 200 * time.Millisecond, reconcile.Starting: 5 * time.Second}

// Progress shows resources on their way: as a live board on a terminal, and as
// a line for each change elsewhere. It is safe to share.
type Progress struct {
	out   *os.File
	style Style
	stop  chan struct{}

	mu    sync.Mutex
	rows  map[string]*row
	quiet map[string]bool
	// order is that in which the resources were first seen.
	order []*row
	// live is true while the board is shown, and drawn is its height.
	live  bool
	drawn int
}

type row struct {
	api.Resource
	since time.Time
	told  told
}

// NewProgress shows progress on out until Close.
func NewProgress(out *os.File) *Progress {
	p := &Progress{out: out, style: StyleFor(out), stop: make(chan struct{}), rows: map[string]*row{}, quiet: map[string]bool{}}
	p.live = p.style.enabled
	go func() {
		ticker := time.NewTicker(frameTime)
		defer ticker.Stop()
		for {
			select {
			case <-p.stop:
				return
			case <-ticker.C:
				p.tick()
			}
		}
	}()
	return p
}

// HasBoard reports whether progress goes to a terminal.
func (p *Progress) HasBoard() bool { return p.style.enabled }

// Quiet names resources that nothing is done to, whose first state is no news.
func (p *Progress) Quiet(ids []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		p.quiet[id] = true
	}
}

// Event takes in news.
func (p *Progress) Event(event api.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var text strings.Builder
	for _, notice := range event.Notices {
		text.WriteString(p.notice(notice))
	}
	// Within one event, what has ended came before what that let begin.
	var begun strings.Builder
	var news []*row
	for _, resource := range event.Resources {
		r := p.rows[resource.ID]
		if r == nil {
			r = &row{}
			p.rows[resource.ID], p.order = r, append(p.order, r)
			// One that is up from the first is waiting its turn to stop, or is in the summary.
			p.quiet[resource.ID] = p.quiet[resource.ID] || resource.State == reconcile.Ready || resource.State == reconcile.Unhealthy
		}
		changed := r.State != resource.State || resource.State == reconcile.Ready && r.Restarts != resource.Restarts
		r.Resource = resource
		if !changed {
			continue
		}
		r.since = time.Now()
		if r.told.crash == "" {
			r.told = told{}
		}
		if p.quiet[r.ID] {
			delete(p.quiet, r.ID)
			if r.State == reconcile.Unhealthy {
				r.told.reasons = []string{api.Value(r.Reason)}
			}
		} else if !p.live {
			news = append(news, r)
		}
	}
	for _, r := range news {
		if patience[r.State] == 0 && r.State != reconcile.Waiting {
			text.WriteString(p.changeLine(r))
		} else {
			begun.WriteString(p.changeLine(r))
		}
	}
	if text.WriteString(begun.String()); text.Len() > 0 {
		p.print(p.out, text.String())
	}
}

func (p *Progress) notice(notice api.Notice) string {
	text := notice.Text
	if notice.ID != "" {
		text = p.style.paint(bold, notice.ID+":") + " " + text
	}
	return text + "\n" + p.style.Plan(notice.Changes)
}

func (p *Progress) line(r *row, withDetail bool) string {
	line := p.style.paint(bold, r.ID+":") + " " + p.style.paint(lookOf(r.State), string(r.State))
	switch detail := p.style.detail(r.Resource); {
	case !withDetail || detail == "":
	case r.State == reconcile.Waiting:
		line += strings.TrimPrefix(detail, string(r.State))
	case r.State == reconcile.Ready && r.Reason == nil:
		line += "  " + detail
	default:
		line += " (" + detail + ")"
	}
	return line + "\n"
}

// Print writes text above the board.
func (p *Progress) Print(w io.Writer, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(w, text)
}

func (p *Progress) print(w io.Writer, text string) {
	shown := p.drawn > 0
	p.replaceBoard(nil)
	_, _ = io.WriteString(w, text)
	if shown {
		p.replaceBoard(p.board())
	}
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		p.replaceBoard(p.board())
		return
	}
	for _, r := range p.order {
		if line := p.laterLine(r); line != "" {
			p.print(p.out, line)
		}
	}
}

func (p *Progress) board() []string {
	columns, height, err := term.GetSize(int(p.out.Fd()))
	if err != nil || columns == 0 {
		columns, height = 80, 24
	}
	shown := p.order
	// Lines that scroll off the screen cannot be redrawn, so those at rest give way.
	if room := max(height-2, 1); len(shown) > room {
		shown = slices.DeleteFunc(slices.Clone(shown), func(r *row) bool {
			return r.State == reconcile.Ready || r.State == reconcile.Done || r.State == reconcile.Stopped
		})
		shown = shown[:min(len(shown), room)]
	}
	frame := string(spinner[int(time.Now().UnixMilli()/frameTime.Milliseconds())%len(spinner)])
	var rows [][]string
	for _, r := range shown {
		detail := p.style.detail(r.Resource)
		if patience[r.State] > 0 {
			detail = p.style.paint(faint, strings.TrimSpace(display.Duration(time.Since(r.since))+"  "+detail))
		}
		rows = append(rows, []string{p.style.mark(r.State, frame), r.ID, p.style.paint(lookOf(r.State), fmt.Sprintf("%-8s", r.State)), detail})
	}
	var text strings.Builder
	display.Table(&text, rows)
	if hidden := len(p.order) - len(shown); hidden > 0 {
		text.WriteString(p.style.paint(faint, fmt.Sprintf("   and %d more", hidden)))
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, ansi.Truncate(strings.TrimSuffix(line, "\n"), columns-1, "…"))
	}
	return lines
}

func (p *Progress) replaceBoard(lines []string) {
	var text strings.Builder
	if p.drawn > 0 {
		text.WriteString("\r" + ansi.CursorUp(p.drawn) + ansi.EraseScreenBelow)
	}
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	p.drawn = len(lines)
	if text.Len() > 0 {
		_, _ = p.out.WriteString(text.String())
	}
}

// Rest takes the board away. Later changes get a line each.
func (p *Progress) Rest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replaceBoard(nil)
	p.live = false
	for _, r := range p.order {
		// The outcome of the wait, which comes next, says these.
		if r.Reason != nil {
			r.told.reasons = append(r.told.reasons, *r.Reason)
		}
	}
}

// Resume brings back an empty board, on a terminal.
func (p *Progress) Resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rows, p.order, p.live = map[string]*row{}, nil, p.style.enabled
}

// Close takes the board away for good.
func (p *Progress) Close() {
	close(p.stop)
	p.Rest()
}
