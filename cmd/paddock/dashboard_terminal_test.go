package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const shownTerminal = ".screen:not([inert]) .xterm-rows"

// insert puts text where the keyboard is, in one go.
func (b *tab) insert(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.t, err)
}

// enter types a line into the terminal that is shown, which must take the keyboard by itself.
func (b *tab) enter(line string) {
	b.t.Helper()
	b.until(`document.activeElement.matches(".screen:not([inert]) textarea") && ` + element(shownTerminal) + `.innerText.trim()`)
	b.insert(line)
	// A keyboard sends no character after a key press that the page has taken, but KeyEvent does.
	b.do(chromedp.KeyEvent("\r", func(key *input.DispatchKeyEventParams) {
		if key.Type == kb.KeyChar {
			key.Type = kb.KeyUp
		}
	}))
}

func (b *tab) awaitTabs(n int) {
	b.t.Helper()
	b.until(fmt.Sprint(`document.querySelectorAll(".dock li").length === `, n))
}

func TestDashboardTerminal(t *testing.T) {
	slow(t)
	w := newWorld(t, terminalProject+"  web: {command: sleep 600}\n")
	w.write("backend/keep", "")
	w.with("SHELL=/bin/sh", "PADDOCK_TERMINAL_MAX_SESSIONS=2").run("up", "-d")
	b := w.browse(w.application("api"))
	b.await("main", "sleep 600")
	equal(t, "xterm is loaded before it is needed", evaluate[bool](b, `performance.getEntries().some((e) => e.name.includes("emulator"))`), false)

	b.click("Terminal")
	b.enter(`echo "$FLAVOUR in $PWD"`)
	b.await(shownTerminal, "quince in "+w.path("backend"))
	b.enter(`printf '\33[38;2;0;0;200m\33[107m%s\33[m \33[32m%s\33[m\n' '<script>window.ran=1</script>' green`)
	b.until(`[...document.querySelectorAll(".xterm-rows span")].some((e) => e.innerText.startsWith("<script>") && getComputedStyle(e).color === "rgb(0, 0, 200)")`)
	contains(t, evaluate[string](b, "getComputedStyle("+element(shownTerminal)+").fontFamily"), "monospace")
	equal(t, "the script ran", evaluate[bool](b, "!!window.ran"), false)

	// A query is answered when it is asked, and not again when it is replayed.
	b.enter(`stty -icanon -echo; printf '\33[5n'; head -c 4 | tr '\33' E; echo; stty sane; echo answ''ered`)
	b.await(shownTerminal, "E[0n\nanswered")
	b.visit("/ports")
	b.await(shownTerminal, "quince in ")
	b.click("Fill the window")
	b.until(element(shownTerminal) + ".children.length > 40")
	b.enter(`echo rows=$(stty size)`)
	b.await(shownTerminal, fmt.Sprintf("rows=%d ", evaluate[int](b, element(shownTerminal)+".children.length")))
	b.click("Overview")
	b.until(element(".dock.half"))

	b.click("New terminal")
	b.await("dialog", "Open a terminal")
	b.photograph("terminal-choice")
	b.do(chromedp.KeyEvent("\t\r"))
	b.awaitTabs(2)
	b.enter(`echo "${FLAVOUR-plain} in $PWD"`)
	b.await(shownTerminal, "plain in "+w.dir)
	b.enter("exit 3")
	b.await(".dock", "The shell exited with code 3.")
	b.photograph("terminal-ended")
	b.click("New terminal")
	b.await("dialog", "Open a terminal")
	b.do(chromedp.KeyEvent("\r"))
	b.await(".toast", "no more than 2 terminals")
	b.click("Dismiss")
	b.click("Close the terminal of web")
	b.awaitTabs(1)

	b.enter("sleep 602")
	job := w.awaitProcess("sleep 602")
	toggle := chromedp.KeyEvent("`", chromedp.KeyModifiers(chromedp.ModifierCtrl))
	b.do(toggle)
	b.until("!" + element(".xterm") + ".checkVisibility()")
	b.do(toggle)
	b.await(shownTerminal, "sleep 602")
	b.photograph("terminal")
	equal(t, "the job lives after the dock was hidden", job.Alive(), true)
	b.click("Close the terminal of api")
	b.awaitTabs(0)
	w.eventually("the job ends with its tab", func() bool { return !job.Alive() })
}

func TestDashboardOffersNoTerminalWhenTheyAreOff(t *testing.T) {
	slow(t)
	w := newTerminalWorld(t)
	w.with("PADDOCK_TERMINAL_ENABLED=false").run("up", "-d")
	b := w.browse(w.application("api"))
	b.await("main", "sleep 600")
	equal(t, "a terminal is offered", evaluate[bool](b, `[...document.querySelectorAll("button")].some((e) => e.innerText.trim() === "Terminal")`), false)
}
