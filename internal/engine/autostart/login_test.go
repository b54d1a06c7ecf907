package autostart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("want %q in:\n%s", part, text)
	}
}

func (l Login) warnings(t *testing.T) string {
	return strings.Join(l.Status(t.Context()).Warnings, "\n")
}

func (l Login) put(t *testing.T, name, text string) {
	must(t, os.WriteFile(filepath.Join(l.home, name), []byte(text), 0o644))
}

func TestAFileThatPaddockDidNotWriteIsLeftAlone(t *testing.T) {
	for _, method := range []string{systemd, xdg, launchd} {
		l := newLogin(t, "opt", method)
		must(t, l.Enable(t.Context(), method, nil))
		path := l.entry(method).path
		written := read(path)
		for _, text := range []string{"", "mine\n", written + "Hidden=true\n", strings.Replace(written, "run", "ran", 1)} {
			must(t, os.WriteFile(path, []byte(text), 0o644))
			if err := l.Enable(t.Context(), method, nil); err == nil || api.Classify(err).Code != api.Refused {
				t.Fatalf("%s: Enable over %q: %v", method, text, err)
			}
			must(t, l.Disable(t.Context()))
			if !l.entry(method).exists || read(path) != text {
				t.Fatalf("%s: %q became %q", method, text, read(path))
			}
			contains(t, l.warnings(t), "is left alone")
		}
	}
}

func TestLinuxHasOneEntryAndDoesWithoutSystemd(t *testing.T) {
	l := newLogin(t, "opt", systemd, xdg)
	want := func(unit, desktop bool) {
		t.Helper()
		if l.entry(systemd).exists != unit || l.entry(xdg).exists != desktop {
			t.Fatalf("got %+v and %+v", l.entry(systemd), l.entry(xdg))
		}
	}
	must(t, l.Enable(t.Context(), "", nil))
	want(true, false)
	must(t, l.Enable(t.Context(), xdg, nil))
	want(false, true)
	contains(t, read(filepath.Join(l.home, "calls")), "--user enable paddock.service\n--user disable paddock.service\n")
	must(t, l.Disable(t.Context()))
	want(false, false)

	l.put(t, "broken", "")
	contains(t, l.Enable(t.Context(), systemd, nil).Error(), "--method xdg")
	want(false, false)
	must(t, l.Enable(t.Context(), "", nil))
	want(false, true)
	contains(t, l.Enable(t.Context(), launchd, nil).Error(), "use systemd or xdg")
	l.program += "\nExecStart=other"
	contains(t, l.Enable(t.Context(), "", nil).Error(), "printable")
}

func TestAnEntryThatTheManagerSwitchedOff(t *testing.T) {
	for method, answer := range map[string]string{systemd: "disabled\n", launchd: "disabled services = {\n\t\"run.paddock.autostart\" => disabled\n}\n"} {
		l := newLogin(t, "opt", method)
		must(t, l.Enable(t.Context(), "", nil))
		l.put(t, "answer", answer)
		contains(t, l.warnings(t), "switched off")
		l.put(t, "calls", "")
		must(t, l.Enable(t.Context(), "", nil))
		contains(t, read(filepath.Join(l.home, "calls")), "enable ")
	}
}

func TestStaleEntries(t *testing.T) {
	l := newLogin(t, "opt", xdg)
	must(t, l.Enable(t.Context(), "", nil))
	moved := l
	moved.program, moved.settings.DataDir = filepath.Join(l.home, "paddock"), filepath.Join(l.home, "other")
	contains(t, moved.warnings(t), "not this paddock")
	contains(t, moved.warnings(t), "another data directory, "+l.settings.DataDir)
	must(t, os.Rename(l.program, moved.program))
	contains(t, moved.warnings(t), l.program+", which is gone")
	must(t, moved.Enable(t.Context(), "", nil))
	if left := moved.warnings(t); left != "" {
		t.Fatal(left)
	}
	for _, folder := range []string{"go-build123/b001/exe", "cache/0a/" + strings.Repeat("0a", 32) + "-d"} {
		l := newLogin(t, folder, xdg)
		must(t, l.Enable(t.Context(), "", nil))
		contains(t, l.warnings(t), "go run")
	}
}

func TestKeptVariablesGoWithTheirEntry(t *testing.T) {
	for name, replace := range map[string]func(Login) error{
		"enable":         func(l Login) error { return l.Enable(t.Context(), xdg, nil) },
		"another method": func(l Login) error { return l.Enable(t.Context(), systemd, nil) },
		"disable":        func(l Login) error { return l.Disable(t.Context()) },
	} {
		l := newLogin(t, "opt", systemd, xdg)
		must(t, l.Enable(t.Context(), systemd, nil))
		must(t, l.Enable(t.Context(), xdg, map[string]string{"TOKEN": "hush"}))
		contains(t, read(environmentFile(l.settings.DataDir)), "hush")
		other := l
		other.settings.DataDir = filepath.Join(l.home, "other")
		must(t, replace(other))
		if left := read(environmentFile(l.settings.DataDir)); left != "" {
			t.Errorf("%s left %s", name, left)
		}
	}
}

func TestRemoveDoesNotGuessBetweenNamesakes(t *testing.T) {
	l := newLogin(t, "opt", xdg)
	location := spec.LocationOf(filepath.Join(l.home, "paddock.yaml"))
	must(t, change(l.settings, location, func(c *choice) error {
		c.IDs = []string{"shop/web", "blog/web"}
		return nil
	}))
	err := Remove(l.settings, api.Selection{Location: location, Names: []string{"web"}})
	contains(t, fmt.Sprint(err), "shop/web or blog/web")
	must(t, Remove(l.settings, api.Selection{Location: location, Names: []string{"blog/web", "web"}}))
	if left, _ := choices(l.settings); len(left) > 0 {
		t.Fatalf("still chosen: %+v", left)
	}
}
