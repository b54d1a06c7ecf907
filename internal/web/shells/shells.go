// Package shells keeps the interactive shells of the dashboard's terminal. A shell
// outlives the pages that view it, and not the supervisor.
package shells

import (
	"crypto/rand"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
)

// A Place is where a shell runs.
type Place struct {
	// It has a Resource or a Task.
	Project, Resource, Task, Dir string
	Env                          map[string]string
	// Command, if set, runs in place of the user's shell.
	Command []string
}

// A Pool holds the sessions of one supervisor.
type Pool struct {
	limits settings.Terminal
	// attend keeps the supervisor from leaving until leave is called.
	attend func() (leave func(), admitted bool)

	mu       sync.Mutex
	sessions []*Session
	closed   bool
}

// NewPool returns a pool that calls attend for each shell, and leave at its end.
func NewPool(limits settings.Terminal, attend func() (leave func(), admitted bool)) *Pool {
	return &Pool{limits: limits, attend: attend}
}

var errLeaving = api.Refusef("the supervisor is leaving; `paddock serve` runs one that stays")

// Open starts a shell.
func (p *Pool) Open(place Place, size Size) (*Session, error) {
	if err := size.check(); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.limits.Enabled:
		return nil, api.Refusef("terminals are switched off; unset PADDOCK_TERMINAL_ENABLED and restart the supervisor")
	case p.closed:
		return nil, errLeaving
	case len(p.sessions) >= p.limits.MaxSessions:
		return nil, api.Refusef("no more than %d terminals may be open; close one, or raise PADDOCK_TERMINAL_MAX_SESSIONS", p.limits.MaxSessions)
	}
	leave, admitted := p.attend()
	if !admitted {
		return nil, errLeaving
	}
	started, err := startShell(place, size)
	if err != nil {
		leave()
		return nil, err
	}
	session := newSession(Info{ID: rand.Text(), Project: place.Project, Resource: place.Resource, Task: place.Task, Dir: place.Dir, Size: size}, started, p.limits)
	p.sessions = append(p.sessions, session)
	go func() {
		session.run()
		leave()
		// What it printed last stays to be read.
		<-session.closing.Done()
		p.forget(session)
		session.change(session.screen.close)
		close(session.gone)
	}()
	return session, nil
}

func (p *Pool) forget(session *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions = slices.DeleteFunc(p.sessions, func(other *Session) bool { return other == session })
}

// Sessions returns them all, oldest first.
func (p *Pool) Sessions() []*Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sessions)
}

// Find returns nil for a session that has been closed.
func (p *Pool) Find(id string) *Session {
	for _, session := range p.Sessions() {
		if session.Info().ID == id {
			return session
		}
	}
	return nil
}

// Busy reports whether any shell runs.
func (p *Pool) Busy() bool {
	return slices.ContainsFunc(p.Sessions(), func(session *Session) bool { return session.Info().Exit == nil })
}

// Close returns once every shell and its jobs are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, session := range p.Sessions() {
		closing.Go(session.Close)
	}
	closing.Wait()
}
