// Package leases hands out ports that are unique across projects and stay
// the same from one start to the next.
package leases

import (
	"errors"
	"hash/fnv"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/probes"
)

// PaseoPort belongs to the user's real Paseo daemon, and is never leased.
const PaseoPort = 6767

// A Key names one port of one resource.
type Key struct {
	Project string `json:"project"`
	ID      string `json:"id"`
	Name    string `json:"name,omitempty"`
}

// A Lease is a port that was handed out.
type Lease struct {
	Key
	Port int `json:"port"`
	// Prefer is the port that was asked for, if one was.
	Prefer int `json:"prefer,omitempty"`
}

// A Request asks for a lease.
type Request struct {
	Key
	Prefer int
	// Low and High bound the choice; zero means the usual range.
	Low, High int
	// Taken reports whether a port is in use, or spoken for outside the table.
	Taken func(port int) bool
}

// A Table holds every lease of one data directory. It is safe to share.
type Table struct {
	mu     sync.Mutex
	byKey  map[Key]Lease
	byPort map[int]Key
}

// NewTable returns a table of the given leases.
func NewTable(leases []Lease) *Table {
	t := &Table{byKey: map[Key]Lease{}, byPort: map[int]Key{}}
	for _, lease := range leases {
		t.byKey[lease.Key], t.byPort[lease.Port] = lease, lease.Key
	}
	return t
}

// All returns the leases by port.
func (t *Table) All() []Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.byKey), func(a, b Lease) int { return a.Port - b.Port })
}

// Get returns the lease of a key.
func (t *Table) Get(key Key) (Lease, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lease, ok := t.byKey[key]
	return lease, ok
}

// Of returns the leases of one project, by port.
func (t *Table) Of(project string) []Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.of(project)
}

func (t *Table) of(project string) (found []Lease) {
	for key, lease := range t.byKey {
		if key.Project == project {
			found = append(found, lease)
		}
	}
	slices.SortFunc(found, func(a, b Lease) int { return a.Port - b.Port })
	return found
}

// Exchange replaces the leases of one project. It reports false, and changes nothing,
// unless they are still those before, and no other project has a port of those after.
func (t *Table) Exchange(project string, before, after []Lease) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	isAnothers := func(lease Lease) bool {
		holder, leased := t.byPort[lease.Port]
		return leased && holder.Project != project
	}
	if !slices.Equal(t.of(project), before) || slices.ContainsFunc(after, isAnothers) {
		return false
	}
	for _, lease := range before {
		delete(t.byKey, lease.Key)
		delete(t.byPort, lease.Port)
	}
	for _, lease := range after {
		t.byKey[lease.Key], t.byPort[lease.Port] = lease, lease.Key
	}
	return true
}

// Renew gives the key a port that is free now, in place of any that it had.
// The table is not locked while Taken looks at the machine.
func (t *Table) Renew(request Request) (int, error) {
	for port := range candidates(request) {
		if port != PaseoPort && t.isOpen(port, request.Key) && !request.Taken(port) && t.claim(port, request) {
			return port, nil
		}
	}
	return 0, errors.New("no port is free to lease; run `paddock prune` to free those of deleted projects")
}

func (t *Table) isOpen(port int, key Key) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	holder, leased := t.byPort[port]
	return !leased || holder == key
}

func (t *Table) claim(port int, request Request) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if holder, leased := t.byPort[port]; leased && holder != request.Key {
		return false
	}
	delete(t.byPort, t.byKey[request.Key].Port)
	t.byKey[request.Key], t.byPort[port] = Lease{request.Key, port, request.Prefer}, request.Key
	return true
}

// Release frees the leases that match, and reports whether there were any.
func (t *Table) Release(match func(Lease) bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := len(t.byKey)
	for key, lease := range t.byKey {
		if match(lease) {
			delete(t.byKey, key)
			delete(t.byPort, lease.Port)
		}
	}
	return len(t.byKey) < before
}

// candidates gives the ports to try, in order.
func candidates(request Request) iter.Seq[int] {
	return func(yield func(int) bool) {
		if request.Prefer != 0 && !yield(request.Prefer) {
			return
		}
		low, high := request.Low, request.High
		if low == 0 {
			low, high = usualRange()
		}
		// Starting from a hash, `diff` foresees the port that `up` will lease, and
		// separate data directories seldom collide.
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(request.Project + "\x00" + request.ID + "\x00" + request.Name))
		size := high - low + 1
		for i := range size {
			if !yield(low + (int(hash.Sum32()>>1)+i)%size) {
				return
			}
		}
	}
}

// usualRange avoids the ports of outgoing connections, any of which could take
// a leased port in the instant before its server binds it.
var usualRange = sync.OnceValues(func() (int, int) { return rangeOutside(probes.EphemeralPorts()) })

func rangeOutside(ephemeralLow, ephemeralHigh int) (low, high int) {
	const enough = 4000
	switch {
	case ephemeralLow-20000 >= enough:
		return 20000, min(ephemeralLow-1, 32767)
	case 65535-ephemeralHigh >= enough:
		return ephemeralHigh + 1, 65535
	case ephemeralLow-1024 >= enough:
		return max(1024, ephemeralLow-12000), ephemeralLow - 1
	default:
		return 20000, 32767
	}
}
