//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestAReloadedTerminalShowsWhatTmuxDoes(t *testing.T) {
	slow(t)
	need(t, "vim")
	need(t, "less")
	w := newWorld(t, "processes: {api: {command: exec sleep 600}}").with("SHELL=/bin/sh", "LANG=C.UTF-8", "PS1=$ ")
	var long strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&long, "line %d é\n", i+1)
	}
	w.write("long", long.String())
	w.run("up", "-d")
	b := w.browse(w.application("api"))
	b.click("Terminal")
	b.enter("true")
	size := func() (rows, columns int) {
		size := evaluate[[2]int](b, `fetch("/ui/terminals").then((r) => r.json()).then(([s]) => [s.rows, s.columns])`)
		return size[0], size[1]
	}
	rows, columns := size()
	s := w.openScreen(columns, rows, "exec sh")
	s.tmux("set", "status", "off")
	tidy := func(text string) string {
		lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
		return strings.TrimSpace(strings.Join(lines, "\n"))
	}
	agree := func(shows string) {
		t.Helper()
		var page string
		defer func() {
			if t.Failed() {
				t.Logf("the page:\n%s\ntmux:\n%s", page, s.text())
			}
		}()
		w.eventually("the page and tmux both show "+shows, func() bool {
			page = tidy(evaluate[string](b, `[...document.querySelectorAll(".xterm-rows > div")].map((row) => row.textContent).join("\n")`))
			return strings.Contains(page, shows) && page == tidy(s.text())
		})
	}
	both := func(keys, shows string) {
		t.Helper()
		b.until(element(".xterm textarea") + " && !void " + element(".xterm textarea") + ".focus()")
		lines := strings.Split(keys, "\r")
		for _, line := range lines[:len(lines)-1] {
			b.enter(line)
		}
		b.insert(lines[len(lines)-1])
		s.tmux("send-keys", "-l", keys)
		agree(shows)
	}
	resize := func(height int64) {
		t.Helper()
		before, _ := size()
		b.do(chromedp.EmulateViewport(1280, height))
		w.eventually("the terminal has its new size", func() bool { rows, columns = size(); return rows != before })
		s.tmux("resize-window", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows))
	}
	s.tmux("resize-window", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows))

	both("vim -u NONE -n -N -c 'set ruler' long\r", "line 1 é")
	both("500G", "500,1")
	both("40j", "540,1")
	resize(1200)
	agree("540,1")
	b.do(chromedp.Reload())
	agree("540,1")
	both("30jdd", "570,1")
	b.enter(":wq")
	s.tmux("send-keys", ":q!", "Enter")
	b.await(shownTerminal, "$ true")
	both("cat long; less long\r", "line 2 é")
	lacks(t, w.read("long"), "line 570 é")
	resize(900)
	agree("line 2 é")
	b.do(chromedp.Reload())
	agree("line 2 é")
	// less takes an arrow only in the mode that it asked for.
	evaluate[any](b, element(".xterm textarea")+".focus(), null")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	s.tmux("send-keys", "Down")
	agree(fmt.Sprintf("line %d é", rows))
	b.click("Close the terminal of api")
}

