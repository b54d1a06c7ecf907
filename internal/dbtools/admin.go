package dbtools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/paddock-run/paddock/probes"
)

// A Confirm asks before data is destroyed, and refuses with an error. harm reads on from "This will".
type Confirm func(harm string) error

// An admin copies, renames and drops databases. A cluster has one at a time.
type admin struct {
	worker *pgx.Conn
	// evictor ends the sessions that the worker waits for.
	evictor *pgx.Conn
}

const (
	// adminLock is "paddock2" in ASCII.
	adminLock = 0x706164646f636b32
	// scratchLock, with the hash of a scratch database's name, is held by the load that is filling it.
	scratchLock = 0x70616464
)

func (c Cluster) withAdmin(ctx context.Context, work func(admin) error) error {
	var a admin
	var err error
	if a.worker, err = c.connect(ctx, c.User, 0); err != nil {
		return err
	}
	defer a.worker.Close(ctx)
	if a.evictor, err = c.connect(ctx, c.User, 0); err != nil {
		return err
	}
	defer a.evictor.Close(ctx)
	return work(a)
}

func (a admin) tryLock(ctx context.Context) (locked bool, err error) {
	err = a.worker.QueryRow(ctx, "select pg_try_advisory_lock($1)", int64(adminLock)).Scan(&locked)
	return locked, err
}

// administer runs work under the cluster's lock, so work must not wait for a person.
func (c Cluster) administer(ctx context.Context, work func(admin) error) error {
	return c.withAdmin(ctx, func(a admin) error {
		locked, err := a.tryLock(ctx)
		if err == nil && !locked {
			if c.Notify != nil {
				c.Notify("waiting for another `paddock db` command on " + c.ID)
			}
			_, err = a.worker.Exec(ctx, "select pg_advisory_lock($1)", int64(adminLock))
		}
		if err == nil {
			err = work(a)
		}
		if err == nil {
			a.dropLeftovers(ctx)
		}
		return err
	})
}

var (
	errUnconfirmed = errors.New("not confirmed yet")
	errAppeared    = errors.New("another command has changed what this would replace; run it again")
)

// administerAsking is administer for work that confirms before it changes anything.
// The question is asked with the lock let go, and the work then starts over.
func (c Cluster) administerAsking(ctx context.Context, confirm Confirm, work func(admin, Confirm) error) error {
	var asked string
	err := c.administer(ctx, func(a admin) error {
		return work(a, func(harm string) error {
			asked = harm
			return errUnconfirmed
		})
	})
	if !errors.Is(err, errUnconfirmed) {
		return err
	}
	if err := confirm(asked); err != nil {
		return err
	}
	return c.administer(ctx, func(a admin) error {
		return work(a, func(harm string) error {
			if harm != asked {
				return errAppeared
			}
			return nil
		})
	})
}

// sweep drops what killed runs left, unless another admin is at work and so will.
func (c Cluster) sweep(ctx context.Context) error {
	return c.withAdmin(ctx, func(a admin) error {
		locked, err := a.tryLock(ctx)
		if locked {
			a.dropLeftovers(ctx)
		}
		return err
	})
}

// dropLeftovers needs the cluster's lock. Under it, any scratch database or role that no load holds is what a killed run left.
func (a admin) dropLeftovers(ctx context.Context) {
	leftovers, _ := collect[struct{ Name string }](ctx, a.worker, `
		select datname from pg_database where strpos(datname, $1) = 1
		union select rolname from pg_roles where strpos(rolname, $1) = 1`, scratchPrefix)
	for _, leftover := range leftovers {
		var abandoned bool
		_ = a.worker.QueryRow(ctx, "select pg_try_advisory_lock($1, hashtext($2))", scratchLock, leftover.Name).Scan(&abandoned)
		if abandoned {
			_ = a.drop(ctx, leftover.Name)
			_, _ = a.worker.Exec(ctx, "drop role if exists "+identifier(leftover.Name))
		}
	}
}

