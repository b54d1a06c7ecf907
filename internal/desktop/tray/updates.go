package tray

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/state"
)

const (
	checkInterval = 24 * time.Hour
	// checkRetry is also how often the clock is read, since a timer stands still while a laptop sleeps.
	checkRetry = time.Hour
)

// preferences are what the user has chosen in the menu.
type preferences struct {
	CheckForUpdates bool `json:"check_for_updates"`
}

// updates is what the tray knows of newer releases.
type updates struct {
	// stopChecks is nil while checks are off.
	stopChecks func()
	last       api.UpdateReport
	// problem says why the last check failed.
	problem    string
	installing bool
}

func (t *Tray) preferencesFile() string { return filepath.Join(t.settings.DataDir, "tray.json") }

// resumeChecks leaves them off unless the file clearly says that they are on.
func (t *Tray) resumeChecks() {
	if chosen, err := state.Load[preferences](t.preferencesFile()); err == nil && chosen.CheckForUpdates {
		t.change(t.startChecks)
	}
}

func (t *Tray) toggleChecks() {
	var err error
	t.change(func() {
		turnOn := t.updates.stopChecks == nil
		if turnOn {
			t.startChecks()
		} else {
			t.updates.stopChecks()
			t.updates = updates{installing: t.updates.installing}
		}
		err = state.Save(t.preferencesFile(), preferences{CheckForUpdates: turnOn})
	})
	t.report("Cannot save the choice for the next start", err)
}

// startChecks is called with mu held.
func (t *Tray) startChecks() {
	ctx, stop := context.WithCancel(t.ctx)
	t.updates.stopChecks = stop
	go func() {
		var due time.Time
		for ctx.Err() == nil {
			if time.Now().After(due) && t.check(ctx) {
				// Round leaves only the wall clock's reading.
				due = time.Now().Add(checkInterval).Round(0)
			}
			select {
			case <-ctx.Done():
			case <-time.After(checkRetry):
			}
		}
	}()
}

// check tells of each release once. A failure shows only in the menu, since being offline is no news.
func (t *Tray) check(ctx context.Context) (succeeded bool) {
	report, err := t.runUpdate(ctx, "--check")
	t.change(func() {
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			t.updates.problem = err.Error()
			return
		}
		if report.Available && report.Latest != t.updates.last.Latest {
			go t.tell("Paddock "+report.Latest+" is out", "You have "+report.Current+". See the tray's menu.")
		}
		t.updates.last, t.updates.problem = report, ""
	})
	return err == nil
}

func (t *Tray) install() {
	t.change(func() { t.updates.installing = true })
	report, err := t.runUpdate(t.ctx)
	t.change(func() {
		t.updates.installing = false
		if err == nil {
			t.updates.last.Available = false
		}
	})
	t.report("Cannot update paddock", err)
	if report.Updated {
		t.tell("Paddock is now "+report.Latest, "Anything that was running carries on.")
	}
}

// runUpdate leaves the work to paddock, which has the key and knows its own version.
func (t *Tray) runUpdate(ctx context.Context, flags ...string) (report api.UpdateReport, err error) {
	cmd := exec.CommandContext(ctx, t.program, append([]string{"update", "--json"}, flags...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), t.settings.Variables()...), &stderr
	output, err := cmd.Output()
	if err != nil {
		said := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(stderr.String()), "error: "), "refused: ")
		return report, errors.New(cmp.Or(said, err.Error()))
	}
	err = json.Unmarshal(output, &report)
	return report, err
}

// updateItems is called with mu held.
func (t *Tray) updateItems() (items []Item) {
	switch last := t.updates.last; {
	case t.updates.installing:
		items = append(items, button("update", "Updating paddock…", false, t.install))
	case last.Available && last.ManagedBy != nil:
		items = append(items, note("managed", "Paddock "+last.Latest+" is out; update it with "+*last.ManagedBy))
	case last.Available:
		items = append(items, button("update", "Update paddock to "+last.Latest, !t.quitting, t.install))
	case t.updates.problem != "":
		items = append(items, note("unchecked", t.updates.problem))
	}
	label := "Turn on update checks"
	if t.updates.stopChecks != nil {
		label = "Turn off update checks"
	}
	return append(items, button("checks", label, !t.quitting, t.toggleChecks))
}
