package main

import (
	"fmt"
	"os"
	"testing"
)

func followsAMove(t *testing.T, w *world) {
	id, port := w.status().Project.ID, w.run("exec", "store", "--", "printenv", "PORT").stdout
	moved := w.movedTo("elsewhere/shop")
	contains(t, moved.run("up", "-d").stderr, "has moved from "+w.dir)
	equal(t, "its id", moved.status().Project.ID, id)
	equal(t, "its rows", moved.rows(), "mine")
	equal(t, "its port", fmt.Sprintln(moved.port("store")), port)
	equal(t, "the servers", len(w.processes("fixture serve")), 1)
	contains(t, moved.run("prune", "--data", "--yes").stdout, "Nothing to prune")

	// A newcomer at the old path is another project.
	newcomer := w.in("project")
	newcomer.write("paddock.yaml", withStore)
	newcomer.run("up", "-d")
	equal(t, "the newcomer's rows", newcomer.rows(), "new")
	equal(t, "its rows", moved.rows(), "mine")
}

func TestAProjectFollowsItsFolder(t *testing.T) {
	runningAndStopped(t, withStore, outsideGit, followsAMove)
}

func TestAProjectFollowsItsCheckout(t *testing.T) {
	runningAndStopped(t, withStore, inGit, followsAMove)
}

func TestPruneKeepsARenamedProject(t *testing.T) {
	runningAndStopped(t, withStore, inGit, func(t *testing.T, w *world) {
		renamed := w.movedTo("renamed")
		contains(t, w.in("").run("prune", "--data", "--yes").stdout, "Nothing to prune", renamed.dir)
		equal(t, "its rows", renamed.rows(), "mine")
	})
}

func TestAFolderMadeAnewKeepsItsPathsData(t *testing.T) {
	runningAndStopped(t, withStore, inGit, func(t *testing.T, w *world) {
		before := w.pid("store")
		must(t, os.RemoveAll(w.dir))
		w.write("paddock.yaml", withStore)
		w.commitAll()
		contains(t, w.run("up", "-d").stderr, "was made anew, and keeps the data")
		equal(t, "its rows", w.rows(), "mine")
		equal(t, "it still runs in the deleted folder", w.pid("store") == before, false)
		w.wantNoDiff()
	})
}

func TestAWorktreeMadeAnewGetsNewData(t *testing.T) {
	runningAndStopped(t, withStore+"worktrees: {}", inWorktree, func(t *testing.T, w *world) {
		main := w.in("project")
		main.runGit("worktree", "remove", w.dir)
		main.addWorktree("feature")
		contains(t, w.run("up", "-d").stderr, "a new worktree, so it gets new data")
		equal(t, "its rows", w.rows(), "new")
		contains(t, w.run("checkouts").stdout, "removed", "no longer used")
		w.run("prune", "--data", "--yes")
		equal(t, "the data that is left", len(w.stateFiles("data/*/store")), 1)
		equal(t, "its rows", w.rows(), "new")
		equal(t, "the servers", len(w.processes("fixture serve")), 1)
	})
}

func TestTheSecondOfTwoClaimsIsBlocked(t *testing.T) {
	for _, first := range []string{"old", "clone"} {
		t.Run(first+" first", func(t *testing.T) {
			runningAndStopped(t, withStore, inGit, func(t *testing.T, clone *world) {
				old := clone.movedTo("old")
				old.runGit("clone", "-q", ".", clone.dir)
				early, late := old, clone
				if first == "clone" {
					early, late = clone, old
				}
				early.run("up", "-d")
				equal(t, "the first one's rows", early.rows(), "mine")
				late.exits(3, "env")
				contains(t, late.exits(3, "up", "-d").stderr, early.dir, "--take-data", "--new-data")
				late.run("up", "-d", "--take-data")
				equal(t, "the rows that it took", late.rows(), "mine")
				early.run("up", "-d", "--new-data")
				equal(t, "the other's rows", early.rows(), "new")
				equal(t, "the servers", len(old.processes("fixture serve")), 2)
			})
		})
	}
}

func TestACopyIsANewProject(t *testing.T) {
	runningAndStopped(t, withStore, inGit, func(t *testing.T, w *world) {
		copied := w.in("copy")
		must(t, os.CopyFS(copied.dir, os.DirFS(w.dir)))
		copied.run("up", "-d")
		equal(t, "the copy's rows", copied.rows(), "new")
		equal(t, "the original's rows", w.rows(), "mine")
	})
}
