package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// spilled lists what reaches past the edge of a card, a plan or a row.
const spilled = `[...document.querySelectorAll(".card, .pending ul, .resource > .row")]
	.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.className || e.tagName).join()`

func TestDashboardFitsLongNamesAndLetsTheKeyboardSkipTheList(t *testing.T) {
	slow(t)
	name := strings.Repeat("long_", 12)
	w := newWorld(t, fmt.Sprintf("name: %s%[1]s\napplications: {%[1]s: {processes: {%[1]s: {command: fixture serve}}}}", name))
	b := w.browse("/")
	b.await("main", name)
	b.do(chromedp.KeyEvent("\t\r\t"))
	equal(t, "the control after the skip", evaluate[string](b, "document.activeElement.innerText.trim()"), "Add project")

	for path, selector := range map[string]string{"/": ".card", "/projects/" + w.status().Project.ID: ".pending", w.application(name): ".resource"} {
		b.visit(path)
		b.until(element(selector))
		for _, width := range []int64{1280, 390} {
			b.do(chromedp.EmulateViewport(width, 800))
			equal(t, fmt.Sprint("what spills in ", path, " at ", width), evaluate[string](b, spilled), "")
		}
	}
}

func TestDashboardWrapsWhatHasNoNeedsIntoRows(t *testing.T) {
	slow(t)
	file := "processes:\n  web: {command: x, needs: [p0]}\n"
	for i := range 20 {
		file += fmt.Sprintf("  p%d: {command: x}\n", i)
	}
	w := newWorld(t, file)
	b := w.browse("/projects/" + w.status().Project.ID)
	b.until(`document.querySelectorAll(".graph .node").length === 21 && document.querySelectorAll(".graph .linked .node").length === 2`)
	equal(t, "the graph scrolls", evaluate[bool](b, "((e) => e.scrollHeight > e.clientHeight)("+element(".graph")+")"), false)
}

func TestAPlanOverHTTPHidesSecretsThatAreWrittenInTheFile(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: PGPASSWORD=old-one fixture serve, env: {DB_PASS: old-one, LEVEL: info}}}")
	w.run("up", "-d")
	w.write("paddock.yaml", "processes: {api: {command: PGPASSWORD=new-one fixture serve, env: {DB_PASS: new-one, LEVEL: debug}}}")
	for _, route := range []string{"/api/projects/%s/diff", "/ui/projects/%s/plan"} {
		plan := w.site().ask(http.StatusOK, http.MethodGet, fmt.Sprintf(route, w.status().Project.ID), "")
		contains(t, plan, "env.DB_PASS", "PGPASSWORD=(secret) fixture serve", "debug")
		lacks(t, plan, "-one")
	}
}