func TestTheConsoleSaysWhatBecameOfAWrite(t *testing.T) {
	slow(t)
	w := newPostgresWorld(t, shopCluster).with("PADDOCK_PG_STATEMENT_TIMEOUT_MS=3000")
	w.run("up", "-d")
	w.run("db", "execute", "create schema authorization current_user; create table t as select 0 as v; alter role current_user set timezone = 'Asia/Tokyo'")
	value := func() string {
		return strings.TrimSpace(w.run("db", "psql", "--", "-XAtc", "select v from t").stdout)
	}
	contains(t, w.run("db", "query", "select v, current_setting('timezone') from t").stdout, "Asia/Tokyo")
	w.run("db", "create", "other", "--owner", strings.TrimSpace(w.run("db", "psql", "--", "-XAtc", "select current_user").stdout))
	w.run("db", "execute", "--database", "other", "create schema authorization current_user; create table t as select 'own' as v")
	contains(t, w.run("db", "query", "--database", "other", "select v from t").stdout, "own")
	b := w.browse(w.application("db"))
	b.excuse("ERR_")
	b.excuse("WebSocket")
	start := func(sql string) {
		t.Helper()
		b.until(element(".sql input[type=checkbox]"))
		if !evaluate[bool](b, element(".sql input[type=checkbox]")+".checked") {
			b.click("Allow writes")
		}
		b.fill(".sql textarea", "")
		b.insert(sql)
		b.click("Run")
	}
	says := func(fate, want string) {
		t.Helper()
		b.await(".sql[aria-busy=false] .fate", fate)
		equal(t, "the table after "+fate, value(), want)
	}
	isWaiting := func() {
		t.Helper()
		w.eventually("the write waits", func() bool {
			return strings.Contains(w.run("db", "psql", "--", "-XAtc", "select 'waits' from pg_stat_activity where wait_event = 'PgSleep'").stdout, "waits")
		})
	}
	const untilGo = "; do $$ begin while not exists (select from pg_tables where tablename = '%s') loop perform pg_sleep(0.02); end loop; end $$"

	start("update t set v = 1; copy t to stdout (format binary); update t set v = 2")
	says("Committed.", "2")
	start("update t set v = 3; select 1/0")
	says("Nothing was changed.", "2")
	start("update t set v = 4; commit; update t set v = 5; select 1/0")
	says("committed by itself is kept", "4")
	start("set statement_timeout = 50; update t set v = 6; select pg_sleep(600)")
	says("Nothing was changed.", "4")
	contains(t, b.text(".answer"), "PADDOCK_PG_STATEMENT_TIMEOUT_MS")
	b.photograph("sql-timeout")

	start("set statement_timeout = 0; update t set v = 7" + fmt.Sprintf(untilGo, "first"))
	isWaiting()
	b.do(chromedp.Reload())
	b.await(".sql output", "Running…")
	w.run("db", "execute", "create table first ()")
	says("Committed.", "7")

	b.click("Snapshots")
	b.fill(".snapshots input", "seven")
	b.click("Take a snapshot")
	b.await(".snapshots", "Restore…")
	start("update t set v = 8; select 'eight'")
	b.await(".grid", "eight")
	b.photograph("sql-snapshots")
	b.click("Restore…")
	b.click("Restore")
	b.until(element(".snapshots[aria-busy=false]"))
	w.eventually("the snapshot is back", func() bool { return value() == "7" })

	start("set statement_timeout = 0; update t set v = 9" + fmt.Sprintf(untilGo, "second"))
	isWaiting()
	w.killSupervisor()
	b.await(".fate", "It is not known")
	w.run("db", "execute", "create table second ()")
	w.run("up", "-d")
	b.until(`!document.querySelector(".away")`)
}

func TestSearchAndLevelsCoverTheStoredLog(t *testing.T) {
	slow(t)
	w := newWorld(t, `processes: {api: {command: 'seq -f "early %g" 2000; printf "TypeError: rare\n    at run (a.js)\n"; seq -f "late %g" 9000; exec sleep 600'}}`)
	w.run("up", "-d")
	b := w.browse(w.application("api"))
	b.await(".logs", "late 9000")
	b.fill(".logs input", "TYPEerror\r")
	b.await(".logs [aria-current]", "TypeError: rare")
	b.await(".logs output", "1 of 1")
	choose := func(level string) {
		evaluate[any](b, fmt.Sprintf(`{ const menu = %s; menu.value = %q; menu.dispatchEvent(new Event("change")) }; null`, element(".logs [aria-label=Level]"), level))
	}
	choose("error")
	b.until(`document.querySelectorAll(".logs .line").length === 2`)
	b.await(".logs .lines", "at run (a.js)")
	choose("")
	b.await(".logs .lines", "early 2000")
	b.until(fmt.Sprintf(`Math.abs(%s.getBoundingClientRect().top - %s.getBoundingClientRect().top) < %[2]s.clientHeight`, element(".logs [aria-current]"), element(".scroller")))
	b.photograph("log-found")
	b.until(element(".scroller") + `.scrollTo(0, -1e7) || document.querySelector(".logs .line").innerText.endsWith("early 1")`)
	b.fill(".logs input", "")
	b.await(".logs .lines", "late 9000")
}

