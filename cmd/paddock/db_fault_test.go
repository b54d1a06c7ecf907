package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/pg"
)

var dataRounds = flag.Int("data.rounds", 2, "kills in each test of db load and db upgrade")

// A saboteur kills a command, or the supervisor, at a random instant of the time that the command takes.
type saboteur struct {
	*world
	random *rand.Rand
	takes  time.Duration
	count  map[string]int
}

// newSaboteur lets the command run once, to time it.
func newSaboteur(w *world, args ...string) *saboteur {
	began := time.Now()
	w.run(args...)
	s := &saboteur{w, rand.New(rand.NewPCG(*faultSeed, 0)), time.Since(began), map[string]int{}}
	w.t.Cleanup(func() { w.t.Logf("seed %d: %v", *faultSeed, s.count) })
	return s
}

func (s *saboteur) strike(args ...string) (succeeded bool) {
	command := s.start("paddock", args...)
	select {
	case <-command.done:
	case <-time.After(time.Duration(s.random.Int64N(int64(s.takes)))):
	}
	switch victim := s.random.IntN(3); {
	case !command.running():
		s.count["too late"]++
		s.takes = s.takes * 9 / 10
	case victim == 0:
		kill(s.processes("paddock serve")...)
		s.count["supervisor killed"]++
	default:
		_ = command.cmd.Process.Signal(syscall.SIGKILL)
		s.count["command killed"]++
	}
	return command.wait() == 0
}

func (s *saboteur) goesOn() bool {
	return s.count["supervisor killed"]+s.count["command killed"] < *dataRounds
}

func (w *world) addUser() { w.run("db", "execute", "insert into users (email) values (random())") }

func TestKillsDuringALoad(t *testing.T) {
	w := newPostgresWorld(t, extendedShop)
	w.write("shop.sql", filledShop)
	w.run("up", "-d")
	w.run("db", "dump", "shop.dump")
	dumped, load := w.checksums(), []string{"db", "load", "shop.dump", "--yes"}
	for s := newSaboteur(w, load...); s.goesOn(); {
		w.addUser()
		before := w.checksums()
		succeeded := s.strike(load...)
		// The server finishes a swap that it has been sent.
		w.eventually("its sessions have ended", func() bool {
			return w.dbRows("select count(*) from pg_locks where locktype = 'advisory'", "-d", "postgres") == "[[0]]"
		})
		if after := w.checksums(); after != dumped && (succeeded || after != before) {
			t.Fatalf("succeeded: %v\nbefore: %s\ndumped: %s\nafter:  %s", succeeded, before, dumped, after)
		}
	}
	w.run(load...)
	equal(t, "leftovers", w.dbRows(leftovers), "[[0]]")
}

func TestKillsDuringAClusterUpgrade(t *testing.T) {
	older, newer := twoVersions(t)
	w := newPostgresWorld(t, "")
	w.setVersion(older)
	w.write("shop.sql", filledShop)
	w.run("up", "-d")
	w.run("db", "snapshot")
	data, before := w.clusterData(), w.checksums()
	w.setVersion(newer)
	s := newSaboteur(w, "db", "upgrade")
	for succeeded := true; ; succeeded = s.strike("db", "upgrade") {
		// Either there is no new data, or it is whole.
		if w.try("up", "-d").code == 0 {
			equal(t, "version", w.serverMajor(), newer)
			equal(t, "the new data", w.checksums(), before)
		} else if succeeded || exists(pg.AsideDir(data, newer)) {
			t.Fatal("it was upgraded, and does not start:\n", w.try("up", "-d").all())
		}
		w.setVersion(older)
		w.run("up", "-d")
		equal(t, "version", w.serverMajor(), older)
		equal(t, "the old data", w.checksums(), before)
		equal(t, "snapshots", len(w.snapshots()), 1)
		equal(t, "the work folder is there", exists(filepath.Join(filepath.Dir(data), "upgrading")), false)
		if !s.goesOn() {
			return
		}
		must(t, os.RemoveAll(pg.AsideDir(data, newer)))
		w.addUser()
		before = w.checksums()
		w.setVersion(newer)
	}
}

// onSmallDisk puts a folder of the data directory on a tmpfs, and returns a way to set how much of it is free.
func (w *world) onSmallDisk(folder string) (leave func(mib int64)) {
	dir := filepath.Join(w.data, folder)
	must(w.t, os.MkdirAll(dir, 0o700))
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", dir).CombinedOutput(); err != nil {
		w.t.Skipf("cannot mount a tmpfs, which takes root on Linux: %s", output)
	}
	w.t.Cleanup(func() {
		w.try("down", "--force")
		_ = exec.Command("umount", "--lazy", dir).Run()
	})
	return func(mib int64) {
		w.shell(fmt.Sprintf("mount -o remount,size=%d '%s'", disk.Usage(dir)+mib<<20, dir))
	}
}

func TestAFullDiskDuringALoad(t *testing.T) {
	w := newPostgresWorld(t, extendedShop)
	leave := w.onSmallDisk("clusters")
	w.write("shop.sql", filledShop)
	w.write("big.sql", "create table big as select n, repeat('x', 1000) from generate_series(1, 60000) n;")
	w.run("up", "-d")
	before := w.checksums()
	// The disk fills as the database is made, and then as it is filled.
	for _, mib := range []int64{2, 30} {
		leave(mib)
		contains(t, w.exits(1, "db", "load", "big.sql", "--yes").stderr, "as it was")
		leave(300)
		w.eventually("it has recovered", func() bool { return w.try("up", "-d").code == 0 && w.try("db", "query", "select").code == 0 })
		equal(t, "checksums", w.checksums(), before)
	}
	w.run("db", "load", "big.sql", "--yes")
	equal(t, "leftovers", w.dbRows(leftovers), "[[0]]")
}

func TestAFullDiskDuringAClusterUpgrade(t *testing.T) {
	older, newer := twoVersions(t)
	w := newPostgresWorld(t, "")
	leave := w.onSmallDisk("clusters")
	w.setVersion(older)
	w.write("shop.sql", filledShop)
	w.run("up", "-d")
	before, size := w.checksums(), disk.Usage(w.clusterData())>>20
	w.setVersion(newer)
	// The disk fills in the copy, in initdb and in pg_upgrade.
	for _, mib := range []int64{size / 2, size + 20, size + 45} {
		leave(mib)
		contains(t, w.exits(1, "db", "upgrade").stderr, "as it was")
	}
	leave(300)
	w.run("db", "upgrade")
	equal(t, "checksums", w.checksums(), before)
}
