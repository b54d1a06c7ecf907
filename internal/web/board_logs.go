package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	batchEvery = 50 * time.Millisecond
	batchBytes = 4 << 20
)

// A batch is what has arrived since the last. A flood is cut to its end, which is all that the page keeps.
type batch struct {
	Lines   []gradedLine `json:"lines"`
	Skipped int          `json:"skipped"`
	size    int
}

func (b *batch) add(line gradedLine, most int) {
	b.Lines, b.size = append(b.Lines, line), b.size+line.size()
	for len(b.Lines) > most || b.size > batchBytes {
		b.Lines, b.size, b.Skipped = b.Lines[1:], b.size-b.Lines[0].size(), b.Skipped+1
	}
}

// pushLogs sends the last lines that pass the page's filter, even if there are none, and then those that arrive.
func (s *Server) pushLogs(ctx context.Context, r *http.Request, send func(any) error) error {
	filter, err := s.logFilter(r)
	if err != nil {
		return err
	}
	most, now := s.settings.LogBufferLines, s.service.NextSeq()
	filter.Query.BeforeSeq = now
	next, err := filter.last(ctx, most)
	if err == nil {
		err = send(next)
	}
	if err != nil {
		return err
	}
	next = batch{}
	filter.Query.FromSeq, filter.Query.BeforeSeq, filter.Query.Follow, filter.Query.Tail = now, 0, true, -1
	var mu sync.Mutex
	arrived, ended := make(chan struct{}, 1), make(chan error, 1)
	go func() {
		ended <- filter.each(ctx, func(line gradedLine) error {
			mu.Lock()
			defer mu.Unlock()
			if next.add(line, most); len(arrived) == 0 {
				arrived <- struct{}{}
			}
			return nil
		})
	}()
	for {
		select {
		case err := <-ended:
			return err
		case <-arrived:
		}
		mu.Lock()
		ready := next
		next = batch{}
		mu.Unlock()
		if len(ready.Lines) == 0 {
			continue
		} else if err := send(ready); err != nil {
			return err
		}
		time.Sleep(batchEvery)
	}
}

// A gradedLine is an entry with the level that it reports, which says more than the stream that it came on.
type gradedLine struct {
	plainEntry
	Level errorline.Grade `json:"level,omitempty"`
}

// plainEntry lacks the MarshalJSON that would leave Level out.
type plainEntry logs.Entry

func (l gradedLine) size() int { return len(l.Message) + len(l.Styled) }
