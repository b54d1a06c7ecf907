package dbtools

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/paddock-run/paddock/internal/base/await"
	"github.com/paddock-run/paddock/internal/base/pg"
)

// Loaded says what a load did.
type Loaded struct {
	Cluster  string `json:"cluster"`
	Database string `json:"database"`
	Owner    string `json:"owner"`
	// MissingRoles are those that the dump names and the cluster lacks.
	MissingRoles []string `json:"missing_roles"`
}

// A load builds a database from a dump, under a scratch name.
type load struct {
	Cluster
	caller map[string]string
	// holder has the lock that keeps the scratch database from being swept away.
	holder         *pgx.Conn
	scratch, owner string
	// standIn is true if a superuser with the scratch name works in the owner's place.
	// A dump needs that right for its extensions, and so a kill cannot leave the owner with it.
	standIn bool
}

// Load replaces a database, which may be absent, with a dump in any format. Until the whole
// dump has loaded the database is untouched, and the cluster is open to the other tools.
func (c Cluster) Load(ctx context.Context, database string, dump io.Reader, caller map[string]string, confirm Confirm) (Loaded, error) {
	if err := c.guard("load", database); err != nil {
		return Loaded{}, err
	}
	holder, err := c.connect(ctx, c.User, 0)
	if err != nil {
		return Loaded{}, err
	}
	defer holder.Close(ctx)
	login, _ := c.Login(database)
	l := &load{Cluster: c, caller: caller, holder: holder, scratch: scratchName(), owner: login.User}
	old, err := admin{worker: holder}.find(ctx, database)
	if err != nil {
		return Loaded{}, err
	} else if old != nil {
		l.owner = old.Owner
		if err := confirm(fmt.Sprintf("replace all data in the database %q of %s with the dump", database, c.ID)); err != nil {
			return Loaded{}, err
		}
	}
	missing, err := l.build(ctx, old, dump)
	if err != nil {
		l.discard(ctx)
		return Loaded{}, fmt.Errorf("cannot load the dump, so %q is as it was: %w", database, cmp.Or(context.Cause(ctx), err))
	}
	if err := c.administer(ctx, func(a admin) error { return l.swapIn(ctx, a, database, old != nil) }); err != nil {
		l.discard(ctx)
		return Loaded{}, fmt.Errorf("cannot put the loaded database in the place of %q: %w", database, err)
	}
	return Loaded{Cluster: c.ID, Database: database, Owner: l.owner, MissingRoles: missing}, nil
}

func (l *load) build(ctx context.Context, old *catalogEntry, dump io.Reader) (missingRoles []string, err error) {
	if err := l.create(ctx, old); err != nil {
		return nil, err
	}
	rewrite, err := l.newRewriter(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.run(ctx, dump, rewrite); err != nil {
		return nil, err
	}
	return rewrite.missingRoles(), l.handOver(ctx)
}

func (l *load) create(ctx context.Context, old *catalogEntry) error {
	if _, err := l.holder.Exec(ctx, "select pg_advisory_lock($1, hashtext($2))", scratchLock, l.scratch); err != nil {
		return err
	}
	// What a killed load left may be filling the disk.
	if err := l.sweep(ctx); err != nil {
		return err
	}
	create := "create database " + identifier(l.scratch) + " template template0 owner " + identifier(l.owner)
	if old != nil {
		var locale string
		if err := l.holder.QueryRow(ctx, `select format(' encoding %s lc_collate %L lc_ctype %L', encoding, datcollate, datctype)
			from pg_database where oid = $1`, old.OID).Scan(&locale); err != nil {
			return err
		}
		create += locale
	}
	if _, err := l.holder.Exec(ctx, create); err != nil {
		return err
	}
	err := l.holder.QueryRow(ctx, "select current_setting('is_superuser')::bool and not rolsuper from pg_roles where rolname = $1", l.owner).Scan(&l.standIn)
	if err == nil && l.standIn {
		_, err = l.holder.Exec(ctx, "create role "+identifier(l.scratch)+" superuser nologin")
	}
	return err
}

func (l *load) newRewriter(ctx context.Context) (*rewriter, error) {
	roles, err := collect[struct {
		Name   string
		MayOwn bool
	}](ctx, l.holder, "select rolname, not rolsuper and pg_has_role(oid, 'member') from pg_roles")
	r := &rewriter{owner: l.owner, mayOwn: map[string]bool{}, missing: map[string]bool{}}
	for _, role := range roles {
		r.mayOwn[role.Name] = role.MayOwn
	}
	version := l.holder.PgConn().ParameterStatus("server_version")
	r.major, _ = strconv.Atoi(leadingNumber().FindString(version))
	return r, err
}

// run sends the dump through psql, and succeeds only if both got to its end.
func (l *load) run(ctx context.Context, dump io.Reader, rewrite *rewriter) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	environment, err := l.environment(ctx, l.User.To(l.scratch), l.caller)
	if err != nil {
		return err
	}
	role := l.owner
	if l.standIn {
		role = l.scratch
	}
	environment["PGCLIENTENCODING"] = "UTF8"
	environment["PGOPTIONS"] = "-c client_min_messages=error -c statement_timeout=0 -c default_transaction_read_only=off -c role=" +
		strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(role)
	// Without the commit, SQL that ends inside a transaction would pass and leave nothing.
	psql := newProgram(ctx, l.Install, environment, "psql", "--no-psqlrc", "--no-password", "--quiet", "--set", "ON_ERROR_STOP=1", "--file", "-", "--command", "commit")
	input, err := psql.StdinPipe()
	if err == nil {
		err = psql.Start()
	}
	if err != nil {
		return psql.explain(err)
	}
	fed := make(chan error, 1)
	go func() {
		fed <- l.feed(ctx, input, dump, rewrite, environment)
		_ = input.Close()
	}()
	failure := psql.explain(psql.Wait())
	if failure != nil && len(fed) == 0 {
		// The feed may be waiting on a pipe that never ends.
		return failure
	}
	unread, err := await.Result(ctx, func() (error, error) { return <-fed, nil })
	if errors.Is(unread, errNotTaken) {
		return cmp.Or(failure, unread)
	}
	// A dump that is cut short also ends in half a statement, but that is not the cause.
	return cmp.Or(err, unread, failure)
}