// To copy, rename or drop a database the server locks it, which holds new sessions at the door, and then
// waits for the present ones to leave. Ending just those beats a pool that reconnects and, unlike
// ALLOW_CONNECTIONS false, leaves nothing to undo if this process is killed.
const evict = `
	select pg_terminate_backend(a.pid) from pg_stat_activity a
	where ` + otherSession + ` and a.pid <> $1 and a.datid in (
		select objid from pg_locks where pid = $1 and granted and locktype = 'object'
			and classid = 'pg_database'::regclass and mode in ('ShareLock', 'AccessExclusiveLock'))`

// exclusively runs statements, in one transaction, that need their databases to themselves.
func (a admin) exclusively(ctx context.Context, statements ...string) error {
	running, finish := context.WithCancel(ctx)
	evicted := make(chan error)
	pid := int64(a.worker.PgConn().PID())
	go func() {
		var err error
		_ = probes.Poll(running, func() bool {
			_, err = a.evictor.Exec(ctx, evict, pid)
			return err != nil
		})
		evicted <- err
	}()
	_, err := a.worker.Exec(ctx, strings.Join(statements, "; "))
	finish()
	if evictErr := <-evicted; err != nil && evictErr != nil {
		return fmt.Errorf("%w; its sessions could not be ended: %v", err, evictErr)
	}
	return err
}

func (a admin) drop(ctx context.Context, name string) error {
	return a.exclusively(ctx, "drop database "+identifier(name))
}

func rename(from, to string) string {
	return "alter database " + identifier(from) + " rename to " + identifier(to)
}

func comment(name, text string) string {
	return "comment on database " + identifier(name) + " is " + literal(text)
}

func allowConnections(name string, allow bool) string {
	return fmt.Sprintf("alter database %s allow_connections %t", identifier(name), allow)
}

// A catalogEntry is what pg_database has on one database.
type catalogEntry struct {
	OID             uint32
	Name, Owner     string
	Comment         string
	ConnectionLimit int
	HasGrants       bool
}

// find returns nil if there is no such database.
func (a admin) find(ctx context.Context, name string) (*catalogEntry, error) {
	entries, err := collect[catalogEntry](ctx, a.worker, `
		select oid, datname, pg_get_userbyid(datdba), coalesce(shobj_description(oid, 'pg_database'), ''), datconnlimit, datacl is not null
		from pg_database where datname = $1::text`, name)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return &entries[0], nil
}

// replace gives a database the name of another in one transaction, and only then drops that other.
func (a admin) replace(ctx context.Context, name, with string, first ...string) error {
	old, err := a.find(ctx, name)
	if err != nil {
		return err
	} else if old == nil {
		return a.exclusively(ctx, append(first, rename(with, name))...)
	}
	discarded := scratchName()
	if err := a.exclusively(ctx, append(first, rename(name, discarded), rename(with, name))...); err != nil {
		return err
	}
	// The work is done; if this fails, the sweep for scratch databases tries again.
	_ = a.drop(ctx, discarded)
	return nil
}

// copyOver makes target a copy of source's contents and settings, with the owner and grants of access.
// finish returns the last statements for the copy, which still has the name that it is given.
func (a admin) copyOver(ctx context.Context, target string, source, access *catalogEntry, finish func(name string) []string) error {
	scratch := scratchName()
	properties, err := a.properties(ctx, scratch, source, access)
	if err != nil {
		return err
	}
	if err := a.exclusively(ctx, fmt.Sprintf("create database %s template %s owner %s connection limit %d",
		identifier(scratch), identifier(source.Name), identifier(access.Owner), access.ConnectionLimit)); err != nil {
		return err
	}
	if err := a.replace(ctx, target, scratch, append(properties, finish(scratch)...)...); err != nil {
		return errors.Join(err, a.drop(ctx, scratch))
	}
	return nil
}
