//go:build unix

// Package trust finds the commands that add a certificate authority to this machine's stores, or remove it.
package trust

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/program"
)

// A Request is for one authority.
type Request struct {
	// Name is unique to it, and File holds its certificate.
	Name, File string
	Home       string
	Remove     bool
}

// A Step is a program and its arguments.
type Step []string

func (s Step) String() string {
	var words []string
	for _, word := range s {
		if word == "" || strings.ContainsAny(word, " '\"") {
			word = strconv.Quote(word)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Run leaves the terminal to it, for a password.
func (s Step) Run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, s[0], s[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}

// linuxStores are the folders of Debian, Fedora, Arch and SUSE, each with the command that reads it.
var linuxStores = []struct {
	dir    string
	update Step
}{
	{"/usr/local/share/ca-certificates", Step{"update-ca-certificates"}},
	{"/etc/pki/ca-trust/source/anchors", Step{"update-ca-trust", "extract"}},
	{"/etc/ca-certificates/trust-source/anchors", Step{"trust", "extract-compat"}},
	{"/etc/pki/trust/anchors", Step{"update-ca-certificates"}},
}

// InSystem returns the steps for the store that curl and most programs use, and on macOS Safari and Chrome too.
func (r Request) InSystem() ([]Step, error) {
	if runtime.GOOS == "darwin" {
		keychain := filepath.Join(r.Home, "Library", "Keychains", "login.keychain-db")
		if r.Remove {
			return []Step{{"security", "delete-certificate", "-t", "-c", r.Name, keychain}}, nil
		}
		return []Step{{"security", "add-trusted-cert", "-r", "trustRoot", "-p", "ssl", "-k", keychain, r.File}}, nil
	}
	for _, store := range linuxStores {
		installed := filepath.Join(store.dir, strings.ReplaceAll(r.Name, " ", "-")+".crt")
		switch {
		case !exists(store.dir):
			continue
		case exists(installed) != r.Remove:
			return nil, nil
		case r.Remove:
			return []Step{asRoot(Step{"rm", installed}), asRoot(store.update)}, nil
		}
		return []Step{asRoot(Step{"install", "-m", "644", r.File, installed}), asRoot(store.update)}, nil
	}
	return nil, fmt.Errorf("this system has no store of certificates that paddock knows; add %s to it by hand", r.File)
}

func asRoot(step Step) Step {
	if os.Geteuid() == 0 {
		return step
	}
	return append(Step{"sudo"}, step...)
}

// browserStores are where Chromium and Firefox keep their own, plain, from Snap and from Flatpak.
var browserStores = []string{
	".pki/nssdb", ".local/share/pki/nssdb", "snap/chromium/current/.pki/nssdb", ".var/app/*/.pki/nssdb",
	".mozilla/firefox/*", ".config/mozilla/firefox/*", "snap/firefox/common/.mozilla/firefox/*", ".var/app/org.mozilla.firefox/.mozilla/firefox/*",
	"Library/Application Support/Firefox/Profiles/*",
}

// InBrowsers returns the steps for the browsers that have a store of their own.
func (r Request) InBrowsers() (steps []Step, err error) {
	var stores []string
	for _, pattern := range browserStores {
		found, _ := fs.Glob(os.DirFS(r.Home), pattern+"/cert9.db")
		for _, file := range found {
			stores = append(stores, "sql:"+filepath.Join(r.Home, filepath.Dir(file)))
		}
	}
	// Chromium makes its store only once it needs one.
	chromium := filepath.Join(r.Home, browserStores[0])
	lacksChromium := runtime.GOOS == "linux" && !r.Remove && !slices.ContainsFunc(stores, func(store string) bool { return strings.HasSuffix(store, "nssdb") })
	if _, err := exec.LookPath("certutil"); err != nil && (lacksChromium || len(stores) > 0) {
		install := program.InstallCommand(map[string]string{"apt": "libnss3-tools", "dnf": "nss-tools", "brew": "nss", "conda": "nss"})
		return nil, fmt.Errorf("the browsers' stores cannot be changed without certutil; run `%s`, and then this again", cmp.Or(install, "the command that installs NSS's tools"))
	}
	if lacksChromium {
		steps = []Step{{"mkdir", "-p", "-m", "700", chromium}, {"certutil", "-d", "sql:" + chromium, "-N", "--empty-password"}}
		stores = append(stores, "sql:"+chromium)
	}
	for _, store := range stores {
		switch holdsIt := exec.Command("certutil", "-d", store, "-L", "-n", r.Name).Run() == nil; {
		case holdsIt && r.Remove:
			steps = append(steps, Step{"certutil", "-d", store, "-D", "-n", r.Name})
		case !holdsIt && !r.Remove:
			steps = append(steps, Step{"certutil", "-d", store, "-A", "-n", r.Name, "-t", "C,,", "-i", r.File})
		}
	}
	return steps, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
