package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// twoVersions returns the oldest and the newest that are installed. The CI script
// has a step with both, and runs the tests whose names hold "Cluster" there.
func twoVersions(t *testing.T) (older, newer int) {
	needPostgres(t)
	all := pg.Installs(os.Getenv("PATH"))
	older, newer = all[len(all)-1].Major, all[0].Major
	if older == newer {
		t.Skip("only one version of PostgreSQL is installed; put another on PATH")
	}
	return older, newer
}

func (w *world) setVersion(major int) {
	w.write("paddock.yaml", fmt.Sprintf("%s    version: %d\n", extendedShop, major))
}

const filledShop = shopSchema + `
create table notes (id serial primary key, title citext, body text);
insert into notes (title, body) select 'Note ' || n, repeat(md5(n::text), n % 200) from generate_series(1, 2000) n;
`

// checksums has the owner and a digest of the rows of every table.
func (w *world) checksums() string {
	w.t.Helper()
	return w.dbRows(`select tablename, tableowner, md5(query_to_xml(format('select t::text from %I t order by 1', tablename), true, false, '')::text)
		from pg_tables where schemaname = 'public' order by 1`)
}

func (w *world) serverMajor() int {
	w.t.Helper()
	return atoi(strings.Trim(w.dbRows("select current_setting('server_version_num')::int / 10000"), "[]"))
}

func TestUpgradingACluster(t *testing.T) {
	older, newer := twoVersions(t)
	w := newPostgresWorld(t, "")
	w.setVersion(older)
	w.write("shop.sql", filledShop)
	w.run("up", "-d")
	seeded := w.checksums()
	w.run("db", "snapshot", "seeded")
	w.run("db", "execute", "insert into users (email) values ('c@example.com')")
	// pg_upgrade cannot take a column of this type along.
	w.run("db", "execute", "create table stuck (p regproc)")
	w.setVersion(newer)
	contains(t, w.exits(1, "up", "-d").stderr, "paddock db upgrade")
	contains(t, w.exits(1, "db", "upgrade").stderr, "as it was", "public.stuck.p")
	w.setVersion(older)
	w.run("up", "-d")
	w.run("db", "execute", "drop table stuck")
	before, url := w.checksums(), w.run("db", "url").stdout

	w.setVersion(newer)
	contains(t, w.run("db", "upgrade").stdout, "Upgraded db", "--delete-old")
	equal(t, "version", w.serverMajor(), newer)
	equal(t, "checksums", w.checksums(), before)
	equal(t, "an owner that is a superuser", w.dbRows(leftovers), "[[0]]")
	equal(t, "url", w.run("db", "url").stdout, url)
	equal(t, "the extension", w.dbRows("select id from notes where title = 'NOTE 7'"), "[[7]]")
	equal(t, "open snapshots", w.dbRows("select count(*) from pg_database where datname like 'paddock%' and datallowconn"), "[[0]]")
	equal(t, "logins without a password", w.sql("select count(*) from pg_hba_file_rules where auth_method = 'trust'", "-d", strings.TrimSpace(w.run("db", "url", "postgres").stdout)), "0")
	w.wantNoDiff()
	contains(t, w.run("db", "upgrade").stdout, "already")
	w.run("db", "restore", "seeded", "--yes")
	equal(t, "the snapshot", w.checksums(), seeded)

	// A branch that asks for the old version finds its data, and cannot delete the new.
	w.setVersion(older)
	w.run("up", "-d")
	equal(t, "version", w.serverMajor(), older)
	equal(t, "the old data", w.checksums(), before)
	contains(t, w.run("db", "upgrade", "--delete-old", "--yes").stdout, "no data of an older version")

	// A switch that was killed between its two renames goes on.
	w.run("down")
	data := w.clusterData()
	must(t, os.Rename(data, pg.AsideDir(data, older)))
	w.setVersion(newer)
	w.run("up", "-d")
	equal(t, "the new data", w.checksums(), seeded)

	contains(t, w.exits(3, "db", "upgrade", "--delete-old").stderr, fmt.Sprintf("PostgreSQL %d data (", older))
	contains(t, w.exits(3, "down", "--delete-data").stderr, fmt.Sprintf("PostgreSQL %d data", older))
	w.run("db", "upgrade", "--delete-old", "--yes")
	equal(t, "the old data is there", exists(pg.AsideDir(data, older)), false)
	equal(t, "the work folder is there", exists(filepath.Join(filepath.Dir(data), "upgrading")), false)
	w.run("up", "-d")
	w.wantNoDiff()
	w.setVersion(older)
	contains(t, w.exits(3, "db", "upgrade").stderr, "cannot go back")
}
