//go:build unix

package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// copyFaults makes, pulls, moves and removes a worktree while its main checkout is written to.
type copyFaults struct {
	*faults
	main *stack
}

func beginCopies(f *faults) func() { return beginCopiesOf(f, newRedis(f), faultRedis) }

func beginClusterCopies(f *faults) func() { return beginCopiesOf(f, newCluster(f), faultCluster) }

func beginCopiesOf(f *faults, store *resident, file string) func() {
	c := copyFaults{f, f.settleIn(store)}
	f.write("paddock.yaml", "worktrees: {}\n"+file)
	f.commitAll()
	mixed := f.underWrites(f.mixedRound())
	return func() {
		if len(f.stacks) == 1 {
			c.add()
		} else {
			pick(f, []func(){c.pull, c.pull, c.move, c.remove, c.remove, mixed})()
		}
		// Each store gets a write that the other must never have.
		for _, s := range f.stacks {
			f.holds(s.ledger().Write())
			f.count["acknowledged writes"]++
		}
		for _, s := range f.stacks {
			f.holds(s.ledger().Check())
		}
	}
}

// copyWhile runs what makes a copy, and returns the ledger that the copy should have.
func (c copyFaults) copyWhile(work func()) *oracle.Ledger {
	original := c.main.ledger()
	copied := original.Copy()
	copied.Store.Client = original.Store.Client
	c.whileWriting(work)
	copied.Allow(original)
	return copied
}

func (c copyFaults) add() {
	original := c.main.residents[0]
	store := &resident{id: original.id, keeps: original.keeps, program: original.program}
	linked := &stack{world: c.addWorktree(fmt.Sprint("tree", c.round)), residents: []*resident{store}}
	c.stacks = append(c.stacks, linked)
	c.note("worktrees made")
	store.ledger = c.copyWhile(func() {
		switch c.random.IntN(4) {
		case 0:
			c.cutShort(c.launch(linked, "up", "-d"))
		case 1:
			// The copy is then one of files, unless the original starts meanwhile.
			c.down(c.main)
			first := c.launch(linked, "up", "-d")
			c.awaitInstant(first)
			c.up(c.main)
			c.finish(first, 0)
		}
		c.up(linked)
		c.converge()
	})
}

// pull must leave the old data or the new, and the new if it has succeeded.
func (c copyFaults) pull() {
	linked, succeeded := c.stacks[1], true
	store := linked.residents[0]
	touch(store)
	c.note("pulls")
	pulled := c.copyWhile(func() {
		if c.random.IntN(2) == 0 {
			c.during(linked, "pull", "--yes")
		} else {
			succeeded = c.cutShort(c.launch(linked, "pull", "--yes"))
		}
		c.converge()
	})
	// A cluster's copy has new passwords.
	store.ledger.Store.URL = nil
	pulled.Store = linked.ledger().Store
	if err := pulled.Check(); err == nil || succeeded {
		store.ledger = pulled
	} else if oldErr := store.ledger.Check(); oldErr != nil {
		c.holds(errors.Join(fmt.Errorf("as new data: %w", err), fmt.Errorf("as old data: %w", oldErr)))
	}
}

// move may leave a new worktree at the old path, which then wants a project of its own.
func (c copyFaults) move() {
	linked := c.stacks[1]
	from, to := filepath.Base(linked.dir), fmt.Sprint("moved", c.round)
	c.runGit("worktree", "move", linked.dir, filepath.Join(c.root, to))
	linked.world = c.in(to)
	touch(linked.residents...)
	c.note("worktrees moved", from, to)
	if c.random.IntN(2) == 0 {
		c.addWorktree(from + "-next")
		c.runGit("worktree", "move", filepath.Join(c.root, from+"-next"), filepath.Join(c.root, from))
		next := &stack{world: c.in(from)}
		c.during(next, "up", "-d")
		c.during(next, "down", "--delete-data", "--yes")
		c.runGit("worktree", "remove", "--force", next.dir)
	}
	c.converge()
}

// remove sees that the worktree stops and its data goes, while the main checkout's stays.
func (c copyFaults) remove() {
	linked := c.stacks[1]
	store := linked.residents[0]
	c.stacks = c.stacks[:1]
	c.runGit("worktree", "remove", "--force", linked.dir)
	c.note("worktrees removed")
	switch c.random.IntN(4) {
	case 0:
		c.killSupervisor()
		c.run("up", "-d")
		c.await(func() error { return c.look().Gone(store.folder) })
	case 1:
		c.cutShort(c.launch(c.main, "prune", "--data", "--yes"))
	}
	c.during(c.main, "prune", "--data", "--yes")
	c.checkGone(store)
	equal(c.t, "its data is left", exists(store.folder), false)
	c.converge()
}
