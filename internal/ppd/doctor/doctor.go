// Package doctor says what this machine has, and lacks, for work on Paseo plugins. It changes nothing.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/paddock-run/paddock/internal/ppd/android"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/internal/ppd/webui"
)

// The levels of an item. Only Missing fails the command.
const (
	OK      = "ok"
	Warn    = "warn"
	Missing = "missing"
)

// An Item is one finding.
type Item struct {
	Name   string `json:"name"`
	Level  string `json:"level"`
	Detail string `json:"detail"`
}

// A Machine is what is examined. Paseo and WebDist are the user's choices, if any.
type Machine struct {
	Env            guard.Env
	Paseo, WebDist string
}

// A row finds one item. With no level, it does not apply here.
type row struct {
	name string
	find finder
}

// Examine returns every finding, in a fixed order.
func (m Machine) Examine(ctx context.Context) []Item {
	rows := []row{
		{"node", node},
		{"paseo CLI", m.paseoCLI},
		{"web UI build", m.webBuild},
		{"check compiler", m.compiler},
		{"browser", browser},
		{"Hermes", m.hermes},
		{"adb", m.adb},
		{"Xcode", onMac(tool(Warn, "iOS simulator builds need it", "xcodebuild", "-version"))},
		{"simctl", onMac(tool(Warn, "the iOS simulator needs it", "xcrun", "--find", "simctl"))},
		{"git", tool(Missing, "`ppd install --git` and `ppd release` need it", "git", "--version")},
		{"gh", tool(Warn, "`ppd release` and `ppd registry update --yes` need it", "gh", "--version")},
		{"disk (temp)", disk(os.TempDir())},
		{"disk (home)", disk(m.Env["HOME"])},
		{"dev daemons", m.daemons},
	}
	items := make([]Item, len(rows))
	var all sync.WaitGroup
	for i, row := range rows {
		all.Go(func() {
			level, detail := row.find(ctx)
			items[i] = Item{row.name, level, detail}
		})
	}
	all.Wait()
	return slices.DeleteFunc(items, func(item Item) bool { return item.Level == "" })
}

type finder = func(context.Context) (level, detail string)

// tool gives the first line that a program prints.
func tool(levelIfAbsent, use, program string, args ...string) finder {
	return func(ctx context.Context) (string, string) {
		if _, err := exec.LookPath(program); err != nil {
			return levelIfAbsent, "not installed; " + use
		}
		ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.WaitDelay = time.Second
		output, err := cmd.Output()
		if err != nil {
			return levelIfAbsent, fmt.Sprintf("`%s` failed (%v); %s", cmd, err, use)
		}
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return OK, strings.TrimSpace(first)
	}
}

func onMac(find finder) finder {
	if runtime.GOOS != "darwin" {
		return func(context.Context) (string, string) { return "", "" }
	}
	return find
}

func node(ctx context.Context) (string, string) {
	level, version := tool(Warn, "plugins need 20.19 or later, and `ppd registry update` 22.18", "node", "--version")(ctx)
	if level != OK {
		return level, version
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "v%d.%d", &major, &minor); err != nil || cmp.Or(major-22, minor-18) < 0 {
		level = Warn
	}
	return level, version + " (need >= 22.18)"
}

func (m Machine) paseoCLI(ctx context.Context) (string, string) {
	bin, err := paseo.Find(m.Env, m.Paseo)
	if err != nil {
		return Missing, err.Error()
	}
	version := paseo.Version(ctx, m.Env, bin)
	detail := cmp.Or(version, "unknown version") + " at " + bin
	if note := paseo.VersionNote(version); note != "" {
		return Warn, detail + "; " + note
	}
	return OK, detail
}

func (m Machine) webBuild(context.Context) (string, string) {
	bin, _ := paseo.Find(m.Env, m.Paseo)
	dir, err := paseo.FindWeb(m.Env, m.WebDist, bin)
	if err != nil {
		return Warn, err.Error()
	} else if dir == "" {
		return Warn, "not found, and `ppd web` needs it; " + webui.HowToGetBuild
	}
	return OK, dir
}

func browser(context.Context) (string, string) {
	path, err := webui.FindBrowser()
	if err != nil {
		return Warn, err.Error()
	}
	return OK, path
}

func (m Machine) adb(ctx context.Context) (string, string) {
	adb, err := android.Find(m.Env)
	if err != nil {
		return Warn, err.Error()
	}
	// This one call talks to no phone, and starts no adb server.
	return tool(Warn, "`ppd android` needs it", string(adb), "version")(ctx)
}

func disk(dir string) finder {
	const simulatorBuild = 15 << 30
	return func(context.Context) (string, string) {
		var stats unix.Statfs_t
		if err := unix.Statfs(dir, &stats); err != nil {
			return Warn, fmt.Sprintf("cannot look at %q: %v", dir, err)
		}
		free := stats.Bavail * uint64(stats.Bsize)
		if free < simulatorBuild {
			return Warn, humanize.IBytes(free) + " free; an iOS simulator build takes about " + humanize.IBytes(simulatorBuild)
		}
		return OK, humanize.IBytes(free) + " free"
	}
}

func (m Machine) daemons(context.Context) (string, string) {
	store, level := daemon.Store{Env: m.Env}, OK
	var found []string
	for _, name := range store.Names() {
		record, err := store.Load(name)
		if record != nil && record.Live() {
			err = guard.Marked(record.Home)
		}
		switch {
		case err != nil:
			level, found = Warn, append(found, fmt.Sprintf("%s refused (%v)", name, err))
		case record == nil:
			// It has been stopped meanwhile.
		case record.Live():
			found = append(found, name+" "+record.URL+" running")
		default:
			level, found = Warn, append(found, fmt.Sprintf("%s %s stale (`ppd daemon down --name %[1]s` clears it)", name, record.URL))
		}
	}
	return level, cmp.Or(strings.Join(found, "; "), "none")
}
