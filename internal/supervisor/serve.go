package supervisor

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

// admit counts a client in, and returns how to count it out. A supervisor that
// has decided to leave admits nobody, so the client starts the next one.
func (s *supervisor) admit() (dismiss func(), admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leaving {
		return nil, false
	}
	s.clients, s.expecting = s.clients+1, false
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.clients--
	}), true
}

func (s *supervisor) admitOverHTTP() (leave func(), admitted bool) {
	dismiss, admitted := s.admit()
	return func() {
		s.mu.Lock()
		s.lastHTTP = time.Now()
		s.mu.Unlock()
		dismiss()
	}, admitted
}

func (s *supervisor) serve(conn net.Conn) {
	defer conn.Close()
	dismiss, admitted := s.admit()
	if !admitted {
		return
	}
	defer s.wake()
	defer dismiss()
	encoder, decoder := json.NewEncoder(conn), json.NewDecoder(conn)
	var call api.Call
	if encoder.Encode(s.hello) != nil || decoder.Decode(&call) != nil {
		return
	}
	send := func(value any) error {
		return encoder.Encode(struct {
			Value any `json:"value"`
		}{value})
	}
	var err error
	switch call.Method {
	case string(api.Leave):
		err = send(s.decideToLeave(1))
	case string(api.Retire):
		err = send(s.retire())
	default:
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		if call.Method != string(api.Attach) {
			go func() {
				// The client sends nothing more, so this returns when it hangs up.
				_, _ = io.Copy(io.Discard, conn)
				cancel()
			}()
		}
		err = s.service.Handle(ctx, api.Exchange{Call: call, Send: send, Receive: decoder.Decode})
	}
	s.mu.Lock()
	s.invited = s.invited || call.Method == string(api.Dashboard) && err == nil
	leaving := s.leaving
	s.mu.Unlock()
	if leaving && call.Method != string(api.Leave) && call.Method != string(api.Retire) {
		// Cut short rather than ended, so that the client asks the next supervisor.
		return
	}
	// Counted out first, so that a Leave that follows the end does not count this call.
	dismiss()
	end := api.Reply{End: true}
	if err != nil {
		end.Error = api.Classify(err)
	}
	_ = encoder.Encode(end)
}

// retire makes way for a newer paddock, unless that would hang up a terminal.
func (s *supervisor) retire() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaving = s.leaving || s.onDemand && !s.service.HasTerminals() && !s.web.HasShells()
	return s.leaving
}
