package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/paddock-run/paddock/reconcile"
)

const commentedShop = `# The shop.
applications:
  shop:
    # One so far.
    processes:
      api:
        command: fixture serve   # the server
        port: auto
        env:
          # Loud while we debug.
          LEVEL: debug
          STRIPE_KEY: hunter2
`

// review goes from a form's fields to its diff.
func (b *tab) review(shows string) {
	b.t.Helper()
	b.click("Review")
	b.await(".review", shows)
}

func (b *tab) submit(button string) {
	b.t.Helper()
	b.click(button)
	b.until("!" + element("dialog"))
}

func (b *tab) choose(selector, option string) {
	b.t.Helper()
	evaluate[any](b, fmt.Sprintf(`%s.value = %q, %[1]s.dispatchEvent(new Event("change"))`, element(selector), option))
}

func (b *tab) awaitValue(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s?.value === %q", element(selector), value))
}

func TestDashboardFormAddsEditsAndRemovesAProcess(t *testing.T) {
	slow(t)
	w := newWorld(t, commentedShop)
	w.write("web/package.json", `{"scripts": {"dev": "vite", "<script>x</script>": "true"}}`)
	w.write("web/.env", "TOKEN=hunter3\n")
	w.run("up", "-d")
	b := w.browse(w.application("shop"))

	b.click("Add process")
	b.fill("#form-name", "web")
	b.click("Browse for Working folder")
	b.await(".browser", "web")
	b.photograph("form-browse")
	b.click("web")
	b.click("dev")
	b.awaitValue("#form-command", "npm run dev")
	b.await(`[aria-label="Scripts"]`, "<script>x</script>")
	b.click("web/.env")
	b.click("Browse for Working folder")
	b.choose("#form-needs", "api")
	b.click("Add variable")
	b.until(`document.activeElement.placeholder === "name"`)
	b.do(chromedp.KeyEvent("RATE\t1.10"))
	b.fill("#form-command", `["fixture", "serve"]`)
	b.fill("#form-port", "many")
	b.photograph("form-process")
	lacks(t, evaluate[string](b, "document.body.innerHTML"), "hunter3")
	b.review("a number from 1 to 65535")
	b.until(element("dialog [type=submit][aria-disabled]"))
	b.photograph("form-invalid")
	b.click("Back")
	b.fill("#form-port", "auto")
	b.review("port: auto")
	equal(t, "the file before saving", w.read("paddock.yaml"), commentedShop)
	b.submit("Save")
	const web = `      web:
        dir: web
        command: [fixture, serve]
        port: auto
        needs: [api]
        env_file: [web/.env]
        env:
          RATE: "1.10"
`
	equal(t, "the file", w.read("paddock.yaml"), commentedShop+web)
	b.await(".pending", "shop/web")
	equal(t, "the state before Apply", w.resource("shop/web").State, reconcile.Stopped)
	b.click("Apply")
	w.awaitState("shop/web", reconcile.Ready)
	equal(t, "its variables", w.variable("shop/web", "RATE")+" "+w.variable("shop/web", "TOKEN"), "1.10 hunter3")

	b.click("Edit shop/api")
	b.fill(`[aria-label="value of LEVEL"]`, "info")
	b.awaitValue(`[aria-label="value of STRIPE_KEY"]`, "")
	evaluate[any](b, `document.querySelectorAll("dialog details").forEach((section) => section.open = true), null`)
	b.click("Optional")
	b.photograph("form-more")
	b.review("STRIPE_KEY: (hidden)")
	b.photograph("form-review")
	b.submit("Save")
	edited := strings.Replace(commentedShop, "LEVEL: debug", "LEVEL: info", 1) + "        optional: true\n"
	equal(t, "the file", w.read("paddock.yaml"), edited+web)

	b.click("Edit shop/api")
	b.click("Remove…")
	b.await(".review", "shop/api is still used by shop/web")
	b.submit("Close")
	b.click("Edit shop/web")
	b.click("Remove…")
	b.submit("Remove")
	equal(t, "the file", w.read("paddock.yaml"), edited)
}