func TestAFormKeepsAnEditorsChangeToTheSameList(t *testing.T) {
	slow(t)
	w := newWorld(t, `processes:
  a: {command: exec sleep 600}
  b: {command: exec sleep 600}
  web:
    command: exec sleep 600
    watch:
      - one # first
    env:
      OLD: x # kept
      LAST: y
`)
	w.run("up", "-d")
	b := w.browse(w.application("web"))
	b.click("Edit web")
	b.fill("#form-env input", "NEW")
	evaluate[any](b, `document.querySelectorAll("details").forEach((d) => d.open = true), null`)
	b.fill("#form-watch", "one\rmine")
	b.click("Remove LAST")
	b.do(chromedp.KeyEvent("\x1b"))
	b.await("dialog", "Press Esc again")
	w.edit("- one # first\n", "- theirs\n      - one # first\n")
	b.click("Review")
	b.click("Review against the new file")
	b.click("Save")
	b.await(".toasts", "Saved")
	contains(t, w.read("paddock.yaml"), "      - theirs\n      - one # first\n      - mine\n    env:\n      NEW: x # kept\n")
}

func TestEveryPagePassesAxeAndRunsTasksAndPulls(t *testing.T) {
	slow(t)
	axe, err := os.ReadFile("../../internal/web/dashboard/ui/node_modules/axe-core/axe.min.js")
	if err != nil {
		t.Skip("missing program: axe-core; run npm ci in internal/web/dashboard/ui")
	}
	main := newPostgresWorld(t, `
worktrees: {}
postgres: {db: {databases: {shop: {}}}}
processes:
  web: {command: exec fixture serve, port: auto, hostname: true, needs: [db]}
  worker: {command: 'echo INFO works; echo WARN slow; echo "Error: broken"; exec sleep 600', replicas: 2}
  broken: {command: 'echo "Error: no"; exit 3', once: true, optional: true}
  digest: {command: "true", schedule: "@yearly"}
containers: {mail: {image: mail, enabled: false, port: {container: 80}}}
tasks: {greet: {run: echo hello from a task, description: Greets}}
`)
	main.commitAll()
	main.try("up", "-d")
	w := main.addWorktree("feature")
	w.try("up", "-d")
	main.run("db", "execute", "create table t as select 'later' as v")
	b := w.browse("/")
	audit := func(name string) {
		t.Helper()
		b.photograph(name)
		evaluate[any](b, "window.axe || (0, () => {"+string(axe)+"})(), null")
		for theme, width := range map[string]int64{"light": 700, "dark": 1280} {
			b.do(chromedp.EmulateViewport(width, 900))
			faults := evaluate[string](b, `(async () => {
				document.documentElement.dataset.theme = "`+theme+`";
				await new Promise(requestAnimationFrame);
				document.getAnimations().forEach((a) => a.cancel());
				const { violations } = await axe.run({ preload: false });
				const wide = document.documentElement.scrollWidth > innerWidth ? "it scrolls sideways" : "";
				document.documentElement.dataset.theme = "system";
				return wide + violations.map((v) => v.id + ": " + v.nodes.slice(0, 3).map((n) => n.html + n.failureSummary)).join("\n");
			})()`)
			if faults != "" {
				t.Errorf("%s in %s: %s", name, theme, faults)
			}
		}
	}
	project := "/projects/" + w.status().Project.ID
	for _, page := range [][3]string{
		{"overview", "/", "feature"}, {"ports", "/ports", "listeners"}, {"settings", "/settings", "PADDOCK_PORT"},
		{"scheduled", w.application("digest"), "next at"}, {"cluster", w.application("db"), "Allow writes"}, {"project", project, "On disk"},
	} {
		b.visit(page[1])
		b.await("main", page[2])
		audit(page[0])
	}
	b.click("Pull from main")
	b.click("Replace")
	b.await(".toasts", "data is here")
	w.run("up", "-d", "db")
	equal(t, "the pulled row", w.tableRows(), "later")
	b.click("greet")
	b.await(shownTerminal, "hello from a task")
	b.await(".dock", "The task exited")
	audit("task")
	b.click("Close the terminal of greet")
	b.visit(w.application("mail"))
	b.click("Edit mail")
	b.fill("#form-port", "80 prefer 8025")
	audit("container-form")
	b.click("Review")
	b.click("Save")
	b.await(".toasts", "Saved")
	contains(t, w.read("paddock.yaml"), "port: {container: 80, prefer: 8025}")
}