// feed writes a dump of any format as SQL.
func (l *load) feed(ctx context.Context, to io.Writer, dump io.Reader, rewrite *rewriter, environment map[string]string) error {
	from := bufio.NewReaderSize(dump, bufferSize)
	const tarMagicAt = 257
	start, _ := from.Peek(tarMagicAt + len("ustar"))
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(from)
		if err != nil {
			return fmt.Errorf("cannot read it as gzip: %w", err)
		}
		return l.feed(ctx, to, unzipped, rewrite, environment)
	case bytes.HasPrefix(start, []byte("PGDMP")):
		return l.feedArchive(ctx, to, from, rewrite, environment, "custom")
	case bytes.HasPrefix(start, []byte("toc.dat\x00")) && bytes.HasSuffix(start, []byte("ustar")):
		return l.feedArchive(ctx, to, from, rewrite, environment, "tar")
	case bytes.IndexByte(start, 0) >= 0:
		return errors.New("it is neither SQL, gzip nor an archive of pg_dump's; unpack it first, or save it as UTF-8")
	default:
		return copySQL(to, from, rewrite)
	}
}

// feedArchive has pg_restore turn an archive into SQL, so that all formats load by the same rules.
func (l *load) feedArchive(ctx context.Context, to io.Writer, archive io.Reader, rewrite *rewriter, environment map[string]string, format string) error {
	install := l.Install
	// Only a pg_restore as new as the archive can read it.
	if all := pg.Installs(l.caller["PATH"]); len(all) > 0 && all[0].Major > install.Major {
		install = all[0]
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	restore := newProgram(ctx, install, environment, "pg_restore", "--format", format, "--file", "-")
	restore.Stdin = archive
	sql, err := restore.StdoutPipe()
	if err == nil {
		err = restore.Start()
	}
	if err != nil {
		return restore.explain(err)
	}
	err = copySQL(to, bufio.NewReaderSize(sql, bufferSize), rewrite)
	if err != nil && !errors.Is(err, errCutShort) && !errors.Is(err, errEmpty) {
		cancel()
		_ = restore.Wait()
		return err
	}
	return cmp.Or(restore.explain(restore.Wait()), err)
}

// handOver gives the owner what the stand-in made.
func (l *load) handOver(ctx context.Context) error {
	if !l.standIn {
		return nil
	}
	conn, err := l.connect(ctx, l.User.To(l.scratch), 0)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// Only a superuser can be given an event trigger. This is one transaction, so nobody else sees the right.
	_, err = conn.Exec(ctx, fmt.Sprintf("alter role %[1]s superuser; reassign owned by %[2]s to %[1]s; alter role %[1]s nosuperuser; drop owned by %[2]s; drop role %[2]s",
		identifier(l.owner), identifier(l.scratch)))
	return err
}

// swapIn keeps what a dump does not hold: the database's own settings, grants, comment and connection limit.
func (l *load) swapIn(ctx context.Context, a admin, database string, confirmed bool) error {
	old, err := a.find(ctx, database)
	if err != nil {
		return err
	} else if old == nil {
		return a.replace(ctx, database, l.scratch)
	} else if !confirmed {
		return errAppeared
	}
	statements, err := a.properties(ctx, l.scratch, old, old)
	if err != nil {
		return err
	}
	limit := fmt.Sprintf("alter database %s connection limit %d", identifier(l.scratch), old.ConnectionLimit)
	return a.replace(ctx, database, l.scratch, append(statements, comment(l.scratch, old.Comment), limit)...)
}

// discard drops the scratch database now if it can. Otherwise a later sweep does.
func (l *load) discard(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	_, _ = l.holder.Exec(ctx, "select pg_advisory_unlock_all()")
	_ = l.sweep(ctx)
}
