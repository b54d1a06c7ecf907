// Package dbtools looks into and changes the databases of a cluster. It returns
// data and prints nothing, so that every front end can share it.
package dbtools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/base/pg/pgdial"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

// A Cluster is the subject of every tool but Discover.
type Cluster struct {
	api.Cluster
	// StatementTimeout bounds reading and the caller's SQL, but not the copying of a database.
	StatementTimeout time.Duration
	// Notify, if set, is told why a tool is waiting.
	Notify func(string)
}

// Choose returns the id of the cluster that is named, else of the only one, else of the only enabled one.
func Choose(project *spec.Project, named string) (string, error) {
	var all, enabled []string
	for _, resource := range project.Resources {
		if resource.Postgres == nil {
			continue
		}
		all = append(all, resource.ID)
		if resource.Enabled {
			enabled = append(enabled, resource.ID)
		}
	}
	switch {
	case len(all) == 0:
		return "", api.Usagef("the file declares no cluster; add `postgres: {db: {}}` for a new one, or see `paddock db discover`")
	case slices.Contains(all, named):
		return named, nil
	case named != "":
		return "", api.Usagef("%q is not a cluster; the file declares %s", named, strings.Join(all, ", "))
	case len(all) == 1:
		return all[0], nil
	case len(enabled) == 1:
		return enabled[0], nil
	default:
		return "", api.Usagef("the file declares several clusters (%s); choose one with --cluster", strings.Join(all, ", "))
	}
}

// ChooseDatabase returns the named database, else the only declared one, else the maintenance one.
func (c Cluster) ChooseDatabase(named string) (string, error) {
	switch {
	case named != "":
		return named, checkName("database", named)
	case len(c.Databases) == 0:
		return c.User.Database, nil
	case len(c.Databases) == 1:
		return c.Databases[0].Database, nil
	}
	var names []string
	for _, login := range c.Databases {
		names = append(names, login.Database)
	}
	several := api.Usagef("%s declares several databases (%s)", c.ID, strings.Join(names, ", "))
	return "", api.WithRemedy(several, api.SeveralDatabases, "choose one with --database")
}

// Login returns the login of a declared database's owner, and for any other that of the cluster's user.
func (c Cluster) Login(database string) (login pg.Login, declared bool) {
	for _, login := range c.Databases {
		if login.Database == database {
			return login, true
		}
	}
	return c.User.To(database), false
}

// Psql returns the cluster's psql and an environment that logs it in.
func (c Cluster) Psql(ctx context.Context, database string, caller map[string]string) (program string, environment map[string]string, err error) {
	login, _ := c.Login(database)
	environment, err = c.environment(ctx, login, caller)
	// Without the cluster's own programs, the one on the PATH serves.
	return c.Install.Program("psql"), environment, err
}

// environment returns the caller's, with a login for libpq's programs.
func (c Cluster) environment(ctx context.Context, login pg.Login, caller map[string]string) (map[string]string, error) {
	// Connecting proves that the port is this cluster's, and finds out whether only its socket takes the login.
	conn, err := c.connect(ctx, login, 0)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	login.Port = int(conn.Config().Port)
	environment := login.Variables()
	environment["PGHOST"] = conn.Config().Host
	for name, value := range caller {
		if _, set := environment[name]; !set && !slices.Contains(pg.Redirecting, name) {
			environment[name] = value
		}
	}
	return environment, nil
}

// seeAsOwner gives the reader those settings of the role $1 that decide which tables a name means and how values read.
// Unless $2 says that the database is declared, that role writes as the database's owner, as in Execute.
const seeAsOwner = `
select set_config(name, case name when 'search_path' then replace(value, '"$user"', quote_ident(coalesce(
	(select pg_get_userbyid(datdba)::text from pg_database where not $2 and datname = current_database() and pg_has_role($1::name, datdba, 'member')), $1
))) else value end, false)
from (
	select distinct on (name) name, value from (
		select lower(split_part(setting, '=', 1)) as name, substr(setting, strpos(setting, '=') + 1) as value, 1 + (setdatabase <> 0)::int as rank
		from pg_db_role_setting, unnest(setconfig) setting
		where setrole = (select oid from pg_roles where rolname = $1) and setdatabase in (0, (select oid from pg_database where datname = current_database()))
		union all select 'search_path', current_setting('search_path'), 0
	) given order by name, rank desc
) chosen
where name in ('search_path', 'timezone', 'datestyle', 'intervalstyle', 'extra_float_digits', 'default_text_search_config')`

func (c Cluster) connect(ctx context.Context, login pg.Login, timeout time.Duration) (*pgx.Conn, error) {
	stopped := api.Refusef("%s is not running; start it with `paddock up -d %[1]s`", c.ID)
	if !c.Running {
		return nil, stopped
	}
	conn, err := pgdial.Connect(ctx, c.Server, login)
	if errors.Is(err, pg.ErrNotRunning) {
		return nil, stopped
	} else if hasCode(err, noSuchDatabase) {
		return nil, c.errNoDatabase(login.Database)
	} else if err != nil {
		return nil, err
	}
	_, err = conn.Exec(ctx, fmt.Sprintf("set statement_timeout = %d; set bytea_output = hex", timeout.Milliseconds()))
	if owner, isDeclared := c.Login(login.Database); err == nil && login.User == c.Reader.User && login.User != owner.User {
		_, err = conn.Exec(ctx, seeAsOwner, pgx.QueryExecModeSimpleProtocol, owner.User, isDeclared)
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func (c Cluster) errNoDatabase(name string) error {
	if _, declared := c.Login(name); declared {
		return fmt.Errorf("%s has no database %q; `paddock up -d %[1]s` creates it", c.ID, name)
	}
	return fmt.Errorf("%s has no database %q; see `paddock db list`", c.ID, name)
}
