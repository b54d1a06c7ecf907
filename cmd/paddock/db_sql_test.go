package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

func queryOnlyReads(t *testing.T, w *world) {
	for sql, code := range map[string]string{
		"delete from users":         "25006",
		"commit; delete from users": "42601",
		"with gone as (delete from users returning 1) select * from gone":   "25006",
		"do $$ begin set transaction read write; delete from users; end $$": "25001",
		"copy (select 1) to program 'true'":                                 "42501",
	} {
		contains(t, w.exits(1, "db", "query", sql).stderr, "SQLSTATE "+code)
	}
	equal(t, "users", w.dbRows("select count(*) from users"), "[[2]]")
}

func queryKeepsValues(t *testing.T, w *world) {
	const values = `select 1 id, 2 id, null, 'NULL', '', true, '{"a": [1]}'::jsonb, E'[1,\n2]'::json, '\x00ff'::bytea,
		9007199254740993, 0.12345678901234567890, 1.50, 'NaN'::float8`
	equal(t, "rows", w.dbRows(values), `[[1,2,null,"NULL","",true,{"a":[1]},[1,2],"\\x00ff","9007199254740993","0.12345678901234567890",1.50,"NaN"]]`)
	contains(t, strings.Join(strings.Fields(w.run("db", "query", values).stdout), " "), "id id", `1 2 NULL "NULL" true {"a": [1]} [1,2] \x00ff 9007199254740993`)

	const escapes = `select E'\x1b[2J' || chr(155) as U&"\001b[31m", to_jsonb(chr(155))`
	for _, args := range [][]string{{escapes}, {escapes, "--json"}, {`select (E'\x1b[2J' || chr(155))::int`}} {
		output := w.try(append([]string{"db", "query"}, args...)...).all()
		contains(t, output, "[2J")
		lacks(t, output, "\x1b")
		lacks(t, output, "\u009b")
	}
}

func queryStopsAtTheCap(t *testing.T, w *world) {
	// Reading on would divide by zero.
	r := w.run("db", "query", "select 1 / (1002 - n) from generate_series(1, 2000) n")
	equal(t, "lines", strings.Count(r.stdout, "\n"), 1+dbtools.DefaultLimit)
	contains(t, r.stderr, "stopped at 1000 rows", "--limit")
	for limit, want := range map[string]dbtools.Outcome{"2499": {Rows: 2499, Truncated: true}, "2500": {Rows: 2500}, "0": {Rows: 2500}} {
		got := jsonOf[dbtools.Outcome](w, "db", "query", "select generate_series(1, 2500)", "--limit", limit)
		got.Command = nil
		equal(t, "limit "+limit, got, want)
	}
	contains(t, w.with("PADDOCK_PG_STATEMENT_TIMEOUT_MS=50").exits(1, "db", "query", "select pg_sleep(600)").stderr, "statement timeout")
}

func errorsKeepTheirParts(t *testing.T, w *world) {
	contains(t, w.exits(1, "db", "query", "select 'é',\n  emial from users").stderr,
		"SQLSTATE 42703", "\n  line 2:   emial from users\n            ^\n", "hint: Perhaps you meant")
	failure := func(args ...string) dbtools.ServerMessage {
		var result struct{ Error dbtools.ServerMessage }
		must(t, json.Unmarshal([]byte(w.exits(1, append(args, "--json")...).stdout), &result))
		return result.Error
	}
	equal(t, "position", api.Value(failure("db", "query", "select emial from users").Position), 8)
	equal(t, "after some rows", failure("db", "query", "select 1 / (3 - n) from generate_series(1, 5) n").Code, "22012")
	contains(t, api.Value(failure("db", "execute", "insert into users (email) values ('a@example.com')").Detail), "already exists")
}

func executeCommitsAsTheOwner(t *testing.T, w *world) {
	w.write("notes.sql", "-- notes\ncreate table notes (n int);\ninsert into notes select generate_series(1, 5) returning n;")
	script := w.start("sh", "-c", "paddock db execute --limit 2 < notes.sql")
	equal(t, "exit code", script.wait(), 0)
	contains(t, script.text(), "CREATE TABLE", "INSERT 0 5, stopped at 2 rows")
	equal(t, "owner", w.dbRows("select tableowner from pg_tables where tablename = 'notes'"), `[["app"]]`)

	w.exits(1, "db", "execute", "delete from notes; select 1 / 0")
	contains(t, w.exits(1, "db", "execute", "begin; delete from notes").stderr, "rolled back")
	contains(t, w.exits(2, "db", "execute", "delete from notes; copy notes from stdin").stderr, "paddock db psql")
	equal(t, "notes", w.dbRows("select count(*) from notes"), "[[5]]")

	results := jsonOf[struct{ Results []dbtools.Outcome }](w, "db", "execute", "select 1; drop table notes").Results
	equal(t, "second command", api.Value(results[1].Command), "DROP TABLE")
}

func interruptCancelsTheStatement(t *testing.T, w *world) {
	slow := w.with("PADDOCK_PG_STATEMENT_TIMEOUT_MS=600000").start("paddock", "db", "execute", "delete from users; select pg_sleep(600)")
	w.eventually("the statement sleeps", func() bool {
		return strings.Contains(w.run("db", "execute", "select wait_event from pg_stat_activity").stdout, "PgSleep")
	})
	slow.signal(os.Interrupt)
	equal(t, "exit code", slow.wait(), 1)
	contains(t, slow.text(), "57014")
	equal(t, "users", w.dbRows("select count(*) from users"), "[[2]]")
}
