package webui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// Problems are what the page has logged, each once.
type Problems struct {
	ConsoleErrors []string `json:"consoleErrors"`
	// PluginErrors are the clients that the app dropped, as "ID: error". The daemon still calls them running.
	PluginErrors []string `json:"pluginErrors"`
}

const (
	mostMessages, longestMessage = 200, 500
	// caughtUp is logged to learn that every earlier message has been read.
	caughtUp = "ppd: end of the log"
)

var failedClient = lazy.Regexp(`^\[Plugins\] Failed to evaluate [^/\s]+/(\S+)\s*(.*)`)

type console struct {
	mu       sync.Mutex
	problems Problems
	drained  chan struct{}
}

func watchConsole(tab context.Context) *console {
	c := &console{problems: Problems{[]string{}, []string{}}, drained: make(chan struct{}, 1)}
	messages := chromedp.Console(tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			c.note(message)
		}
	}()
	return c
}

func (c *console) note(message chromedp.ConsoleMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	add := func(list *[]string, text string) {
		if text = fmt.Sprintf("%.*s", longestMessage, text); len(*list) < mostMessages && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	switch match := failedClient().FindStringSubmatch(message.Text); {
	case message.Type == chromedp.ConsoleWarning && match != nil:
		add(&c.problems.PluginErrors, match[1]+": "+cmp.Or(strings.TrimSpace(match[2]), "unknown error"))
	case message.Type == chromedp.ConsoleError:
		add(&c.problems.ConsoleErrors, message.Text)
	case message.IsException():
		add(&c.problems.ConsoleErrors, "pageerror: "+message.Text)
	case message.Text == caughtUp && len(c.drained) == 0:
		c.drained <- struct{}{}
	}
}

// Problems returns all that the page has logged so far.
func (p *Page) Problems() Problems {
	ctx, cancel := context.WithTimeout(p.tab, 2*time.Second)
	defer cancel()
	if _, err := chromedp.Run(ctx, chromedp.Evaluate[bool](fmt.Sprintf("console.debug(%q), true", caughtUp))); err == nil {
		select {
		case <-p.console.drained:
		case <-ctx.Done():
		}
	}
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	return Problems{slices.Clone(p.console.problems.ConsoleErrors), slices.Clone(p.console.problems.PluginErrors)}
}

func (p Problems) String() string {
	list := func(heading, ifNone string, items []string) string {
		if len(items) == 0 {
			return ifNone + ": none\n"
		}
		return heading + ":\n  " + strings.ReplaceAll(strings.Join(items, "\n"), "\n", "\n  ") + "\n"
	}
	return list("console errors", "console errors", p.ConsoleErrors) +
		list("plugin clients that failed to evaluate (the app shows none of their UI)", "plugin evaluation errors", p.PluginErrors)
}
