// Package names leases the domains under .localhost to projects, and remembers where they are served.
package names

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"sync"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// Suffix ends every name.
const Suffix = ".localhost"

// A Lease is the part of a hostname that stands for one project.
type Lease struct {
	Label string `json:"label"`
	// Name is the file's at the time. Only a new one changes the label; a folder's does not.
	Name string `json:"name,omitempty"`
}

// A Focus is the resource that plain localhost leads to.
type Focus struct {
	Project string `json:"project"`
	ID      string `json:"id"`
}

type stored struct {
	Leases map[string]Lease `json:"leases"`
	Focus  Focus            `json:"focus,omitzero"`
	// Picked holds the ports that were chosen for a setting of 0, by scheme, so that URLs outlast a supervisor.
	Picked map[string]int `json:"picked,omitempty"`
}

// A Table holds the names of one data directory. It is safe to share.
type Table struct {
	config settings.Settings
	mu     sync.Mutex
	stored stored
}

func path(config settings.Settings) string { return filepath.Join(config.DataDir, "names.json") }

// Open takes a corrupt file for none, with a warning.
func Open(config settings.Settings, readOnly bool, warn func(error)) (*Table, error) {
	read, err := store.Load[stored](path(config), readOnly, warn)
	if err != nil && !errors.Is(err, state.ErrCorrupt) {
		return nil, err
	}
	t := &Table{config: config, stored: stored{Leases: map[string]Lease{}, Focus: read.Focus, Picked: map[string]int{}}}
	maps.Copy(t.stored.Leases, read.Leases)
	maps.Copy(t.stored.Picked, read.Picked)
	return t, nil
}

// A Request asks for a project's domain.
type Request struct {
	Project string
	// Name is the file's, and Prefer is called for the label to try first.
	Name   string
	Prefer func() string
	TLS    bool
}

// URL returns that of a hostname, by the lease that the project has or else would get.
func (t *Table) URL(request Request, hostname string) string {
	lease, _ := t.find(request)
	return t.urlOf(hostname+"."+lease.Label+Suffix, request.TLS)
}

// FocusURL returns the one URL that is the same for every project.
func (t *Table) FocusURL(tls bool) string { return t.urlOf("localhost", tls) }

func (t *Table) urlOf(host string, tls bool) string {
	port := t.Port(tls)
	if !tls && port == 80 || tls && port == 443 {
		return schemeOf(tls) + "://" + host
	}
	return fmt.Sprintf("%s://%s:%d", schemeOf(tls), host, port)
}

func schemeOf(tls bool) string {
	if tls {
		return "https"
	}
	return "http"
}

func (t *Table) find(request Request) (lease Lease, isHeld bool) {
	t.mu.Lock()
	lease, isHeld = t.stored.Leases[request.Project]
	t.mu.Unlock()
	if isHeld && lease.Name == request.Name {
		return lease, true
	}
	// This leaves room for a number.
	const longest = 58
	preferred := cmp.Or(spec.Label(request.Prefer()), "project")
	preferred = spec.Label(preferred[:min(len(preferred), longest)])
	label := preferred
	for n := 2; cmp.Or(t.Owner(label), request.Project) != request.Project; n++ {
		label = fmt.Sprint(preferred, "-", n)
	}
	return Lease{Label: label, Name: request.Name}, false
}

// Lease keeps a domain for a project until Release.
func (t *Table) Lease(request Request) error {
	_, hadPort := t.picked(request.TLS)
	t.Port(false)
	t.Port(request.TLS)
	for {
		lease, isHeld := t.find(request)
		if isHeld && hadPort {
			return nil
		}
		t.mu.Lock()
		// Another project may have taken it meanwhile.
		if cmp.Or(t.owner(lease.Label), request.Project) == request.Project {
			defer t.mu.Unlock()
			t.stored.Leases[request.Project] = lease
			return t.save()
		}
		t.mu.Unlock()
	}
}

// Release frees a project's domain, if it has one.
func (t *Table) Release(project string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, isHeld := t.stored.Leases[project]; !isHeld {
		return nil
	}
	delete(t.stored.Leases, project)
	return t.save()
}

func (t *Table) save() error { return state.Save(path(t.config), t.stored) }

// Owner returns the id of the project that has a label, or "".
func (t *Table) Owner(label string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.owner(label)
}

func (t *Table) owner(label string) string {
	for project, lease := range t.stored.Leases {
		if lease.Label == label {
			return project
		}
	}
	return ""
}

// Focus is zero until one is set.
func (t *Table) Focus() Focus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stored.Focus
}

// SetFocus stores it.
func (t *Table) SetFocus(focus Focus) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stored.Focus = focus
	return t.save()
}

// Port returns where the proxy listens, or is to.
func (t *Table) Port(tls bool) int {
	if port, known := t.picked(tls); known {
		return port
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0
	}
	defer listener.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stored.Picked[schemeOf(tls)] = cmp.Or(t.stored.Picked[schemeOf(tls)], listener.Addr().(*net.TCPAddr).Port)
	return t.stored.Picked[schemeOf(tls)]
}

func (t *Table) picked(tls bool) (port int, known bool) {
	port = t.config.ProxyPort
	if tls {
		port = t.config.ProxyTLSPort
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	port = cmp.Or(port, t.stored.Picked[schemeOf(tls)])
	return port, port != 0
}
