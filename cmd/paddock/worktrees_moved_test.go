package main

import "testing"

func TestAMainCheckoutIsFollowedThroughItsWorktrees(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	main.run("up", "-d")
	main.setRows("mine")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")

	moved := main.movedTo("code/shop")
	contains(t, feature.exits(2, "up", "-d").stderr, "git worktree repair")
	moved.runGit("worktree", "repair")
	contains(t, feature.run("prune", "--data", "--yes").stdout, "Nothing to prune")
	equal(t, "where the main checkout is", feature.checkouts()[0].Project.Path, moved.dir)
	equal(t, "its rows", moved.rows(), "mine")
}

func TestAMovedWorktreeLeavesItsOldPathToTheNext(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	first := main.addWorktree("feature")
	first.run("up", "-d")
	first.setRows("the first's")
	main.runGit("worktree", "move", first.dir, first.dir+"-on")
	main.runGit("worktree", "add", "-qb", "next", first.dir)
	next, moved := first, main.in("feature-on")
	next.run("up", "-d")
	moved.run("up", "-d")
	equal(t, "its folder", moved.run("exec", "store", "--", "pwd").stdout, moved.dir+"\n")
	equal(t, "its rows", moved.rows(), "the first's")
	equal(t, "the next one's rows", next.rows(), "new")
}

func TestANewCloneAtTheOldPathRemovesNoWorktree(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	old := main.movedTo("old")
	old.runGit("clone", "-q", ".", main.dir)
	contains(t, old.run("prune", "--dry-run").stdout, "Nothing to prune")
	old.runGit("worktree", "repair")
	contains(t, old.run("prune", "--dry-run").stdout, "Nothing to prune")
}
