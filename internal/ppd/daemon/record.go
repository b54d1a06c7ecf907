// Package daemon starts and stops isolated Paseo daemons, for `dev_daemons:` and `ppd daemon` alike.
package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/probes"
)

// NameVariable names the daemon that ppd's commands mean when --name does not.
const NameVariable = "PPD_DAEMON"

// A Record says where to look for a daemon. It is stored as the original ppd stores it.
type Record struct {
	Name          string  `json:"name"`
	PID           int     `json:"pid"`
	Port          int     `json:"port"`
	Home          string  `json:"home"`
	URL           string  `json:"url"`
	PaseoBin      string  `json:"paseoBin"`
	PaseoVersion  *string `json:"paseoVersion"`
	WebDist       *string `json:"webDist"`
	StartedAt     string  `json:"startedAt"`
	CaffeinatePID int     `json:"caffeinatePid,omitempty"`

	// Project and ID are set for a daemon that a paddock.yaml declares.
	Project string `json:"project,omitempty"`
	ID      string `json:"id,omitempty"`
	// KeepHome spares the home when the daemon stops.
	KeepHome bool `json:"keepHome,omitempty"`
}

// DeclaredName is the name of a declared daemon's record.
func DeclaredName(projectID, id string) string { return projectID + "." + id }

// Live reports whether the recorded pid is still this daemon.
func (r Record) Live() bool { return guard.IsDaemon(r.PID, r.Home) }

// A Store is the records of one user, as seen from one environment.
type Store struct{ Env guard.Env }

// CLI returns the way to make calls to a daemon.
func (s Store) CLI(r Record) paseo.CLI {
	return paseo.CLI{Bin: r.PaseoBin, Home: r.Home, Env: s.Env, Version: r.Version()}
}

func (s Store) dir() string {
	states := cmp.Or(s.Env["XDG_STATE_HOME"], filepath.Join(cmp.Or(s.Env["HOME"], os.Getenv("HOME")), ".local", "state"))
	return filepath.Join(cmp.Or(s.Env["PPD_STATE_DIR"], filepath.Join(states, "paseo-plugin-devkit")), "daemons")
}

func (s Store) path(name string) string { return filepath.Join(s.dir(), name+".json") }

// Names lists the daemons that have a record.
func (s Store) Names() (names []string) {
	entries, _ := os.ReadDir(s.dir())
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	return names
}

var namePattern = lazy.Regexp(`^[\w.-]{1,200}$`)

// Load returns nil if there is no such record, and refuses one that could lead to the real daemon.
func (s Store) Load(name string) (*Record, error) {
	if !namePattern().MatchString(name) {
		return nil, fmt.Errorf("%q cannot name a daemon; use letters, digits, dots, dashes and underscores", name)
	}
	data, err := os.ReadFile(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &Record{}
	if err = json.Unmarshal(data, r); err == nil {
		err = cmp.Or(guard.Target(r.Port, r.URL), s.Env.Home(r.Home))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the record %s is not used, so correct or delete it", err, s.path(name))
	}
	r.Name = name
	if r.PID == 0 {
		r.PID = findWrapper(r.Home)
	}
	return r, nil
}

// findWrapper finds a daemon whose starter died before it could record the pid.
func findWrapper(home string) int {
	if table, err := probes.Snapshot(); err == nil {
		for _, p := range table.WithVariable(guard.HomeVariable, home, 0) {
			if p.PID == p.Session && guard.IsDaemon(p.PID, home) && slices.Contains(probes.CommandLine(p.PID), "daemon") {
				return p.PID
			}
		}
	}
	return 0
}

// Running returns a daemon that can be talked to.
func (s Store) Running(name string) (Record, error) {
	r, err := s.Load(name)
	switch {
	case err != nil:
		return Record{}, err
	case r == nil || !r.Live():
		return Record{}, fmt.Errorf("the dev daemon %q is not running; start it with `ppd daemon up`", name)
	}
	return *r, guard.Marked(r.Home)
}

// Save replaces a record.
func (s Store) Save(r Record) error {
	data, _ := json.MarshalIndent(r, "", "  ")
	if err := renameio.WriteFile(s.path(r.Name), append(data, '\n'), 0o600); err != nil {
		return fmt.Errorf("cannot record the daemon: %w; set PPD_STATE_DIR to a folder that you can write to", err)
	}
	return nil
}

// lock makes starts take turns, so that no two share a name or a port.
func (s Store) lock(ctx context.Context) (unlock func(), err error) {
	// The records must stay out of the real home too.
	if err := s.Env.Outside(s.dir()); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(filepath.Dir(s.dir()), "lock"))
	if err = os.MkdirAll(s.dir(), 0o700); err == nil {
		_, err = file.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the daemons' records: %w; set PPD_STATE_DIR to a folder that you can write to", err)
	}
	return func() { _ = file.Close() }, nil
}

// Version is the daemon's, or "" if that is not known.
func (r Record) Version() string { return api.Value(r.PaseoVersion) }
