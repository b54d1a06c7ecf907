//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/probes"
)

// upgradedMark is a file in the home of a cluster that has had data of several versions.
const upgradedMark = "upgraded"

// asideToUse returns the version whose data is to take the place of what is in the data directory, or zero.
func (l launch) asideToUse() int {
	if !l.owned {
		return 0
	}
	switch aside := pg.VersionsAside(l.dataDir); {
	case slices.Contains(aside, l.version):
		return l.version
	case len(aside) > 0 && !exists(l.dataDir):
		// A switch was cut short between its two renames.
		return slices.Max(aside)
	default:
		return 0
	}
}

// dataMajor returns the version of the data that a start would use.
func (l launch) dataMajor() (int, error) {
	if major := l.asideToUse(); major != 0 {
		return major, nil
	}
	return pg.DataMajor(l.dataDir)
}

// versionField makes a switch between versions a restart. It is empty for a cluster that was never upgraded.
func (l launch) versionField() string {
	major, err := l.dataMajor()
	if err != nil || !l.owned || !exists(filepath.Join(filepath.Dir(l.dataDir), upgradedMark)) {
		return ""
	}
	return strconv.Itoa(major)
}

// lockHome keeps a start and an upgrade, which is the work of a command, apart. It waits until ctx ends.
func lockHome(ctx context.Context, dataDir string) (unlock func(), err error) {
	home, err := os.Open(filepath.Dir(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	// On a filesystem that has no locks, a cluster must still start.
	err = probes.Poll(ctx, func() bool {
		return !errors.Is(syscall.Flock(int(home.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	})
	if err != nil {
		_ = home.Close()
		return nil, err
	}
	return func() { _ = home.Close() }, nil
}

// holdVersion puts the data of the file's version in the data directory, and keeps upgrades away until release.
func (r *runner) holdVersion(ctx context.Context, l launch) (release func(), err error) {
	if !l.owned {
		return func() {}, nil
	}
	if release, err = lockHome(ctx, l.dataDir); err != nil {
		return nil, err
	}
	// What a killed upgrade left is in nobody's way, but takes room.
	_ = clearUpgrade(ctx, l.dataDir)
	if major := l.asideToUse(); major != 0 {
		if err := switchTo(ctx, l.dataDir, major); err != nil {
			release()
			return nil, fmt.Errorf("cannot switch to its PostgreSQL %d data: %w", major, err)
		}
		r.host.Notify(l.id, fmt.Sprintf("now uses its PostgreSQL %d data; each version's is kept apart", major))
	}
	return release, nil
}

func switchTo(ctx context.Context, dataDir string, major int) error {
	if exists(dataDir) {
		present, err := pg.DataMajor(dataDir)
		if err != nil {
			return err
		}
		postmaster, err := probes.ReadPostmaster(dataDir)
		if err == nil && postmaster.Running {
			err = shutDown(ctx, postmaster.Process.Identity, dataDir)
		} else if err == nil {
			err = endOrphans(ctx, dataDir)
		}
		if err == nil {
			err = os.Rename(dataDir, pg.AsideDir(dataDir, present))
		}
		if err != nil {
			return err
		}
	}
	return os.Rename(pg.AsideDir(dataDir, major), dataDir)
}
