//go:build unix

package guard

import (
	"maps"
	"slices"
	"strings"
)

// HomeVariable tells Paseo's programs which daemon is theirs.
const HomeVariable = "PASEO_HOME"

// An Env is the environment of whoever asks. Inside a Paseo agent, it names the real daemon.
type Env map[string]string

// IsPaseos reports whether a variable could steer one of Paseo's programs.
func IsPaseos(name string) bool { return strings.HasPrefix(name, "PASEO_") }

// Scrubbed returns a copy with none of Paseo's variables.
func (e Env) Scrubbed() Env {
	scrubbed := Env{}
	maps.Copy(scrubbed, e)
	maps.DeleteFunc(scrubbed, func(name, _ string) bool { return IsPaseos(name) })
	return scrubbed
}

// ForHome returns the environment of a call to the daemon of this home.
// It aims the call even if a flag that lacks its value swallows the pinned --home.
func (e Env) ForHome(home string) Env {
	aimed := e.Scrubbed()
	aimed[HomeVariable] = home
	return aimed
}

// ForDaemon returns the environment of the daemon itself.
func (e Env) ForDaemon(home string, port int, webDist string) Env {
	own := e.ForHome(home)
	own["PASEO_LISTEN"] = Address(port)
	// At its usual level it prints several lines of JSON for each of paddock's own calls.
	own["PASEO_LOG_CONSOLE_LEVEL"] = "warn"
	if mode, set := e["PASEO_NODE_ENV"]; set {
		own["PASEO_NODE_ENV"] = mode
	}
	if webDist != "" {
		own["PASEO_WEB_UI_ENABLED"], own["PASEO_WEB_UI_DIST_DIR"] = "true", webDist
	}
	return own
}

// List returns the variables as NAME=value. It is never nil, which would mean this process's own.
func (e Env) List() []string {
	list := []string{}
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
