//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

const socketsPrefix = "/tmp/paddock-upgrade-"

// An upgrade works on a copy, in a folder of its own, and only ever reads the cluster's data.
// Its one lasting act is a rename, so it happens whole or not at all.
type upgrade struct {
	pg.Upgrade
	declared *spec.Postgres
	port     int
	who      account
	// work holds the copy of dataDir, which is old, and what is made of that.
	dataDir, work, old, new string
}

func upgradeFolder(dataDir string) string { return filepath.Join(filepath.Dir(dataDir), "upgrading") }

// Upgrade gives a stopped cluster that paddock made a copy of its data for a newer
// version. The first start that asks for that version switches to it.
func Upgrade(ctx context.Context, cluster api.Cluster, declared *spec.Postgres, request pg.Upgrade) error {
	dataDir := cluster.Server.DataDir
	unlock, err := lockHome(ctx, dataDir)
	if err != nil {
		return err
	}
	defer unlock()
	if major, _ := pg.DataMajor(dataDir); major == request.To.Major || exists(pg.AsideDir(dataDir, request.To.Major)) {
		// Another command has done it meanwhile.
		return nil
	}
	work := upgradeFolder(dataDir)
	u := upgrade{Upgrade: request, declared: declared, port: cluster.User.Port, dataDir: dataDir, work: work, old: filepath.Join(work, "old"), new: filepath.Join(work, "new")}
	if u.who, err = accountFor(dataDir); err != nil {
		return err
	}
	defer func() { _ = clearUpgrade(context.WithoutCancel(ctx), dataDir) }()
	for _, step := range []func(context.Context) error{u.check, u.copyData, u.createNew, u.convert, u.finish} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (u upgrade) check(ctx context.Context) error {
	if postmaster, err := probes.ReadPostmaster(u.dataDir); err != nil {
		return err
	} else if postmaster.Running {
		return fmt.Errorf("its server (pid %d) runs; stop it, and try again", postmaster.Process.PID)
	}
	// A copy would share these with the original, and change them.
	tablespaces, _ := os.ReadDir(filepath.Join(u.dataDir, "pg_tblspc"))
	if _, err := os.Readlink(filepath.Join(u.dataDir, "pg_wal")); err == nil || len(tablespaces) > 0 {
		return errors.New("it has a tablespace or its WAL outside its folder; move its databases with `paddock db dump` and `paddock db load`")
	}
	return errors.Join(endOrphans(ctx, u.dataDir), clearUpgrade(ctx, u.dataDir))
}

// run marks a program, so that it and its children can be found if this process is killed.
func (u upgrade) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := command(ctx, u.who, program, args...)
	cmd.Dir, cmd.Env = u.work, append(cmd.Env, initMarker+"="+u.work)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s failed (%v):\n%s", filepath.Base(program), err, lastLines(string(output)))
	}
	return string(output), err
}

// lastLines leaves out the steps that went well.
func lastLines(output string) string {
	const most = 15
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); strings.Trim(line, "-") != "" && !strings.HasSuffix(line, " ok") {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

// isolating keeps the copies from acting on the world as the cluster would, and the application's settings out of the way.
var isolating = []string{"archive_mode=off", "max_logical_replication_workers=0", "statement_timeout=0", "default_transaction_read_only=off", "logging_collector=off"}

// pg_upgrade refuses a database that takes no connections, as a snapshot does. Nor can it give an
// extension's foreign-data wrapper or event trigger back to an owner who is no superuser.
var (
	beforeConverting = []string{
		"update pg_database set datallowconn = true where strpos(datname, 'paddock_snap_') = 1",
		"create schema paddock_upgrade",
		"create table paddock_upgrade.plain_roles as select rolname::text from pg_authid where not rolsuper and rolname !~ '^pg_'",
		"update pg_authid set rolsuper = true where rolname::text in (table paddock_upgrade.plain_roles)",
	}
	afterConverting = []string{
		"update pg_database set datallowconn = false where strpos(datname, 'paddock_snap_') = 1",
		"update pg_authid set rolsuper = false where rolname::text in (table paddock_upgrade.plain_roles)",
		"drop schema paddock_upgrade cascade",
	}
)

func (u upgrade) copyData(ctx context.Context) error {
	u.Report(fmt.Sprintf("copying the PostgreSQL %d data", u.From.Major))
	if err := errors.Join(os.Mkdir(u.work, 0o700), give(u.who, u.work)); err != nil {
		return err
	}
	if _, err := u.run(ctx, "cp", "-Rp", u.dataDir, u.old); err != nil && strings.Contains(err.Error(), "No space left") {
		return errors.New("the disk has no room for a second copy of it; free some space")
	} else if err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(u.old, "postmaster.pid"))
	// The only way in is a socket in a folder that only the server's account can enter.
	if err := writeFor(u.who, filepath.Join(u.old, "pg_hba.conf"), "local all all trust\n"); err != nil {
		return err
	}
	// This also recovers from a crash, which pg_upgrade would refuse to do.
	return runAlone(ctx, u.From, u.who, u.old, isolating, beforeConverting...)
}

