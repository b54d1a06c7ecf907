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

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// stagedName is that of a whole copy in a cluster's home, which its next start swaps in.
const stagedName = "staged"

func (l launch) staged() string { return filepath.Join(filepath.Dir(l.dataDir), stagedName) }

// HasNewData implements kind.Copier.
func (*runner) HasNewData(definition kind.Definition) bool { return definition.Launch.(launch).isNew() }

func (l launch) isNew() bool { return l.owned && !exists(l.dataDir) && !exists(l.staged()) }

// MeasureSource implements kind.Copier.
func (r *runner) MeasureSource(definition kind.Definition) (int64, error) {
	source, err := r.source(definition.Launch.(launch))
	if err != nil {
		return 0, err
	}
	return source.size(), nil
}

// size leaves out the write-ahead log of a running server, of which a backup takes only what is written meanwhile.
func (l launch) size() int64 {
	size := disk.Usage(l.dataDir)
	if postmaster, _ := probes.ReadPostmaster(l.dataDir); postmaster.Running {
		const segment = 16 << 20
		size += segment - disk.Usage(filepath.Join(l.dataDir, "pg_wal"))
	}
	return size
}

// source returns the main checkout's cluster, or why it cannot be copied.
func (r *runner) source(l launch) (launch, error) {
	if !l.owned {
		return launch{}, errors.New("it has a data_dir, which paddock never fills")
	}
	main, err := r.host.Source(l.id, spec.KindPostgres)
	if err != nil {
		return launch{}, err
	}
	source, err := main.Runner.(*runner).resolve(main.Scope, main.Resource)
	if err != nil {
		return source, fmt.Errorf("the main checkout's cannot be reached: %w", err)
	} else if !source.owned {
		return source, errors.New("the main checkout's is not a cluster that paddock made; fill this one with `paddock db load`")
	}
	source.version, err = pg.DataMajor(source.dataDir)
	switch link := linkOut(source.dataDir); {
	case err != nil:
		return source, errors.New("the main checkout has no data for it")
	case l.version != 0 && l.version != source.version:
		return source, fmt.Errorf("the main checkout's data is of PostgreSQL %d; fill this one with `paddock db load`", source.version)
	case link != "":
		// A copy would share that folder, and a dropped table would be gone from the original too.
		return source, fmt.Errorf("the main checkout's has a tablespace or another link out of its folder, %s", link)
	}
	return source, nil
}

// linkOut looks only where PostgreSQL follows links, and at the top.
func linkOut(dataDir string) string {
	for _, dir := range []string{dataDir, filepath.Join(dataDir, "pg_tblspc"), filepath.Join(dataDir, "base")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				return filepath.Join(dir, entry.Name())
			}
		}
	}
	return ""
}

// Stage implements kind.Copier.
func (r *runner) Stage(ctx context.Context, definition kind.Definition) error {
	l := definition.Launch.(launch)
	source, err := r.source(l)
	if err != nil {
		return err
	}
	return r.stage(ctx, l, source)
}

// Unstage implements kind.Copier.
func (*runner) Unstage(definition kind.Definition) error {
	return disk.Discard(definition.Launch.(launch).staged())
}

func (r *runner) stage(ctx context.Context, l, source launch) error {
	home := filepath.Dir(l.dataDir)
	building := filepath.Join(home, "copying")
	done, err := awaitTurn(ctx, building)
	if err != nil {
		return err
	}
	defer done()
	install, installErr := pg.Find(l.binDir, source.version, pg.BehindShims(l.path, l.project.Dir))
	who, accountErr := accountFor(source.dataDir)
	if err := failures.Join(installErr, accountErr); err != nil {
		return err
	}
	// Stored first, so that no data is ever without its password, or unknown to `prune --data`.
	if err := failures.Join(r.keep(l, func(*kept) {}), r.place(l.id).claim(home, who), clearAbandoned(ctx, building)); err != nil {
		return err
	}
	err = r.host.Copy(l.id, building, source.size(), func() error {
		if err := copyCluster(ctx, install, who, source, building); err != nil {
			return err
		}
		if err := detach(ctx, install, who, l, building); err != nil {
			return err
		}
		return markUnsynced(building)
	})
	if err != nil {
		return err
	}
	if err := disk.Discard(l.staged()); err != nil {
		return err
	}
	return os.Rename(building, l.staged())
}

