package webui

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/probes"
)

//go:embed locate.ts
var locateSource string

// A target is something on the page to wait for.
type target struct {
	// by is how locate.ts matches names: label, placeholder, title or text.
	by    string
	names []string
	// what names it in an error, and hint is the remedy.
	what, hint string
	limit      time.Duration
}

// What a step needs to do with its target.
const (
	toSee   = "see"
	toClick = "click"
	toType  = "type"
)

const (
	stepLimit = 30 * time.Second
	absent    = "absent"
	renamed   = "paddock knows the labels of Paseo " + paseo.KnownVersion + ", and another version may have renamed it"
)

var (
	appShell     = target{"label", []string{"New workspace", "Open menu"}, `its app shell (the label "New workspace" or "Open menu")`, renamed, time.Minute}
	commandInput = target{"placeholder", []string{"Search commands"}, `the Command Center (the placeholder "Search commands")`, renamed, 10 * time.Second}
)

func paseosLabel(label string) target { return named("label", label, renamed) }

func named(by, name, hint string) target {
	return target{by, []string{name}, fmt.Sprintf("the %s %q", by, name), hint, stepLimit}
}

// A spot is the middle of an element, or why there is none to use.
type spot struct {
	Problem string  `json:"problem"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
}

func locate(ctx context.Context, t target, need string) (spot, error) {
	// As JSON, a name is only ever text.
	args, _ := json.Marshal([]any{t.by, t.names, need})
	return chromedp.Run(ctx, chromedp.Evaluate[spot](fmt.Sprintf("(%s)(...%s)", strings.TrimRight(locateSource, ";\n"), args)))
}

// await returns once a target can be used and, for a click, has stopped moving.
func (p *Page) await(t target, need string) (spot, error) {
	ctx, cancel, limit := p.within(t.limit)
	defer cancel()
	last := spot{Problem: absent}
	err := probes.Poll(ctx, func() bool {
		now, err := locate(ctx, t, need)
		if err != nil {
			// The page is between two documents.
			return false
		}
		still := now == last
		last = now
		if now.Problem == "" && need == toClick && !still {
			_, _ = chromedp.Run(ctx, chromedp.Evaluate[float64](twoFrames, chromedp.EvalAwaitPromise))
			return false
		}
		return now.Problem == ""
	})
	switch {
	case err == nil:
		return last, nil
	case p.tab.Err() != nil:
		return last, errClosed
	case last.Problem == absent:
		return last, fmt.Errorf("the web UI did not show %s within %s; %s", t.what, limit, t.hint)
	}
	return last, fmt.Errorf("%s was still %s after %s; --shot shows the page as it was", t.what, cmp.Or(last.Problem, "moving"), limit)
}

const twoFrames = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
