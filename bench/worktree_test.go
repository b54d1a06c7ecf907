package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/base/pg"
)

const clusterInWorktrees = "worktrees: {}\npostgres: {db: {databases: {shop: {}}}}\n"

// newWorktreeRig runs a cluster in a main checkout, and returns the file of a linked worktree.
func newWorktreeRig(b *testing.B) (r rig, install pg.Install, linked string) {
	install, err := pg.Find("", 0, os.Getenv("PATH"))
	if err != nil {
		b.Skip("missing program: postgres")
	}
	r, linked = newRig(b, clusterInWorktrees), filepath.Join(b.TempDir(), "feature")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "Commit"}, {"worktree", "add", "-q", linked}} {
		r.git(args...)
	}
	b.Setenv("PADDOCK_PG_STATEMENT_TIMEOUT_MS", "3600000")
	r.paddock("up", "-d")
	return r, install, filepath.Join(linked, "paddock.yaml")
}

// timeFirstUp leaves the project of a file with no data again.
func (r rig) timeFirstUp(file string) time.Duration {
	defer r.paddock("down", "-f", file, "--delete-data", "--yes")
	syscall.Sync()
	return timed(func() { r.paddock("up", "-d", "-f", file) })
}

func (r rig) url(database string) string {
	output, err := exec.Command("paddock", "db", "url", database).Output()
	r.check(err)
	return strings.TrimSpace(string(output))
}

// BenchmarkWorktreeCopy sets a worktree's whole first `up`, with 1 GiB to copy, against two bare ways to copy that.
func BenchmarkWorktreeCopy(b *testing.B) {
	r, install, linked := newWorktreeRig(b)
	rows := 1 << 30 / 350
	if testing.Short() {
		rows /= 128
	}
	r.paddock("db", "execute", "create table events as select n as id, n::bigint * 7919 % 100000 as account, now() - n * interval '1 second' as at, repeat(md5(n::text), 7) as body from generate_series(1, "+
		strconv.Itoa(rows)+") n; alter table events add primary key (id); create index on events (account); create index on events (at)")
	r.must(exec.Command(install.Program("psql"), "-Xc", "vacuum analyze", "-c", "checkpoint", r.url("shop")))
	backup := filepath.Join(r.dir, "backup")
	var paddock, backups, dumps []time.Duration
	for b.Loop() {
		paddock = append(paddock, r.timeFirstUp(linked))
		syscall.Sync()
		backups = append(backups, timed(func() {
			r.must(exec.Command(install.Program("pg_basebackup"), "-D", backup, "-c", "fast", "-d", r.url("shop")))
		}))
		r.check(os.RemoveAll(backup))
	}
	// These come last, since the log that they write would slow the others.
	r.paddock("db", "create", "loaded")
	dumps = append(dumps, timed(func() {
		r.must(exec.Command("sh", "-c", `"$0" "$2" | "$1" -Xq "$3"`, install.Program("pg_dump"), install.Program("psql"), r.url("shop"), r.url("loaded")))
	}))
	reportRatio(b, paddock, backups)
	b.ReportMetric(float64(dumps[0])/float64(paddock[len(paddock)/2]), "times-quicker-than-dump")
}

// BenchmarkSmallWorktree sets a worktree's first `up` against a first `up` that runs initdb.
func BenchmarkSmallWorktree(b *testing.B) {
	r, _, linked := newWorktreeRig(b)
	alone := filepath.Join(b.TempDir(), "paddock.yaml")
	r.check(os.WriteFile(alone, []byte(clusterInWorktrees), 0o600))
	var copies, initdbs []time.Duration
	for b.Loop() {
		copies, initdbs = append(copies, r.timeFirstUp(linked)), append(initdbs, r.timeFirstUp(alone))
	}
	reportRatio(b, copies, initdbs)
}
