package autostart

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
)

const awkward = "a b \"c\" 'd' %h 100% $HOME ${X} & <e> `f` \\n -- é=;#*"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o755))
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// newLogin has its own home and stand-in service managers, which write down their calls
// and say what the file "answer" holds. Its paddock writes down its arguments.
func newLogin(t *testing.T, folder string, methods ...string) Login {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
	for _, manager := range []string{"systemctl", "launchctl"} {
		script(t, filepath.Join(home, "bin", manager), `echo "$*" >>~/calls; cat ~/answer 2>/dev/null; [ ! -e ~/broken ]`)
	}
	program := filepath.Join(home, folder, "paddock")
	script(t, program, `printf '%s\n' "$0" "$@" >~/args.new; mv ~/args.new ~/args`)
	return Login{
		settings: settings.Settings{DataDir: filepath.Join(home, awkward, "data")},
		program:  program, home: home, configs: filepath.Join(home, ".config"), methods: methods,
	}
}

// output runs a program with nothing of this machine's session.
func (l Login) output(t *testing.T, variable string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(args[0]); err != nil {
		t.Skipf("missing program: %s", args[0])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + l.home, "XDG_RUNTIME_DIR=" + l.home, "DBUS_SESSION_BUS_ADDRESS=disabled:", "LANG=C.UTF-8", variable}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, output)
	}
	return string(output)
}

// launchers validate an entry, and run the command line that a real parser finds in it.
var launchers = map[string]func(*testing.T, Login, string){
	systemd: func(t *testing.T, l Login, path string) {
		verify := []string{"systemd-analyze", "verify", "--user", "--man=no", "--generators=no", path}
		if complaints := l.output(t, "SYSTEMD_LOG_LEVEL=warning", verify...); strings.Contains(complaints, unitName) {
			t.Fatal(complaints)
		}
		dump := l.output(t, "SYSTEMD_LOG_LEVEL=debug", verify...)
		if !strings.Contains(dump, "KillMode: process") {
			t.Fatalf("a stop would end the units:\n%s", dump)
		}
		// The dump is quoted for a shell. Only at the start does systemd turn $$ into $.
		_, line, _ := strings.Cut(dump, "Command Line: ")
		line, _, _ = strings.Cut(line, "\n")
		if strings.Contains(strings.ReplaceAll(line, `\$\$`, ""), "$") {
			t.Fatalf("systemd would expand a variable in %s", line)
		}
		l.output(t, "A=", "sh", "-c", strings.ReplaceAll(line, `\$\$`, `\$`))
	},
	xdg: func(t *testing.T, l Login, path string) {
		if complaints := l.output(t, "A=", "desktop-file-validate", path); complaints != "" {
			t.Fatal(complaints)
		}
		l.output(t, "A=", "gio", "launch", path)
	},
	launchd: func(t *testing.T, l Login, path string) {
		binary := filepath.Join(l.home, "binary.plist")
		l.output(t, "A=", "plistutil", "-i", path, "-f", "bin", "-o", binary)
		text := l.output(t, "A=", "plistutil", "-i", binary, "-f", "xml")
		if !strings.Contains(strings.Join(strings.Fields(text), ""), "<key>RunAtLoad</key><true/><key>AbandonProcessGroup</key><true/>") {
			t.Fatal(text)
		}
		var plist struct {
			Arguments []string `xml:"dict>array>string"`
		}
		must(t, xml.Unmarshal([]byte(text), &plist))
		l.output(t, "A=", plist.Arguments...)
	},
}

func TestRealParsersReadPathsAsText(t *testing.T) {
	for method, launch := range launchers {
		for name, folder := range map[string]string{"plain": "opt", "spaced": "my tools & more", "awkward": awkward} {
			t.Run(method+"/"+name, func(t *testing.T) {
				l := newLogin(t, folder, method)
				must(t, l.Enable(t.Context(), method, nil))
				status := l.Status(t.Context())
				if !status.Enabled || len(status.Warnings) > 0 {
					t.Fatalf("after Enable: %+v", status)
				}
				launch(t, l, status.Entry.Path)
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				must(t, probes.Poll(ctx, func() bool { return read(filepath.Join(l.home, "args")) != "" }))
				got := strings.Split(strings.TrimSpace(read(filepath.Join(l.home, "args"))), "\n")
				if want := []string{l.program, "autostart", "run", "--data-dir", l.settings.DataDir}; !slices.Equal(got, want) {
					t.Fatalf("it ran %q, want %q", got, want)
				}
			})
		}
	}
}
