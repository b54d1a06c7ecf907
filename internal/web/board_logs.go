package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	batchEvery = 50 * time.Millisecond
	batchBytes = 4 << 20
)

// A batch is what has arrived since the last. A flood is cut to its end, which is all that the page keeps.
type batch struct {
	Lines   []logs.Entry `json:"lines"`
	Skipped int          `json:"skipped"`
	size    int
}

func (b *batch) add(entries []logs.Entry, most int) {
	for _, entry := range entries {
		b.Lines, b.size = append(b.Lines, entry), b.size+len(entry.Message)+len(entry.Styled)
		for len(b.Lines) > most || b.size > batchBytes {
			b.Lines, b.size, b.Skipped = b.Lines[1:], b.size-len(b.Lines[0].Message)-len(b.Lines[0].Styled), b.Skipped+1
		}
	}
}

func (s *Server) pushLogs(ctx context.Context, r *http.Request, send func(any) error) error {
	selection, _, err := s.current(r, r.URL.Query()["id"])
	if err != nil {
		return err
	}
	query := logs.Query{Follow: true, Styled: true, Tail: s.settings.LogBufferLines}
	if query.FromSeq, err = number(r.URL.Query().Get("since_seq"), "since_seq"); err != nil {
		return err
	}
	var mu sync.Mutex
	var next batch
	arrived, ended := make(chan struct{}, 1), make(chan error, 1)
	go func() {
		ended <- s.service.Logs(ctx, api.LogsRequest{Selection: selection, Query: query}, func(entries []logs.Entry) error {
			mu.Lock()
			defer mu.Unlock()
			if next.add(entries, s.settings.LogBufferLines); len(arrived) == 0 {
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
