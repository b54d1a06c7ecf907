package main

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestAFullDiskDuringASetupOrItsCopy(t *testing.T) {
	main := inGit(newWorld(t, `
worktrees: {}
processes:
  store:
    command: exec fixture serve
    port: auto
    data: true
    setup: head -c 5000000 /dev/zero > "$DATA_DIR/rows"
    copy: head -c 90000000 /dev/zero > "$DATA_DIR/rows"
`))
	leave := main.onSmallDisk("data")
	size := func(w *world) string {
		return w.run("exec", "store", "--", "sh", "-c", `wc -c < "$DATA_DIR/rows"`).stdout
	}
	leave(2)
	contains(t, main.exits(1, "up", "-d").stderr, "No space left", "not kept")
	leave(100)
	main.run("up", "-d")
	equal(t, "what the setup wrote", size(main), "5000000\n")

	// The second time there seems to be room, and the disk fills half-way.
	feature := main.addWorktree("feature")
	for mib, want := range map[int64]string{2: "is free; make room", 60: "No space left"} {
		leave(mib)
		contains(t, feature.exits(1, "up", "-d").stderr, want)
		halves, _ := filepath.Glob(filepath.Join(main.data, "data", "feature-*", "store", "*", "*"))
		equal(t, "what is left of the copy", fmt.Sprint(halves), "[]")
	}
	leave(200)
	feature.run("up", "-d")
	equal(t, "what the copy wrote", size(feature), "90000000\n")
}

func TestAFullDiskDuringAnInitScriptOrAPull(t *testing.T) {
	main := newPostgresWorld(t, "worktrees: {}\npostgres: {db: {databases: {shop: {}}}}")
	leave := main.onSmallDisk("clusters")
	main.commitAll()
	main.run("up", "-d")
	main.sql("create table t as select 'mine' v")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	feature.sql("insert into t values ('feature')")
	leave(20)
	contains(t, feature.exits(1, "pull", "--yes").stderr, "is free; make room")
	equal(t, "the rows after a refused pull", feature.tableRows(), "mine feature")
	feature.run("down", "--delete-data", "--yes")

	main.write("big.sql", "create table big as select n, repeat('x', 1000) from generate_series(1, 40000) n;")
	main.edit("shop: {}", "shop: {}, big: {init: [big.sql]}")
	leave(20)
	main.exits(1, "up", "-d")
	leave(300)
	main.eventually("it has recovered", func() bool { return main.try("up", "-d").code == 0 })
	equal(t, "the script's rows", main.sql("select count(*) from big", "-d", "big"), "40000")
	equal(t, "the earlier row", main.sql("select v from t", "-d", "shop"), "mine")
}
