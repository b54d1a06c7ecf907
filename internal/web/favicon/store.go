// Package favicon fetches the icons of running services, and keeps them for when they are stopped.
package favicon

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock-run/paddock/runtime/state"
)

// patience allows for a dev server that compiles its page on the first request.
const patience = 20 * time.Second

// An Icon is a data URL, which the page shows in an <img>, where an SVG can run no script.
type Icon struct {
	URL    string `json:"url"`
	Digest string `json:"digest"`
}

// A Store holds the icons of every project, each in the project's own folder.
type Store struct {
	dirOf func(project string) string

	mu      sync.Mutex
	icons   map[string]map[string]Icon
	visited map[[2]string]time.Time
}

// NewStore reads nothing until it is asked.
func NewStore(dirOf func(project string) string) *Store {
	return &Store{dirOf: dirOf, icons: map[string]map[string]Icon{}, visited: map[[2]string]time.Time{}}
}

func (s *Store) path(project string) string { return filepath.Join(s.dirOf(project), "icons.json") }

// of is called with mu held. Icons can be fetched again, so an unreadable file counts as empty.
func (s *Store) of(project string) map[string]Icon {
	if s.icons[project] == nil {
		if s.icons[project], _ = state.Load[map[string]Icon](s.path(project)); s.icons[project] == nil {
			s.icons[project] = map[string]Icon{}
		}
	}
	return s.icons[project]
}

// Get returns the zero Icon for a resource that has none.
func (s *Store) Get(project, id string) Icon {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.of(project)[id]
}

// Visit fetches a resource's icon in the background, once for each start. It asks
// the main port if there is one, since another may be a debugger's.
func (s *Store) Visit(project, id string, started time.Time, listeners []netip.AddrPort, mainPort int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key := [2]string{project, id}; len(listeners) > 0 && !s.visited[key].Equal(started) {
		s.visited[key] = started
		go s.visit(project, id, listeners, mainPort)
	}
}

func (s *Store) visit(project, id string, listeners []netip.AddrPort, mainPort int) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	asked := map[int]bool{}
	for _, listener := range listeners {
		if port := int(listener.Port()); !asked[port] && (mainPort == 0 || port == mainPort) {
			asked[port] = true
			if url := fetch(ctx, listeners, port); url != "" {
				s.keep(project, id, url)
				return
			}
		}
	}
}

func (s *Store) keep(project, id, url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	icons, sum := s.of(project), sha256.Sum256([]byte(url))
	if icons[id].URL == url {
		return
	}
	icons[id] = Icon{url, fmt.Sprintf("%x", sum[:8])}
	// Saving must not bring back a project that was pruned meanwhile.
	if _, err := os.Stat(s.dirOf(project)); err == nil {
		_ = state.SaveUnsynced(s.path(project), icons)
	}
}
