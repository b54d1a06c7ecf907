// Package paseo finds Paseo's command-line program, and makes calls with it.
package paseo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/runtime/unit"
)

// KnownVersion is the release whose daemon and CLI these calls follow.
const KnownVersion = "0.12.0"

// programInApp is where the desktop app keeps its CLI.
const programInApp = "/Contents/Resources/bin/paseo"

// Where the desktop app, and the server's package from npm, keep the build of the web UI.
const (
	WebInApp    = "Contents/Resources/app-dist"
	WebInServer = "dist/server/web-ui"
)

// ErrNotFound says that Paseo is not installed.
var ErrNotFound = errors.New("the Paseo CLI is not installed; get the app from https://paseo.sh or run `npm install -g @getpaseo/cli`, or set PASEO_BIN to it")

// Find returns the absolute path of the CLI: the one named, else PASEO_BIN, else one that is installed.
func Find(env guard.Env, named string) (string, error) {
	if named = cmp.Or(named, env["PASEO_BIN"]); named != "" {
		path, err := Program(env, named)
		if err != nil {
			return "", fmt.Errorf("there is no Paseo CLI at %s; correct --paseo or PASEO_BIN", named)
		}
		return path, nil
	}
	for _, name := range []string{"paseo", filepath.Join(env["HOME"], ".local/bin/paseo"), "/Applications/Paseo.app" + programInApp} {
		if path, err := Program(env, name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// Program finds a program as the shell of env would.
func Program(env guard.Env, name string) (string, error) {
	dir, _ := os.Getwd()
	return unit.Command{Args: []string{name}, Dir: dir, Env: env.List()}.Program()
}

// AppOf returns the desktop app that a CLI is part of, or "".
func AppOf(bin string) string {
	real, _ := filepath.EvalSymlinks(bin)
	if app, ok := strings.CutSuffix(real, programInApp); ok {
		return app
	}
	return ""
}

// ModuleFolders returns the folders that the imports of a CLI from npm come from, nearest first.
func ModuleFolders(bin string) (folders []string) {
	path, err := filepath.EvalSymlinks(bin)
	if bin == "" || err != nil {
		return nil
	}
	for path != filepath.Dir(path) {
		if path = filepath.Dir(path); filepath.Base(path) != "node_modules" {
			folders = append(folders, filepath.Join(path, "node_modules"))
		}
	}
	return folders
}

// ServerOf returns the folder of the package @getpaseo/server that a CLI from npm runs, or "".
func ServerOf(bin string) string {
	if AppOf(bin) != "" {
		return ""
	}
	for _, folder := range ModuleFolders(bin) {
		root := filepath.Join(folder, "@getpaseo/server")
		if _, err := os.Stat(filepath.Join(root, "package.json")); err == nil {
			return root
		}
	}
	return ""
}

// FindWeb returns the folder of the web UI's build, which is "" if there is none.
func FindWeb(env guard.Env, named, bin string) (string, error) {
	holdsPage := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "index.html"))
		return dir != "" && err == nil
	}
	if named != "" && !holdsPage(named) {
		return "", fmt.Errorf("%s holds no index.html; give --web-dist a build of Paseo's web UI", named)
	}
	candidates := []string{named, env["PASEO_WEB_UI_DIST_DIR"]}
	if server := ServerOf(bin); server != "" {
		candidates = append(candidates, filepath.Join(server, WebInServer))
	}
	for _, dir := range append(candidates, filepath.Join(cmp.Or(AppOf(bin), "/Applications/Paseo.app"), WebInApp)) {
		if holdsPage(dir) {
			return filepath.Abs(dir)
		}
	}
	return "", nil
}

// Version asks the CLI, which talks to no daemon for that. It is "" if the CLI does not say.
func Version(ctx context.Context, env guard.Env, bin string) string {
	output, err := capture(ctx, time.Minute, bin, env.Scrubbed(), []string{"--version"})
	if err != nil {
		return ""
	}
	text := strings.TrimSpace(string(output))
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// VersionNote is "" for the release that paddock knows.
func VersionNote(version string) string {
	if version == KnownVersion {
		return ""
	}
	return fmt.Sprintf("paddock follows Paseo %s, and this is %s; if a daemon command fails, Paseo may have changed", KnownVersion, cmp.Or(version, "of an unknown version"))
}
