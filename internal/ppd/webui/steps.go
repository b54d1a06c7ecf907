package webui

import (
	"context"
	"fmt"
	"net/url"
	"runtime"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const checkSpelling = "check its spelling and case; --shot and --json show what the page holds"

// Visit loads a route. A deep link works only once the app knows its daemon, so the root comes first.
func (p *Page) Visit(route string) error {
	if err := p.load(""); err != nil || strings.TrimPrefix(route, "/") == "" {
		return err
	}
	return p.load(strings.TrimPrefix(route, "/"))
}

func (p *Page) load(route string) error {
	address := p.options.URL + "/" + route
	ctx, cancel, limit := p.within(appShell.limit)
	defer cancel()
	switch err := chromedp.Do(ctx, chromedp.Navigate(address)); {
	case p.tab.Err() != nil:
		return errClosed
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not load within %s, so it never showed %s; give a longer --timeout", address, limit, appShell.what)
	case err != nil:
		return fmt.Errorf("cannot load %s: %w; see `ppd daemon status`", address, err)
	}
	_, err := p.await(appShell, toSee)
	return err
}

// OpenWorkspace shows one of the daemon's workspaces.
func (p *Page) OpenWorkspace(serverID, id string) error {
	if err := p.Visit("h/" + url.PathEscape(serverID) + "/workspace/" + url.PathEscape(id)); err != nil {
		return err
	}
	_, err := p.await(paseosLabel("Workspace actions"), toSee)
	return err
}

// Click clicks the first element with this accessible label.
func (p *Page) Click(label string) error { return p.click(named("label", label, checkSpelling)) }

func (p *Page) click(t target) error {
	at, err := p.await(t, toClick)
	if err == nil {
		_, err = ask(p, "click "+t.what, chromedp.MouseClickXY(at.X, at.Y))
	}
	return err
}

// Fill replaces the text of the first field with this label or placeholder.
func (p *Page) Fill(label, text string) error {
	return p.fill(named("label", label, checkSpelling), text)
}

func (p *Page) fill(t target, text string) error {
	if _, err := p.await(t, toType); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.tab, stepLimit)
	defer cancel()
	// Unlike key presses, this takes any character, and a line break submits nothing.
	if _, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		return fmt.Errorf("cannot type into %s: %w", t.what, err)
	}
	return nil
}

// WaitText returns once the page shows this text anywhere.
func (p *Page) WaitText(text string) error {
	_, err := p.await(named("text", text, checkSpelling), toSee)
	return err
}

// Command runs the Command Center's item with this title.
func (p *Page) Command(title string) error {
	if err := p.openCommandCenter(); err != nil {
		return err
	}
	if err := p.fill(commandInput, title); err != nil {
		return err
	}
	return p.click(named("title", title, "the Command Center has no such item, so "+checkSpelling))
}

func (p *Page) openCommandCenter() error {
	ctx, cancel := context.WithTimeout(p.tab, stepLimit)
	defer cancel()
	menu := paseosLabel("Open menu")
	if found, _ := locate(ctx, menu, toSee); found.Problem == "" {
		if err := p.click(menu); err != nil {
			return err
		}
		return p.click(paseosLabel("Search"))
	}
	modifier := chromedp.ModifierCtrl
	if runtime.GOOS == "darwin" {
		modifier = chromedp.ModifierMeta
	}
	_, err := ask(p, "open the Command Center", chromedp.KeyEvent("k", chromedp.KeyModifiers(modifier)))
	return err
}
