//go:build unix

package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/paddock-run/paddock/probes"
)

// unfinishedComment is on a database that has its own name before it is whole.
const unfinishedComment = "paddock has not finished building this database"

func (s *survey) lookAtDatabases(ctx context.Context) error {
	all := s.databases
	if maintenance := s.user.Database; s.owned && !slices.ContainsFunc(all, func(d database) bool { return d.Name == maintenance }) {
		extra := database{login: s.user}
		extra.Name = maintenance
		all = append([]database{extra}, all...)
	}
	for _, declared := range all {
		path := "databases." + declared.Name
		owner, isWhole, err := s.findDatabase(ctx, declared.Name)
		if err != nil {
			return err
		} else if !isWhole {
			s.differs(path, "", "created", func(ctx context.Context) error { return s.createDatabase(ctx, declared) })
			continue
		}
		if wanted := declared.login.User; owner != wanted && (s.owned || declared.Owner != "") {
			s.differs(path+".owner", owner, wanted, func(ctx context.Context) error {
				s.joinRole(ctx, wanted)
				return s.statement("alter database " + identifier(declared.Name) + " owner to " + identifier(wanted))(ctx)
			})
		}
		if err := s.lookAtExtensions(ctx, declared); err != nil {
			return err
		}
	}
	return nil
}

// findDatabase gives no owner for one that does not exist.
func (s *survey) findDatabase(ctx context.Context, name string) (owner string, isWhole bool, err error) {
	err = s.conn.QueryRow(ctx, "select pg_get_userbyid(datdba), shobj_description(oid, 'pg_database') is distinct from $2 from pg_database where datname = $1",
		name, unfinishedComment).Scan(&owner, &isWhole)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return owner, isWhole, err
}

// joinRole lets a user who is no superuser give a database to another role. If it may not, what follows says so.
func (s *survey) joinRole(ctx context.Context, role string) {
	if role != s.admin.User && s.conn.PgConn().ParameterStatus("is_superuser") != "on" {
		_ = s.statement("grant " + identifier(role) + " to current_user")(ctx)
	}
}

// isPlainRole reports whether a role is one of paddock's own cluster that is no superuser.
func (s *survey) isPlainRole(name string) bool {
	return s.owned && slices.ContainsFunc(s.roles, func(r role) bool { return r.Name == name && !r.Superuser })
}

func (s *survey) lookAtExtensions(ctx context.Context, declared database) error {
	if len(declared.Extensions) == 0 {
		return nil
	}
	var installed []string
	err := s.in(ctx, declared.Name, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "select array_agg(extname::text) from pg_extension").Scan(&installed)
	})
	for _, name := range declared.Extensions {
		if !slices.Contains(installed, name) {
			s.differs("databases."+declared.Name+".extensions."+name, "", "created", func(ctx context.Context) error {
				return s.createExtensions(ctx, declared.Name, declared.login.User, name)
			})
		}
	}
	return err
}

// createExtensions gives them to the database's owner where it can, or that could not load its own dump.
func (s *survey) createExtensions(ctx context.Context, database, owner string, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	var statements []string
	for _, name := range names {
		statements = append(statements, "create extension if not exists "+identifier(name)+" cascade")
	}
	if s.isPlainRole(owner) {
		// Several statements in one string are one transaction, so nobody else sees the right.
		role := identifier(owner)
		statements = slices.Concat([]string{"alter role " + role + " superuser", "set local role " + role}, statements, []string{"reset role", "alter role " + role + " nosuperuser"})
	}
	return s.in(ctx, database, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, strings.Join(statements, "; "))
		return err
	})
}