var checksumsOff = lazy.Regexp(`(?m)^Data page checksum version:\s+0$`)

func (u upgrade) createNew(ctx context.Context) error {
	control, err := u.run(ctx, u.From.Program("pg_controldata"), u.old)
	if err != nil {
		return err
	}
	options := []string{"--pgdata", u.new, "--username", adminRole, "--auth", "trust", "--encoding", "UTF8", "--lc-messages", "C", "--no-sync"}
	// The two must agree on checksums.
	const checksumsByDefaultSince = 18
	if !checksumsOff().MatchString(control) {
		options = append(options, "--data-checksums")
	} else if u.To.Major >= checksumsByDefaultSince {
		options = append(options, "--no-data-checksums")
	}
	for _, locale := range localeOptions(u.declared.Locale) {
		var output string
		if output, err = u.run(ctx, u.To.Program("initdb"), append(options, locale...)...); !strings.Contains(output, "invalid locale") {
			break
		}
	}
	if err != nil {
		return err
	}
	// An extension may need its library preloaded.
	_, err = writeSettings(launch{dataDir: u.new, port: u.port, settings: u.declared.Settings}, u.who)
	return err
}

func (u upgrade) convert(ctx context.Context) error {
	u.Report(fmt.Sprintf("converting the copy to PostgreSQL %d", u.To.Major))
	// The path of a socket in the work folder may be too long. The link is for clearUpgrade.
	sockets, err := os.MkdirTemp(filepath.Split(socketsPrefix))
	if err != nil {
		return err
	}
	if err := errors.Join(os.Symlink(sockets, filepath.Join(u.work, "sockets")), give(u.who, sockets)); err != nil {
		return errors.Join(err, os.Remove(sockets))
	}
	settings := "-c " + strings.Join(isolating, " -c ")
	_, err = u.run(ctx, u.To.Program("pg_upgrade"), "--link", "--no-sync", "--username", adminRole, "--socketdir", sockets,
		"--old-bindir", u.From.Dir, "--old-datadir", u.old, "--old-options", settings,
		"--new-bindir", u.To.Dir, "--new-datadir", u.new, "--new-options", settings)
	if err != nil {
		return fmt.Errorf("%w%s", err, u.details(err.Error()))
	}
	return nil
}

var detailFile = lazy.Regexp(`pg_upgrade_output\.d/[\w./]+\.(txt|log)`)

// details quotes the file that pg_upgrade's complaint points to, since that is about to be deleted.
func (u upgrade) details(complaint string) string {
	name := detailFile().FindString(complaint)
	folder, err := os.OpenRoot(u.new)
	if err != nil {
		return ""
	}
	defer folder.Close()
	text, err := folder.ReadFile(name)
	if err != nil {
		return ""
	}
	return "\n" + filepath.Base(name) + " says:\n" + lastLines(string(text))
}

func (u upgrade) finish(ctx context.Context) error {
	for _, name := range []string{"pg_hba.conf", "pg_ident.conf", autoFile} {
		if _, err := u.run(ctx, "cp", "-p", filepath.Join(u.dataDir, name), u.new); err != nil {
			return err
		}
	}
	// This also shows that the new version starts with those files.
	if err := runAlone(ctx, u.To, u.who, u.new, isolating, afterConverting...); err != nil {
		return err
	}
	home := filepath.Dir(u.dataDir)
	if err := errors.Join(disk.Sync(u.new), writeFor(u.who, filepath.Join(home, upgradedMark), ""), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(u.new, pg.AsideDir(u.dataDir, u.To.Major))
}

// clearUpgrade ends the programs of an upgrade, and deletes its folder. It needs the home's lock.
func clearUpgrade(ctx context.Context, dataDir string) error {
	work := upgradeFolder(dataDir)
	if _, err := os.Stat(work); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, orphanLimit)
	defer cancel()
	var unseen error
	err := probes.Poll(ctx, func() bool {
		var table *probes.Table
		if table, unseen = probes.Snapshot(); unseen != nil {
			return true
		}
		servers := append(table.Postgres(filepath.Join(work, "old")), table.Postgres(filepath.Join(work, "new"))...)
		marked := table.WithVariable(initMarker, work, 0)
		for _, p := range append(marked, servers...) {
			signal := syscall.SIGKILL
			if p.Name == "postgres" {
				// A server that is killed outright leaves its shared memory behind.
				signal = syscall.SIGQUIT
			}
			_ = unit.Signal(p.Identity, signal)
		}
		return len(marked)+len(servers) == 0
	})
	if err := errors.Join(err, unseen); err != nil {
		return fmt.Errorf("cannot end the programs of an earlier upgrade: %w", err)
	}
	if sockets, _ := os.Readlink(filepath.Join(work, "sockets")); strings.HasPrefix(sockets, socketsPrefix) && filepath.Dir(sockets) == filepath.Dir(socketsPrefix) {
		_ = os.RemoveAll(sockets)
	}
	return os.RemoveAll(work)
}
