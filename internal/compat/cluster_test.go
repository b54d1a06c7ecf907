package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const clusterFile = `
postgres:
  db:
    settings: {fsync: off}
    roles: {app: {}}
    databases:
      shop: {owner: app, init: [shop.sql]}
`

const shopSchema = `
create table customers (id serial primary key, name text not null default '' check (name <> '?'));
create table orders (id int primary key, customer int references customers, paid boolean);
create view names as select name from customers;
comment on table customers is 'People';
comment on column customers.name is 'In full';
insert into customers (name) values ('Ada'), ('Grace');
analyze;
`

// Each column has a JSON type of its own, and the two errors fill all the keys of an error between them.
const (
	everyType     = `select 1 as n, 'a' as text, true as yes, null as nothing, '[]'::json as list`
	misspelt      = `select nme from customers`
	detailedError = `do 'begin raise notice ''hello''; raise exception ''no'' using detail = ''why''; end'`
)

// surveyCluster runs the database commands and tools on a real cluster.
func surveyCluster(u *user) {
	need(u.t, postgresProgram())
	u.write("paddock.yaml", clusterFile)
	u.write("shop.sql", shopSchema)

	u.situation = "before up"
	u.json("diff")
	u.run("db info")

	u.situation = "while it runs"
	u.json("up -d")
	u.json("status")
	u.json("env", "db")
	for _, line := range []string{"db info", "db list", "db schemas", "db tables", "db url"} {
		u.json(line)
	}
	u.json("db describe", "customers")
	u.json("db describe", "orders")
	for _, statement := range []string{everyType, misspelt, detailedError} {
		u.json("db query", statement)
		u.json("db execute", statement)
	}
	u.run("db psql -- -c", "select 1")
	u.json("db create", "scratch")
	u.run("db drop scratch")
	u.json("db drop", "scratch", "--yes")
	u.json("db snapshot", "first")
	u.json("db snapshot --list")
	u.json("db restore", "first", "--yes")
	u.json("db snapshot --delete", "first", "--yes")
	u.json("db reset", "--yes")
	u.discoverOwnCluster()
	surveyDatabaseTools(u)

	u.situation = "after an edit"
	u.edit("fsync: off", "fsync: off, work_mem: 5MB")
	u.json("diff")
	u.run("down --delete-data")
	u.json("down")

	u.situation = "when the project's folder is gone"
	must(u.t, os.RemoveAll(u.dir))
	u.dir = u.folder("elsewhere")
	u.run("prune --data")
	u.json("prune", "--data", "--yes")
}

// postgresProgram is a path where Debian keeps the server off PATH.
func postgresProgram() string {
	if _, err := exec.LookPath("postgres"); err != nil {
		if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(found) > 0 {
			return found[0]
		}
	}
	return "postgres"
}

// discoverOwnCluster leaves out the machine's other clusters, which differ from run to run.
func (u *user) discoverOwnCluster() {
	for _, cluster := range listAt(u.peek("db discover"), "clusters") {
		if strings.HasPrefix(fmt.Sprint(at(cluster, "data_dir")), u.root+"/") {
			u.note("paddock db discover --json", object{"clusters": []any{cluster}})
		}
	}
}

func surveyDatabaseTools(u *user) {
	session := u.connectOverStdio()
	call := func(tool, arguments string) { u.callTool(session, tool, `{"application_id": "db"`+arguments+`}`) }
	for _, tool := range []string{"get_application", "cluster_info", "list_databases", "list_schemas", "list_tables"} {
		call(tool, "")
	}
	call("describe_table", `, "table": "customers"`)
	call("describe_table", `, "table": "orders"`)
	call("query", fmt.Sprintf(`, "sql": %q`, everyType))
	call("execute", fmt.Sprintf(`, "sql": %q`, everyType))
	call("create_database", `, "database": "scratch"`)
	call("drop_database", `, "database": "scratch", "confirm": true`)

	u.situation = "for a mistake in the SQL"
	for _, statement := range []string{misspelt, detailedError} {
		call("query", fmt.Sprintf(`, "sql": %q`, statement))
		call("execute", fmt.Sprintf(`, "sql": %q`, statement))
	}
}
