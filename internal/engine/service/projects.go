package service

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/spec"
)

// projects holds those that are open. Each opens by itself, so a slow one holds up no other.
type projects struct {
	shared *project.Shared

	mu      sync.Mutex
	entries map[string]*entry
}

type entry struct {
	// opened is closed once project or err is set.
	opened  chan struct{}
	project *project.Project
	err     error
	// users counts the requests that are using it.
	users int
}

func (e *entry) isOpened() bool {
	select {
	case <-e.opened:
		return true
	default:
		return false
	}
}

// begin is called with mu held.
func (ps *projects) begin(id string) *entry {
	e := &entry{opened: make(chan struct{})}
	ps.entries[id] = e
	go func() {
		defer ps.shared.Changed()
		defer close(e.opened)
		e.project, e.err = project.Open(ps.shared, id)
	}()
	return e
}

// use returns the project at a location, which may be only an id, and how to let go of it. Opening one writes nothing.
func (ps *projects) use(ctx context.Context, location spec.Location) (p *project.Project, release func(), err error) {
	id := location.ID()
	ps.mu.Lock()
	e := ps.entries[id]
	// What made it unreadable may have been put right.
	if e == nil || e.isOpened() && e.err != nil {
		e = ps.begin(id)
	}
	e.users++
	ps.mu.Unlock()
	release = func() {
		ps.mu.Lock()
		e.users--
		ps.mu.Unlock()
		ps.closeIfUnused(id)
	}

	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-e.opened:
		if e.err == nil {
			if location.Path != "" {
				e.project.Locate(location)
			}
			return e.project, release, nil
		}
		err = fmt.Errorf("cannot read the project's stored state: %w", store.RefuseNewer(e.err))
	}
	release()
	return nil, nil, err
}

// closeIfUnused lets go of a project that was only asked about, or has been removed.
func (ps *projects) closeIfUnused(id string) {
	ps.mu.Lock()
	e := ps.entries[id]
	unused := e != nil && e.users == 0 && e.isOpened() && e.err == nil && !e.project.IsStored() && !e.project.IsBusy()
	if unused {
		delete(ps.entries, id)
	}
	ps.mu.Unlock()
	if unused {
		e.project.Close()
		ps.shared.Changed()
	}
}

// openStored begins to open each stored project that has not been tried.
func (ps *projects) openStored() {
	folders, _ := os.ReadDir(ps.shared.Settings.ProjectDir(""))
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, folder := range folders {
		if folder.IsDir() && ps.entries[folder.Name()] == nil {
			ps.begin(folder.Name())
		}
	}
}

// byID waits for a project that is opening, and is nil for one that is not open.
func (ps *projects) byID(id string) *project.Project {
	ps.mu.Lock()
	e := ps.entries[id]
	ps.mu.Unlock()
	if e == nil {
		return nil
	}
	<-e.opened
	return e.project
}

func (ps *projects) snapshot() map[string]*entry {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return maps.Clone(ps.entries)
}

// open returns those that are open now, by id, and whether no other is still opening.
func (ps *projects) open() (open []*project.Project, complete bool) {
	entries := ps.snapshot()
	complete = true
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[id]; !e.isOpened() {
			complete = false
		} else if e.err == nil {
			open = append(open, e.project)
		}
	}
	return open, complete
}

// await is open, once none is still opening or ctx has ended.
func (ps *projects) await(ctx context.Context) []*project.Project {
	for _, e := range ps.snapshot() {
		select {
		case <-e.opened:
		case <-ctx.Done():
		}
	}
	open, _ := ps.open()
	return open
}

// all returns every project that can be read.
func (ps *projects) all(ctx context.Context) []*project.Project {
	ps.openStored()
	return ps.await(ctx)
}

// unreadable returns why each project's stored state was refused, by id.
func (ps *projects) unreadable() map[string]error {
	refused := map[string]error{}
	for id, e := range ps.snapshot() {
		if e.isOpened() && e.err != nil {
			refused[id] = e.err
		}
	}
	return refused
}
