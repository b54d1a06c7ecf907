package dbtools

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// Info describes a running server.
type Info struct {
	ID             string    `json:"id"`
	Version        string    `json:"version"`
	StartedAt      time.Time `json:"started_at"`
	DataDir        string    `json:"data_dir"`
	Owned          bool      `json:"owned"`
	Host           string    `json:"host"`
	Port           int       `json:"port"`
	User           string    `json:"user"`
	Databases      int       `json:"databases"`
	Connections    int       `json:"connections"`
	MaxConnections int       `json:"max_connections"`
}

// Info asks the server about itself.
func (c Cluster) Info(ctx context.Context) (Info, error) {
	conn, err := c.connect(ctx, c.User, c.StatementTimeout)
	if err != nil {
		return Info{}, err
	}
	defer conn.Close(ctx)
	info := Info{ID: c.ID, DataDir: c.Server.DataDir, Owned: c.Owned, Host: pg.Host, Port: int(conn.Config().Port), User: c.User.User}
	var names []string
	err = conn.QueryRow(ctx, `
		select current_setting('server_version'), pg_postmaster_start_time(), current_setting('max_connections')::int,
			(select count(*) from pg_stat_activity a where `+otherSession+`),
			array(select datname::text from pg_database where `+notSystemTemplate+`)`,
	).Scan(&info.Version, &info.StartedAt, &info.MaxConnections, &info.Connections, &names)
	info.Databases = len(slices.DeleteFunc(names, reserved))
	return info, err
}

// Conditions that several queries share. A background worker has no user or no database.
const (
	otherSession      = `a.pid <> pg_backend_pid() and a.usesysid is not null and a.datid is not null`
	notSystemTemplate = `datname not in ('template0', 'template1')`
	userSchema        = `n.nspname !~ '^pg_' and n.nspname <> 'information_schema'`
	tableLike         = `c.relkind in ('r', 'p', 'v', 'm', 'f')`
)

const (
	databaseSize = `case when has_database_privilege(d.oid, 'connect') then pg_database_size(d.oid) end`
	tableKind    = `case c.relkind when 'r' then 'table' when 'p' then 'partitioned table' when 'v' then 'view'
		when 'm' then 'materialized view' else 'foreign table' end`
)

// A Database is one row of List.
type Database struct {
	Name     string `json:"name"`
	Owner    string `json:"owner"`
	Encoding string `json:"encoding"`
	// Bytes is nil if the cluster's user may not connect to it.
	Bytes       *int64 `json:"bytes"`
	Connections int    `json:"connections"`
	Declared    bool   `json:"declared" db:"-"`
}

// List returns the databases, less the system's templates and paddock's own.
func (c Cluster) List(ctx context.Context) ([]Database, error) {
	databases, err := read[Database](ctx, c, c.User.Database, `
		select datname, pg_get_userbyid(datdba), pg_encoding_to_char(encoding), `+databaseSize+`,
			(select count(*) from pg_stat_activity a where a.datid = d.oid and `+otherSession+`)
		from pg_database d where `+notSystemTemplate+` order by datname`)
	for i := range databases {
		_, databases[i].Declared = c.Login(databases[i].Name)
	}
	return slices.DeleteFunc(databases, func(d Database) bool { return reserved(d.Name) }), err
}

// A Schema is one row of Schemas.
type Schema struct {
	Name   string `json:"name"`
	Owner  string `json:"owner"`
	Tables int    `json:"tables"`
}

// Schemas returns those of a database, less the system's.
func (c Cluster) Schemas(ctx context.Context, database string) ([]Schema, error) {
	return read[Schema](ctx, c, database, `
		select nspname, pg_get_userbyid(nspowner), (select count(*) from pg_class c where relnamespace = n.oid and `+tableLike+`)
		from pg_namespace n where `+userSchema+` order by nspname`)
}

// A Table is a table or a view.
type Table struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Owner  string `json:"owner"`
	// EstimatedRows and Bytes are nil for what stores nothing itself.
	EstimatedRows *int64  `json:"estimated_rows"`
	Bytes         *int64  `json:"bytes"`
	Comment       *string `json:"comment"`
}

// A table that was never analysed has no reltuples, but its writes were counted.
const selectTables = `
	select n.nspname, c.relname, ` + tableKind + `, pg_get_userbyid(c.relowner),
		case when c.relkind in ('r', 'm') then coalesce(nullif(pg_stat_get_live_tuples(c.oid), 0), greatest(c.reltuples, 0)::bigint) end,
		case when c.relkind in ('r', 'm') then pg_total_relation_size(c.oid) end, obj_description(c.oid, 'pg_class')
	from pg_class c join pg_namespace n on n.oid = c.relnamespace where ` + tableLike

// Tables returns the tables and views of one schema, or of all but the system's.
func (c Cluster) Tables(ctx context.Context, database, schema string) ([]Table, error) {
	return read[Table](ctx, c, database, selectTables+` and (n.nspname = $1::text or $1 = '' and `+userSchema+`) order by 1, 2`, schema)
}

func read[Row any](ctx context.Context, c Cluster, database, sql string, args ...any) ([]Row, error) {
	login, _ := c.Login(database)
	if database == c.User.Database {
		login = c.User
	}
	conn, err := c.connect(ctx, login, c.StatementTimeout)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	return collect[Row](ctx, conn, sql, args...)
}

func collect[Row any](ctx context.Context, conn *pgx.Conn, sql string, args ...any) ([]Row, error) {
	rows, _ := conn.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}
