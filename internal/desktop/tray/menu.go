package tray

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/core/api"
)

const (
	// A menu cannot be searched, and not every panel scrolls one.
	mostResources = 20
	widestLabel   = 100
)

// A View is all that the tray shows at one moment.
type View struct {
	Health  Health
	Tooltip string
	Items   []Item
}

// An Item is one row of a menu. The zero Item is a separator.
type Item struct {
	// Key says what the row is for. Rows with the same key differ only in Label and Enabled.
	Key     string
	Label   string
	Enabled bool
	// Click may take long, and is nil for a row that only tells something.
	Click    func()
	Children []Item
}

// SameRows reports whether one menu becomes the other by changing its rows in place.
func SameRows(a, b []Item) bool {
	return slices.EqualFunc(a, b, func(a, b Item) bool { return a.Key == b.Key && SameRows(a.Children, b.Children) })
}

func note(key, text string) Item {
	return Item{Key: key, Label: literal(ansi.Truncate(oneLine(text), widestLabel, "…"))}
}

func button(key, text string, enabled bool, click func()) Item {
	item := note(key, text)
	item.Enabled, item.Click = enabled, click
	return item
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// view is called with mu held.
func (t *Tray) view() View {
	health, headline := overall(t.summary.Projects)
	var details []Item
	switch {
	case t.absence != "":
		health, headline, details = away, "The supervisor is away", []Item{note("why", t.absence)}
	case len(t.summary.Projects) == 0:
		details = []Item{note("hint", "Run `paddock up` or `paddock open` in a project")}
	}
	if t.quitting {
		headline = "Stopping what the tray started…"
	}
	usable := t.absence == "" && !t.quitting
	items := slices.Concat([]Item{note("headline", headline)}, details, []Item{
		{},
		button("open", "Open the dashboard", usable, t.OpenDashboard),
		button("copy", "Copy the MCP URL", usable, t.copyMCP),
		{},
	})
	if t.absence == "" && len(t.summary.Projects) > 0 {
		items = append(append(items, t.projectItems()...), Item{})
	}
	items = append(items, t.updateItems()...)
	return View{health, "Paddock: " + headline, append(items, button("quit", "Quit", !t.quitting, t.quit))}
}

func overall(projects []api.ProjectSummary) (health Health, headline string) {
	counts := map[Health]int{}
	for _, project := range projects {
		own := map[string]Health{"failed": failed, "starting": busy, "stopping": busy, "ready": running, "partial": running}[project.Status]
		counts[own]++
		health = max(health, own)
	}
	var parts []string
	for i, word := range []string{"failed", "starting or stopping", "running"} {
		if count := counts[failed-Health(i)]; count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", word))
		}
	}
	return health, cmp.Or(strings.Join(parts, ", "), "Nothing is running")
}

func (t *Tray) projectItems() (items []Item) {
	named := map[string]int{}
	for _, project := range t.summary.Projects {
		named[project.Name]++
	}
	for _, project := range t.summary.Projects {
		name := project.Name
		if named[name] > 1 {
			// The worktrees of one repository differ towards the end of their paths.
			name += " (" + ansi.TruncateLeft(project.Path, ansi.StringWidth(project.Path)-widestLabel/2, "…") + ")"
		}
		item := button("project "+project.ID, name+": "+project.Status, !t.quitting, nil)
		item.Children = t.projectMenu(project)
		items = append(items, item)
	}
	return items
}

func (t *Tray) projectMenu(project api.ProjectSummary) []Item {
	items := []Item{
		button("start", "Start", project.Status != "ready" && project.Status != "starting", func() { t.start(project) }),
		button("stop", "Stop", project.Status != "stopped", func() { t.stop(project) }),
		{},
	}
	shown := project.Resources[:min(len(project.Resources), mostResources)]
	for _, resource := range shown {
		if address, err := url.Parse(resource.PublicURL); err == nil && address.Host != "" {
			items = append(items, button("name "+resource.ID, address.Hostname(), true, func() { t.browse(resource.PublicURL) }))
		}
	}
	for _, resource := range shown {
		page := "/applications/" + api.ApplicationID(project.ID, resource.ID)
		items = append(items, button("resource "+resource.ID, resource.ID+": "+string(resource.State), true, func() { t.open(page) }))
	}
	if more := len(project.Resources) - mostResources; more > 0 {
		items = append(items, button("more", fmt.Sprint(more, " more…"), true, t.OpenDashboard))
	}
	return items
}
