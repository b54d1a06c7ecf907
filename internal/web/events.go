package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

// A client that takes nothing for this long is cut off; it can resume by sequence.
const stallLimit = 30 * time.Second

// events streams states and log lines. Only lines carry an id, so a client that
// comes back with Last-Event-ID gets the lines that it missed and the states as they are.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	request, tail, err := s.logsRequest(r, "tail")
	last, idErr := number(r.Header.Get("Last-Event-ID"), "Last-Event-ID")
	if err = cmp.Or(err, idErr); err == nil {
		// It also finds an unknown id, while an error can still be sent.
		_, err = s.service.Status(r.Context(), request.Selection)
	}
	if err != nil {
		writeError(w, err)
		return
	}
	switch request.Query.Follow, request.Query.Tail = true, -1; {
	case last > 0:
		request.Query.FromSeq = last + 1
	case r.URL.Query().Has("since_seq"):
	case tail > 0:
		request.Query.Tail = tail
	default:
		// Fixed now, so that no line after the first state is missed.
		request.Query.FromSeq = s.service.NextSeq()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	ctx, cancel := context.WithCancel(r.Context())
	out := &eventWriter{w: w}
	var streams sync.WaitGroup
	streams.Go(func() {
		defer cancel()
		follow := api.FollowRequest{Goal: api.Goal{Location: request.Location, Notices: math.MaxInt}, Everything: true, Settle: s.settings.StartSettle}
		_ = s.service.Follow(ctx, follow, func(event api.Event) error {
			return out.send(func(text *bytes.Buffer) { writeEvent(text, "state", event) })
		})
	})
	_ = s.service.Logs(ctx, request, func(entries []logs.Entry) error {
		return out.send(func(text *bytes.Buffer) {
			for _, entry := range entries {
				if !entry.Dropped {
					fmt.Fprintf(text, "id: %d\n", entry.Seq)
				}
				writeEvent(text, "log", entry)
			}
		})
	})
	cancel()
	streams.Wait()
}

func writeEvent(text *bytes.Buffer, name string, value any) {
	text.WriteString("event: " + name + "\ndata: ")
	_ = json.NewEncoder(text).Encode(value)
	text.WriteByte('\n')
}

type eventWriter struct {
	mu   sync.Mutex
	w    http.ResponseWriter
	text bytes.Buffer
}

func (e *eventWriter) send(fill func(*bytes.Buffer)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.text.Reset()
	fill(&e.text)
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(stallLimit))
	if _, err := e.w.Write(e.text.Bytes()); err != nil {
		return err
	}
	return control.Flush()
}
