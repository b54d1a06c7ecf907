//go:build unix

// Package guard keeps paddock away from the user's real Paseo. Every port, home,
// signal, environment and command line that concerns a dev daemon passes through it.
package guard

import (
	"fmt"
	"math"
	"strconv"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/leases"
)

// ParsePort reads a port as the user typed it.
func ParsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, api.Refusef("refusing port %q: give plain digits, from 1024 to 65535", text)
	}
	return int(port), Port(int(port))
}

// Port refuses the real daemon's port, and those of the system.
func Port(port int) error {
	switch {
	case port == leases.PaseoPort:
		return api.Refusef("refusing port %d: it belongs to your real Paseo daemon", port)
	case port < 1024 || port > math.MaxUint16:
		return api.Refusef("refusing port %d: give one from 1024 to 65535", port)
	}
	return nil
}

// Address is the only one that a dev daemon listens on.
func Address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// URL is the only one that a dev daemon is reached at.
func URL(port int) string { return "http://" + Address(port) }

// Target refuses a stored port and URL that could lead anywhere but to a dev daemon.
func Target(port int, url string) error {
	if err := Port(port); err != nil || url == URL(port) {
		return err
	}
	return api.Refusef("refusing the URL %q: a dev daemon on port %d is at %s", url, port, URL(port))
}

// Config is a dev daemon's config.json. Paseo does not start with a key that it does not know.
func Config(port int, webDist string) map[string]any {
	type object = map[string]any
	off := object{"enabled": false}
	// With no folder given, a daemon serves the build that it came with, if any.
	webUI := object{"enabled": true}
	if webDist != "" {
		webUI["distDir"] = webDist
	}
	features := object{"dictation": off, "voiceMode": off, "webUi": webUI}
	return object{
		"version": 1, "pluginsEnabled": true, "features": features,
		// The relay is on unless it is turned off.
		"daemon": object{"listen": Address(port), "relay": off, "mcp": off},
		// Whatever its home, a daemon otherwise rewrites its skills in ~/.claude, ~/.codex and ~/.agents.
		"agents": object{"skills": object{"selection": object{"mode": "custom", "skills": []string{}}}},
	}
}
