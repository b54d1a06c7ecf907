package dbtools

import (
	"context"
	"errors"
	"fmt"

	"github.com/paddock-run/paddock/internal/core/api"
)

// Create makes a database. owner and template may be empty.
func (c Cluster) Create(ctx context.Context, name, owner, template string) error {
	if err := c.guard("create", name); err != nil {
		return err
	}
	if _, declared := c.Login(name); declared {
		// An empty one would be taken for finished, and its init scripts never run.
		return api.Usagef("%q is declared, so `paddock up -d %s` creates it and `paddock db reset` makes it anew", name, c.ID)
	}
	statement := "create database " + identifier(name)
	for _, option := range [][2]string{{"owner", owner}, {"template", template}} {
		if keyword, value := option[0], option[1]; value != "" {
			if err := checkName("database's "+keyword, value); err != nil {
				return err
			}
			statement += " " + keyword + " " + identifier(value)
		}
	}
	conn, err := c.connect(ctx, c.User, 0)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// Drop ends a database's sessions and drops it. Its snapshots stay.
func (c Cluster) Drop(ctx context.Context, name string, confirm Confirm) error {
	if err := c.guard("drop", name); err != nil {
		return err
	}
	return c.administerAsking(ctx, confirm, func(a admin, confirm Confirm) error {
		if entry, err := a.find(ctx, name); err != nil {
			return err
		} else if entry == nil {
			return c.errNoDatabase(name)
		}
		if err := confirm(fmt.Sprintf("drop the database %q of %s, with all its data", name, c.ID)); err != nil {
			return err
		}
		return a.drop(ctx, name)
	})
}

// ErrInterrupted is what the apply of a Reset returns when the user will not wait for it.
var ErrInterrupted = errors.New("interrupted")

// Reset makes a declared database as the file declares it. apply has the cluster create what it lacks.
// Meanwhile the old database is a snapshot, so that it can be restored even if this process is killed.
func (c Cluster) Reset(ctx context.Context, name string, confirm Confirm, apply func(context.Context) error) error {
	if err := c.guard("reset", name); err != nil {
		return err
	}
	if _, declared := c.Login(name); !declared {
		return api.Usagef("%s does not declare %q, so there is nothing to reset it to; use `paddock db drop` and `paddock db create`", c.ID, name)
	}
	var old *label
	err := c.administerAsking(ctx, confirm, func(a admin, confirm Confirm) error {
		entry, err := a.find(ctx, name)
		if err != nil || entry == nil {
			return err
		}
		if err := confirm(fmt.Sprintf("delete all data in the database %q of %s", name, c.ID)); err != nil {
			return err
		}
		if old, err = a.newLabel(ctx, entry, "", "before-reset-"); err != nil {
			return err
		}
		return a.exclusively(ctx, append(old.seal(name), rename(name, old.storedAs()))...)
	})
	if err != nil {
		return err
	}
	// No connection is held meanwhile, since the apply may restart the server.
	failure := apply(ctx)
	if old == nil {
		return failure
	}
	ctx = context.WithoutCancel(ctx)
	err = c.administer(ctx, func(a admin) error {
		if fresh, err := a.find(ctx, name); err != nil {
			return err
		} else if failure == nil && fresh != nil {
			return a.drop(ctx, old.storedAs())
		} else if failure == nil {
			failure = fmt.Errorf("%s did not create it", c.ID)
		}
		return a.replace(ctx, name, old.storedAs(), allowConnections(old.storedAs(), true), comment(old.storedAs(), old.Comment))
	})
	switch {
	case err != nil && failure != nil:
		return fmt.Errorf("cannot reset %q: %v; nor put it back: %v; its data is in the snapshot %s", name, failure, err, old.Name)
	case err != nil:
		return fmt.Errorf("%q was reset, but its old data stays in the snapshot %s: %v", name, old.Name, err)
	case errors.Is(failure, ErrInterrupted):
		return fmt.Errorf("%w, so %q is as it was; `paddock up -d %s` makes the cluster ready again", failure, name, c.ID)
	case failure != nil:
		// With the database back, this clears the failure from the cluster's state.
		_ = apply(ctx)
		return fmt.Errorf("cannot reset %q, so it is as it was: %w", name, failure)
	}
	return nil
}
