package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestDashboardSQLConsole(t *testing.T) {
	slow(t)
	w := newPostgresWorld(t, shopCluster)
	w.run("up", "-d")
	b := w.browse(w.application("db"))
	const editor = ".sql textarea"
	press := func() {
		t.Helper()
		b.until(element(".sql header button:last-child:not([aria-disabled])") + `?.innerText.includes("Run")`)
		b.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	}
	run := func(sql, answer string) {
		t.Helper()
		b.fill(editor, "")
		b.insert(sql)
		press()
		b.await(".sql[aria-busy=false] .answer", answer)
	}
	b.until(element(".sql select") + `?.value === "shop"`)
	b.photograph("sql-empty")

	const script = "<script>window.ran=1</script><img src=x onerror=ran=1>"
	run(`select 1 id, 2 id, null n, 'NULL' t, '{"a":1}'::jsonb j, 'hi'::bytea b, '`+script+`' "<b>", repeat('ab', 50) l`, "1 row")
	contains(t, b.text(".grid"), "id\tid\tn\tt\tj\tb\t<b>", "1\t2\tNULL\tNULL\t{\"a\": 1}\t\\x6869\t"+script)
	equal(t, "real NULLs", evaluate[int](b, `document.querySelectorAll(".grid .null").length`), 1)
	equal(t, "the value became markup", evaluate[bool](b, `!!(window.ran || document.querySelector(".grid :is(script, img, b)"))`), false)
	b.photograph("sql-rows")
	b.click(strings.Repeat("ab", 30) + "…")
	b.await("dialog", strings.Repeat("ab", 50))
	b.click("Close")

	run("select 1,\n  emial from pg_user", "SQLSTATE 42703")
	contains(t, b.text(".answer"), "\n  line 2:   emial from pg_user\n            ^")
	b.until(element(editor) + ".selectionStart === 12")
	b.photograph("sql-error")
	evaluate[any](b, element(editor)+".setSelectionRange(0, 8), null")
	press()
	b.await(".grid", "?column?")

	run("select generate_series(1, 1001)", "Only the first 1,000 rows")
	evaluate[int](b, element(".grid")+".scrollTop = 1e6")
	b.await(".grid tbody tr:last-child", "1000")
	equal(t, "only the rows in view are drawn", evaluate[bool](b, `document.querySelectorAll(".grid tbody tr").length < 50`), true)
	run("create table t (n int)", "read-only transaction")
	b.click("Allow writes")
	run("create table t (n int); insert into t values (7) returning n; drop table if exists u", "INSERT 0 1")
	b.photograph("sql-writes")

	b.fill(editor, "select pg_sleep(60)")
	b.click("Run")
	w.eventually("the statement sleeps", func() bool { return w.sql("select count(*) from pg_stat_activity where wait_event = 'PgSleep'") == "1" })
	b.click("Cancel")
	b.await(".answer", "due to user request")

	b.visit(w.application("db"))
	b.until(fmt.Sprintf(`%s?.value === "select pg_sleep(60)" && !%s.checked`, element(editor), element(".sql input")))
	run("table t", "7")
	evaluate[any](b, element(".sql select")+".focus(), null")
	b.do(chromedp.KeyEvent("p"))
	run("select current_database()", "postgres")
	b.click("Stop db")
	b.await(".sql", "SQL can run once db is ready")
}