// copyCluster uses the server's own means while it runs, and else copies its files.
func copyCluster(ctx context.Context, install pg.Install, who account, source launch, to string) error {
	control := func() string {
		text, _ := os.ReadFile(filepath.Join(source.dataDir, "global", "pg_control"))
		return string(text)
	}
	before := control()
	postmaster, err := probes.ReadPostmaster(source.dataDir)
	if err != nil {
		return err
	}
	if postmaster.Running {
		return baseBackup(ctx, install, who, source, to)
	}
	err = disk.CopyTree(ctx, source.dataDir, to)
	// A server writes to that file as it starts.
	if now, _ := probes.ReadPostmaster(source.dataDir); now.Running || control() != before {
		return kind.ErrSourceChanged
	} else if err != nil {
		return err
	}
	// A backup leaves these out too.
	slots, _ := filepath.Glob(filepath.Join(to, "pg_replslot", "*"))
	for _, path := range append(slots, filepath.Join(to, "postmaster.pid")) {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// baseBackup leaves nothing on the source, even if it is killed: its replication slot is a temporary one.
func baseBackup(ctx context.Context, install pg.Install, who account, source launch, to string) error {
	var postmaster probes.Postmaster
	if err := probes.Poll(ctx, func() bool {
		postmaster, _ = probes.ReadPostmaster(source.dataDir)
		return postmaster.Accepting || !postmaster.Running
	}); err != nil {
		return err
	} else if !postmaster.Running {
		return kind.ErrSourceChanged
	}
	args := []string{"--pgdata", to, "--checkpoint", "fast", "--wal-method", "stream", "--no-sync", "--no-password", "--no-verify-checksums"}
	const manifestsSince = 13
	if install.Major >= manifestsSince {
		args = append(args, "--no-manifest", "--no-estimate-size")
	}
	cmd := command(ctx, who, install.Program("pg_basebackup"), args...)
	login := source.admin
	login.Port = postmaster.Port
	cmd.Env = slices.Concat(cmd.Env, resolve.Environment{All: login.Variables()}.List(), []string{initMarker + "=" + to})
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.New(complaint(string(output), err))
	}
	return nil
}

// detach cuts a copy off from all that its original is joined to, before it first starts, and gives it its own password.
func detach(ctx context.Context, install pg.Install, who account, l launch, copied string) error {
	for _, name := range []string{"standby.signal", "recovery.signal"} {
		if err := os.RemoveAll(filepath.Join(copied, name)); err != nil {
			return err
		}
	}
	auto, _ := os.ReadFile(filepath.Join(copied, autoFile))
	if err := writeFor(who, filepath.Join(copied, autoFile), string(auto)+"\narchive_mode = 'off'\nsynchronous_standby_names = ''\n"); err != nil {
		return err
	}
	// The whole copy is synced afterwards. Without its slot's name, dropping a subscription leaves the publisher alone.
	return runAlone(ctx, install, who, copied, []string{"fsync=off"},
		"update pg_subscription set subenabled = false, subslotname = null", setAdminPassword(l))
}

// fillFromMain stages a copy for a new cluster. If none can be made, it says why and the cluster starts empty.
func (r *runner) fillFromMain(ctx context.Context, l launch) error {
	if !l.copies || !l.isNew() {
		return nil
	}
	source, err := r.source(l)
	if err != nil {
		r.host.Notify(l.id, "starts empty, since "+err.Error())
		return nil
	}
	return r.stage(ctx, l, source)
}

// swapIn makes a staged copy the data of a stopped cluster. It can be cut short and repeated.
func (r *runner) swapIn(l launch) error {
	if !exists(l.staged()) {
		return nil
	}
	if err := r.keep(l, func(stored *kept) { stored.Emptied, stored.Contents = kind.NewEpoch(), nil }); err != nil {
		return err
	}
	if err := r.host.SetAside(l.id, l.dataDir, filepath.Dir(l.dataDir), kind.Pulled); err != nil {
		return err
	}
	return os.Rename(l.staged(), l.dataDir)
}
