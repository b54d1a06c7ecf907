package importer

import (
	"slices"
	"strings"
)

// The types of a mount, as a compose file names them.
const (
	bindMount   = "bind"
	volumeMount = "volume"
	tmpfsMount  = "tmpfs"
)

// A mount is one entry of a service's volumes.
type mount struct {
	Type, Source, Target string
	ReadOnly             bool
}

// parseMount reads the short form, [SOURCE:]TARGET[:OPTIONS]. compose-go has a parser, but
// linking it brings in patterns that would take a millisecond to compile at the start of every command.
func parseMount(written string) (m mount, ok bool) {
	parts := strings.Split(written, ":")
	hasDrive := len(parts) > 2 && len(parts[0]) == 1 && strings.IndexAny(parts[1], `/\`) == 0 && strings.HasPrefix(parts[2], "/")
	if hasDrive {
		parts = append([]string{parts[0] + ":" + parts[1]}, parts[2:]...)
	}
	if len(parts) > 3 || slices.Contains(parts, "") {
		return mount{}, false
	}
	if len(parts) == 1 {
		return mount{Type: volumeMount, Target: written}, true
	}
	m = mount{Type: volumeMount, Source: parts[0], Target: parts[1]}
	if hasDrive || strings.ContainsAny(m.Source[:1], `./~\`) {
		m.Type = bindMount
	}
	m.ReadOnly = len(parts) == 3 && slices.Contains(strings.Split(parts[2], ","), "ro")
	return m, true
}
