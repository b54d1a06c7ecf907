//go:build unix

package tui

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// The pane holds a window on the stored log, and moves it by a page at a time.
	windowLines = 2000
	pageLines   = 500
	longestLine = 4 << 10
	// drawEvery gathers a flood of lines into frames.
	drawEvery = 40 * time.Millisecond
)

// A logPane shows the lines of the selection that pass its search and level.
type logPane struct {
	lines []logs.Entry
	// following is true while new lines arrive. Otherwise below counts the lines under the screen's last.
	following bool
	below     int
	// isWhole is true once the window begins with the oldest line, and loading while a page is on its way.
	isWhole, loading bool

	search string
	level  errorline.Level
	wrap   bool
	// shift is how many columns are cut from the left, with wrap off.
	shift int

	// cancel ends the call under way, and edition tells its lines from the last one's.
	cancel  func()
	edition int
}

// searchPattern ignores case, unless the search has a capital.
func (p *logPane) searchPattern() string {
	if p.search == strings.ToLower(p.search) && p.search != "" {
		return "(?i:" + regexp.QuoteMeta(p.search) + ")"
	}
	return regexp.QuoteMeta(p.search)
}

func (m *model) logRequest() api.LogsRequest {
	query := logs.Query{Styled: true, Match: m.pane.searchPattern()}
	if m.selected != "" {
		query.IDs = []string{m.selected}
	}
	return api.LogsRequest{Selection: api.Selection{Location: m.Location}, Query: query, Level: m.pane.level}
}

// begin ends the pane's last call, and returns what the next needs to deliver its lines.
func (m *model) begin() (ctx context.Context, deliver func(func(*logPane))) {
	if m.pane.cancel != nil {
		m.pane.cancel()
	}
	ctx, m.pane.cancel = context.WithCancel(m.ctx)
	m.pane.edition, m.pane.loading = m.pane.edition+1, false
	edition := m.pane.edition
	return ctx, func(apply func(*logPane)) {
		m.send(change(func(m *model) tea.Cmd {
			if m.pane.edition == edition {
				apply(&m.pane)
			}
			return nil
		}))
	}
}

// followLog shows the end of the log, and then each new line.
func (m *model) followLog() {
	ctx, deliver := m.begin()
	m.pane.lines, m.pane.following, m.pane.below, m.pane.isWhole = nil, true, 0, false
	request, supervisor := m.logRequest(), m.Client
	request.Query.Tail, request.Query.Follow = pageLines, true

	var mu sync.Mutex
	var waiting []logs.Entry
	arrived := make(chan struct{}, 1)
	go persist(ctx, func() error {
		return client.Stream(ctx, supervisor, api.Logs, &request, func(entries []logs.Entry) error {
			if entries = kept(entries); len(entries) == 0 {
				return nil
			}
			request.Query.FromSeq, request.Query.Tail = entries[len(entries)-1].Seq+1, -1
			mu.Lock()
			defer mu.Unlock()
			waiting = lastOf(append(waiting, entries...), windowLines)
			if len(arrived) == 0 {
				arrived <- struct{}{}
			}
			return nil
		})
	})
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-arrived:
			}
			mu.Lock()
			batch := waiting
			waiting = nil
			mu.Unlock()
			deliver(func(p *logPane) { p.lines = lastOf(append(p.lines, batch...), windowLines) })
			time.Sleep(drawEvery)
		}
	}()
}

func lastOf(lines []logs.Entry, count int) []logs.Entry { return lines[max(0, len(lines)-count):] }

// kept leaves out the marks of gaps, and what no screen could show of a line.
func kept(entries []logs.Entry) []logs.Entry {
	entries = slices.DeleteFunc(entries, func(entry logs.Entry) bool { return entry.Dropped })
	for i, entry := range entries {
		if len(entry.Message) > longestLine || len(entry.Styled) > 4*longestLine {
			entries[i].Message, entries[i].Styled = strings.ToValidUTF8(entry.Message[:min(len(entry.Message), longestLine)], "")+"…", ""
		}
	}
	return entries
}

