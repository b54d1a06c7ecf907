package store

import (
	"errors"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/engine/desired"
)

// A Change holds the store's lock. Edit Next, commit it in one of the ways below, and End.
type Change struct {
	store *Store
	// Before is the state as it was at Begin, and Next begins as a copy of it.
	Before Snapshot
	Next   desired.State
}

// Begin waits for any other change to end. Do nothing slow until End.
func (s *Store) Begin() *Change {
	s.changing.Lock()
	before := s.Snapshot()
	return &Change{store: s, Before: before, Next: before.Clone()}
}

// End releases the lock.
func (c *Change) End() { c.store.changing.Unlock() }

// Commit stores a new selection, or fails and changes nothing.
func (c *Change) Commit() error {
	if err := c.store.save(c.Next); err != nil {
		return err
	}
	c.CommitUnsaved()
	return nil
}

// CommitLess is Commit for a smaller selection. It cannot fail, so that things can be stopped on a full disk.
func (c *Change) CommitLess() {
	s := c.store
	if err := s.save(c.Next); err != nil && !errors.Is(err, errEvicted) {
		// With nothing wanted, no file says the same.
		if len(c.Next.Wanted) > 0 || os.Remove(s.statePath()) != nil {
			s.options.Warn(fmt.Errorf("%w; a later supervisor may start again what was stopped", err))
		}
	}
	c.CommitUnsaved()
}

// CommitUnsaved makes a new selection in memory alone.
func (c *Change) CommitUnsaved() { c.store.set(c.Next, c.Before.Revision+1) }

// Adjust is for the loop, which changes only targets and generations. They take effect even if they cannot be stored.
func (c *Change) Adjust() error {
	// Stored first, so that nothing is done for a state that the next supervisor would not know of.
	defer c.store.set(c.Next, c.Before.Revision)
	return c.store.save(c.Next)
}

// AdjustSoon is Adjust for changes that come in bursts, and can share one write.
func (c *Change) AdjustSoon() {
	c.store.set(c.Next, c.Before.Revision)
	c.store.lazySaver.Changed()
}

// RemoveFiles deletes the project's stored state, its runners' records included.
func (c *Change) RemoveFiles() error {
	c.store.aboutIsSaved = false
	return os.RemoveAll(c.store.options.Dir)
}