// createDatabase makes a database with all its scripts, or not at all.
func (s *survey) createDatabase(ctx context.Context, declared database) error {
	scripts, err := listScripts(declared.scripts)
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(declared.Name))
	// Projects that share a cluster take turns. The lock ends with the survey's connection at the latest.
	turn := int64(binary.BigEndian.Uint64(sum[:]))
	if _, err := s.conn.Exec(ctx, "select pg_advisory_lock($1)", turn); err != nil {
		return err
	}
	defer func() { _, _ = s.conn.Exec(ctx, "select pg_advisory_unlock($1)", turn) }()
	if _, isWhole, err := s.findDatabase(ctx, declared.Name); err != nil || isWhole {
		return err
	}
	if err := s.aboutToCreate(declared.Name); err != nil {
		return err
	}
	var roles []string
	if err := s.conn.QueryRow(ctx, "select array_agg(rolname::text) from pg_roles").Scan(&roles); err != nil {
		return err
	}

	temporary := fmt.Sprintf("paddock_tmp_%x", sum[:8])
	// pg_cron installs only in the database that its setting names.
	run := scriptRun{survey: s, declared: declared, building: temporary, underOwnName: slices.Contains(declared.Extensions, "pg_cron")}
	for err = s.build(ctx, run, scripts); errors.Is(err, errRoleExists) || errors.Is(err, errNamesDatabase); err = s.build(ctx, run, scripts) {
		// Roles belong to no database, so they outlast a reset, and a script that was cut short.
		run.rolesMayExist = true
		run.underOwnName = run.underOwnName || errors.Is(err, errNamesDatabase)
	}
	if err != nil {
		_ = s.dropUnfinished(ctx, declared.Name, temporary)
		s.dropRolesBut(ctx, roles)
	}
	return err
}

// build works under a temporary name, so that one with the declared name has had all its scripts.
func (s *survey) build(ctx context.Context, run scriptRun, scripts []string) error {
	declared, temporary := run.declared, identifier(run.building)
	// One is left when a supervisor dies in the middle.
	if err := s.dropUnfinished(ctx, declared.Name, run.building); err != nil {
		return err
	}
	s.joinRole(ctx, declared.login.User)
	if err := s.statement("create database " + temporary + " owner " + identifier(declared.login.User))(ctx); err != nil {
		return err
	}
	rename := "alter database " + temporary + " rename to " + identifier(declared.Name)
	finish := rename
	if run.underOwnName {
		if err := s.statement("comment on database " + temporary + " is " + literal(unfinishedComment) + "; " + rename)(ctx); err != nil {
			return err
		}
		run.building, finish = declared.Name, "comment on database "+identifier(declared.Name)+" is null"
	}
	if err := s.createExtensions(ctx, run.building, declared.login.User, declared.Extensions...); err != nil {
		return err
	}
	if err := run.all(ctx, scripts); err != nil {
		return err
	}
	// A backend outlives its client by a moment, and the rename would wait 100 ms for it.
	if err := s.evict(ctx, run.building); err != nil {
		return err
	}
	return s.statement(finish)(ctx)
}

// dropRolesBut removes the roles that a failed script made. In an existing cluster someone else may have made one meanwhile.
func (s *survey) dropRolesBut(ctx context.Context, earlier []string) {
	var made []string
	if s.owned {
		_ = s.conn.QueryRow(ctx, "select array_agg(rolname::text) from pg_roles where rolname <> all($1)", earlier).Scan(&made)
	}
	for _, name := range made {
		_ = s.statement("drop role " + identifier(name))(ctx)
	}
}

func (s *survey) evict(ctx context.Context, database string) (err error) {
	pollErr := probes.Poll(ctx, func() bool {
		var sessions int
		err = s.conn.QueryRow(ctx, "select count(pg_terminate_backend(pid)) from pg_stat_activity where datname = $1 and backend_type <> 'autovacuum worker'", database).Scan(&sessions)
		return err != nil || sessions == 0
	})
	return cmp.Or(err, pollErr)
}

// dropUnfinished drops the temporary database, and the named one if it is marked as unfinished.
func (s *survey) dropUnfinished(ctx context.Context, name, temporary string) error {
	owner, isWhole, err := s.findDatabase(ctx, name)
	if err != nil {
		return err
	}
	unfinished := []string{temporary}
	if owner != "" && !isWhole {
		unfinished = append(unfinished, name)
	}
	for _, database := range unfinished {
		if err := s.evict(ctx, database); err != nil {
			return err
		}
		if err := s.statement("drop database if exists " + identifier(database))(ctx); err != nil {
			return err
		}
	}
	return nil
}