// pause keeps the lines that are on the screen there.
func (m *model) pause() {
	m.begin()
	m.pane.following = false
}

// scroll goes back by some lines, or forward if they are negative.
func (m *model) scroll(lines int) {
	p := &m.pane
	if len(p.lines) == 0 || p.following && lines <= 0 {
		return
	} else if p.following {
		m.pause()
	}
	p.below = max(min(p.below+lines, len(p.lines)-m.linesFromTop()), 0)
	switch {
	case p.loading:
	case lines > 0 && !p.isWhole && len(p.lines)-p.below < pageLines/2:
		m.loadOlder()
	case lines < 0 && p.below < pageLines/2:
		m.loadNewer(p.below == 0)
	}
}

// load reads up to a page of lines aside.
func (m *model) load(request api.LogsRequest, take func(*model, []logs.Entry)) {
	ctx, deliver := m.begin()
	supervisor := m.Client
	m.pane.loading = true
	go func() {
		var page []logs.Entry
		_, err := supervisor.LogPage(ctx, request, func(entry logs.Entry) bool {
			page = append(page, entry)
			return len(page) < pageLines
		})
		deliver(func(p *logPane) {
			p.loading = false
			if err != nil {
				m.message = err.Error()
			} else {
				take(m, kept(page))
			}
		})
	}()
}

func (m *model) loadOlder() {
	request := m.logRequest()
	request.Query.BeforeSeq, request.Query.Tail = m.pane.lines[0].Seq, pageLines
	m.load(request, func(m *model, older []logs.Entry) {
		p := &m.pane
		p.lines, p.isWhole = append(older, p.lines...), len(older) < pageLines
		dropped := min(max(len(p.lines)-windowLines, 0), p.below)
		p.lines, p.below = p.lines[:len(p.lines)-dropped], p.below-dropped
	})
}

// loadNewer goes back to following if the user has scrolled to the very end.
func (m *model) loadNewer(isAtEnd bool) {
	request := m.logRequest()
	request.Query.FromSeq, request.Query.Tail = m.pane.lines[len(m.pane.lines)-1].Seq+1, -1
	m.load(request, func(m *model, newer []logs.Entry) {
		p := &m.pane
		if isAtEnd && len(newer) < m.bodyHeight() {
			m.followLog()
			return
		}
		all := append(p.lines, newer...)
		p.lines, p.below = lastOf(all, windowLines), p.below+len(newer)
		p.isWhole = p.isWhole && len(all) <= windowLines
	})
}

// showOldest goes to the start of the stored log.
func (m *model) showOldest() {
	request := m.logRequest()
	request.Query.Tail, m.pane.following = -1, false
	m.load(request, func(m *model, lines []logs.Entry) {
		m.pane.lines, m.pane.isWhole = lines, true
		m.pane.below = len(lines) - m.linesFromTop()
	})
}

// showInContext drops the search and the level, and shows what surrounds the last line on the screen.
func (m *model) showInContext() {
	p := &m.pane
	if len(p.lines) == 0 {
		return
	}
	found := p.lines[len(p.lines)-1-p.below].Seq
	p.search, p.level, p.following = "", errorline.AnyLevel, false
	request := m.logRequest()
	request.Query.BeforeSeq, request.Query.Tail = found+1, pageLines
	m.load(request, func(m *model, lines []logs.Entry) {
		m.pane.lines, m.pane.below, m.pane.isWhole = lines, 0, len(lines) < pageLines
		if len(lines) == 0 {
			return
		}
		request.Query.BeforeSeq, request.Query.FromSeq, request.Query.Tail = 0, found+1, -1
		m.load(request, func(m *model, later []logs.Entry) {
			m.pane.lines, m.pane.below = append(m.pane.lines, later...), max(len(later)-m.bodyHeight()/3, 0)
		})
	})
}
