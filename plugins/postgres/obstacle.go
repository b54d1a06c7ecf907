//go:build unix

package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
)

// major returns the version to run, which is zero if any will do.
func (l launch) major() (int, error) {
	major, err := l.dataMajor()
	if l.owned && exists(l.staged()) {
		major, err = pg.DataMajor(l.staged())
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && l.made:
		return 0, fmt.Errorf("its data is missing from %s; put it back, or start afresh with `paddock down --delete-data`", l.dataDir)
	case missing && l.owned:
		return l.version, nil
	case missing:
		return 0, fmt.Errorf("its data_dir %s holds no cluster, and paddock never makes one there; correct data_dir, or remove it to have paddock keep the cluster", l.dataDir)
	case err != nil:
		return 0, fmt.Errorf("cannot read its data directory: %w; run paddock as the cluster's owner", err)
	case l.version != 0 && l.version != major:
		way := "or migrate the data with pg_upgrade"
		if l.owned && l.version > major {
			way = "or move the data to the new version with `paddock db upgrade`"
		} else if l.owned {
			way = "and if you must go back, `paddock db dump` the data and start afresh with `paddock down --delete-data`"
		}
		// Never made anew here: this may be the only copy of the data.
		return 0, fmt.Errorf("%s holds PostgreSQL %d data, but the file asks for %d; set version back to %[2]d, %[4]s", l.dataDir, major, l.version, way)
	}
	return major, nil
}

func (l launch) install() (pg.Install, error) {
	major, err := l.major()
	if err != nil {
		return pg.Install{}, err
	}
	return pg.Find(l.binDir, major, pg.BehindShims(l.path, l.project.Dir))
}

// wouldSpawn reports whether a start, or restart, means a new server and not joining one that runs.
func (r *runner) wouldSpawn(l launch) bool {
	postmaster, _ := probes.ReadPostmaster(l.dataDir)
	return !postmaster.Running || r.Get(l.id) != nil && r.startedHere(postmaster)
}

// Obstacle implements kind.Runner.
func (r *runner) Obstacle(definition kind.Definition) error {
	l := definition.Launch.(launch)
	if !r.wouldSpawn(l) {
		return nil
	}
	var failed failures.List
	if l.logFile != "" && !exists(filepath.Dir(l.logFile)) {
		failed.Add(fmt.Errorf("the folder of its log_file %s does not exist; create it, or correct log_file", l.logFile))
	}
	_, err := l.install()
	failed.Add(err)
	// The engine sees to a port that the file declares.
	if !l.owned && l.port == 0 && r.Get(l.id) == nil {
		if listeners, err := probes.Listeners(l.user.Port); err != nil {
			failed.Add(fmt.Errorf("cannot tell whether its port %d is free: %w", l.user.Port, err))
		} else if len(listeners) > 0 {
			failed.Add(fmt.Errorf("its port %d is held by %s; stop that, or give it another `port`", l.user.Port, probes.DescribeHolder(listeners)))
		}
	}
	return failed.Err()
}
