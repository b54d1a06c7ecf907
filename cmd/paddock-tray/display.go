//go:build linux || (darwin && cgo)

package main

import (
	"runtime"

	"fyne.io/systray"

	"github.com/paddock-run/paddock/internal/desktop/tray"
)

// display must be called on the main goroutine, which macOS draws on.
func display(app *tray.Tray) error {
	if runtime.GOOS == "linux" {
		// A panel remembers the icon's place by this. macOS would print it in the menu bar.
		systray.SetTitle("Paddock")
	}
	ended := make(chan error, 1)
	systray.Run(func() {
		go func() {
			ended <- app.Run(new(screen).show)
			systray.Quit()
		}()
	}, nil)
	return <-ended
}

// A screen is what systray has been given so far.
type screen struct {
	view tray.View
	rows []row
}

// A row has no entry if it is a separator.
type row struct {
	entry    *systray.MenuItem
	children []row
}

// show changes rows in place where it can, so that a menu that is open stays so.
func (s *screen) show(view tray.View) {
	if s.rows == nil || view.Health != s.view.Health {
		systray.SetIcon(view.Health.PNG())
	}
	if view.Tooltip != s.view.Tooltip {
		systray.SetTooltip(view.Tooltip)
	}
	if tray.SameRows(s.view.Items, view.Items) {
		update(s.rows, s.view.Items, view.Items)
	} else {
		systray.ResetMenu()
		s.rows = build(view.Items, systray.AddMenuItem, systray.AddSeparator)
	}
	s.view = view
}

func build(items []tray.Item, add func(label, tooltip string) *systray.MenuItem, separate func()) []row {
	rows := make([]row, len(items))
	for i, item := range items {
		if item.Key == "" {
			separate()
			continue
		}
		entry := add(item.Label, "")
		if item.Click != nil {
			go func() {
				// systray drops a click that nobody is waiting for.
				for range entry.ClickedCh {
					go item.Click()
				}
			}()
		}
		if !item.Enabled {
			entry.Disable()
		}
		rows[i] = row{entry, build(item.Children, entry.AddSubMenuItem, entry.AddSeparator)}
	}
	return rows
}

func update(rows []row, before, now []tray.Item) {
	for i, item := range now {
		if item.Label != before[i].Label {
			rows[i].entry.SetTitle(item.Label)
		}
		if item.Enabled && !before[i].Enabled {
			rows[i].entry.Enable()
		} else if !item.Enabled && before[i].Enabled {
			rows[i].entry.Disable()
		}
		update(rows[i].children, before[i].Children, item.Children)
	}
}