func TestDashboardFormGivesWayToAnEditorAndKeepsWhatWasTyped(t *testing.T) {
	slow(t)
	w := newWorld(t, commentedShop)
	b := w.browse("/")
	b.click("shop")
	b.click("Edit shop/api")
	b.fill(`[aria-label="value of LEVEL"]`, "info")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.await("dialog", "Press Esc again")
	b.review("LEVEL: info")
	lacks(t, b.text("dialog"), "Press Esc again")
	w.edit("port: auto", "port: {prefer: 12345} # mine")
	theirs := w.read("paddock.yaml")
	b.click("Save")
	b.await(".review", "the file has changed")
	b.photograph("form-stale")
	equal(t, "the file", w.read("paddock.yaml"), theirs)

	b.click("Review against the new file")
	b.await(".review", "# mine")
	b.click("Back")
	b.awaitValue("#form-port", "prefer 12345")
	b.awaitValue(`[aria-label="value of LEVEL"]`, "info")
	b.review("LEVEL: info")
	b.submit("Save")
	equal(t, "the file", w.read("paddock.yaml"), strings.Replace(theirs, "LEVEL: debug", "LEVEL: info", 1))

	b.click("Edit shop")
	b.fill("#form-name", "store\r")
	b.submit("Save")
	b.await("h1", "store")
	b.click("Edit store")
	b.click("Remove…")
	b.submit("Remove")
	b.until(`location.pathname.startsWith("/projects/")`)
	lacks(t, w.read("paddock.yaml"), "store")

	b.click("Add application")
	b.fill("#form-name", "blog\r")
	b.submit("Save")
	b.visit(w.application("blog"))
	b.click("Add process")
	b.fill("#form-name", "site")
	b.fill("#form-command", "fixture serve")
	b.review("site:")
	b.submit("Save")
	equal(t, "the file", w.read("paddock.yaml"), "# The shop.\napplications:\n  blog:\n    processes:\n      site:\n        command: fixture serve\n")
}

func TestDashboardFormAddsAProjectWithOrWithoutAFile(t *testing.T) {
	slow(t)
	w := newWorld(t, commentedShop)
	blog, fresh := w.in(".home/src/blog"), w.in(".home/src/fresh")
	blog.write("paddock.yaml", "processes:\n  site: {comand: fixture serve}\n")
	b := w.browse("/")
	b.click("Add project")
	b.click("src")
	b.await(".browser", "fresh")
	b.photograph("form-project")
	b.click("blog")
	b.click("Add")
	b.await("dialog", `did you mean "command"`)
	blog.edit("comand", "command")
	b.submit("Add")
	b.await(`section[aria-label="blog"]`, "site")

	b.click("Add project")
	b.fill("#form-folder", "~/src/fresh")
	b.await(".browser", "~/src/fresh")
	b.click("process")
	b.fill("#form-name", "app")
	b.fill("#form-command", "fixture serve")
	b.fill("#form-port", "auto")
	b.review("app:")
	b.submit("Save")
	equal(t, "the new file", fresh.read("paddock.yaml"), "processes:\n  app:\n    command: fixture serve\n    port: auto\n")
	b.click("Apply")
	fresh.awaitState("app", reconcile.Ready)
}

func TestDashboardFormDeclaresADiscoveredCluster(t *testing.T) {
	slow(t)
	w := newPostgresWorld(t, commentedShop)
	cluster := w.makeByHand()
	must(t, os.Symlink(cluster.dataDir, w.in(".home").path("pgdata")))
	b := w.browse("/")
	b.click("project")
	b.click("Add cluster")
	b.click(fmt.Sprintf("~/pgdata PostgreSQL %d, stopped", needPostgres(t).Major))
	b.fill("#form-name", "db")
	b.click("Add role")
	b.until(`document.activeElement.placeholder === "name"`)
	b.do(chromedp.KeyEvent("app\thunter4"))
	b.photograph("form-cluster")
	b.review("password: (hidden)")
	b.submit("Save")
	contains(t, w.read("paddock.yaml"), commentedShop, "  db:\n    data_dir: ~/pgdata", "      app:\n        password: hunter4\n")

	b.click("Add cluster")
	b.until(`[...document.querySelectorAll(".clusters label:has(:disabled)")].some((e) => e.innerText.includes("~/pgdata"))`)
	b.submit("Cancel")
	b.visit(w.application("db"))
	b.click("Edit db")
	b.awaitValue(`[aria-label="password of app"]`, "")
	b.click("Add database")
	b.until(`document.activeElement.placeholder === "name"`)
	b.do(chromedp.KeyEvent("orders"))
	b.review("orders: {}")
	b.submit("Save")
	contains(t, w.read("paddock.yaml"), "password: hunter4\n")
	b.click("Edit db")
	b.click("Remove…")
	b.await(".review", "data stays on disk")
	b.submit("Remove")
	lacks(t, w.read("paddock.yaml"), "data_dir")
}
