package importer

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/spec"
)

// The types of mount that are imported.
const (
	bindMount   = "bind"
	volumeMount = "volume"
	tmpfsMount  = "tmpfs"
)

// A volumeEntry is one of a service's volumes.
type volumeEntry struct {
	Type, Source, Target string
	ReadOnly             bool
	// Relabelled is true if it asks for a label for SELinux.
	Relabelled bool
}

// shortVolume is [SOURCE:]TARGET[:OPTIONS], where the source may begin with a drive of Windows.
var shortVolume = lazy.Regexp(`^(?:([A-Za-z]:[\\/][^:]*|[^:]+):)?([^:]+)(?::([^:]+))?$`)

// parseShortVolume gives one with no target if the text has another form.
func parseShortVolume(text string) volumeEntry {
	parts := shortVolume().FindStringSubmatch(text)
	if parts == nil {
		return volumeEntry{}
	}
	source, options := parts[1], strings.Split(parts[3], ",")
	entry := volumeEntry{
		Type: volumeMount, Source: source, Target: parts[2],
		ReadOnly: slices.Contains(options, "ro"), Relabelled: slices.Contains(options, "z") || slices.Contains(options, "Z"),
	}
	if strings.IndexAny(source, `./~\`) == 0 || strings.Contains(source, ":") {
		entry.Type = bindMount
	}
	return entry
}

func (s *service) volumeEntry(written any) volumeEntry {
	long, isLong := written.(map[string]any)
	if !isLong {
		return parseShortVolume(s.fixed(textOf(written)))
	}
	return volumeEntry{
		Type: textOf(long["type"]), Source: s.fixed(textOf(long["source"])), Target: s.fixed(textOf(long["target"])),
		ReadOnly: long["read_only"] == "true", Relabelled: textOf(mapAt(long, "bind")["selinux"]) != "",
	}
}

// mounts returns the service's by their place inside. Of two at one place, the later counts.
func (s *service) mounts() []volumeEntry {
	byTarget := map[string]volumeEntry{}
	for _, written := range listOf(s.take("volumes")) {
		mount := s.volumeEntry(written)
		if mount.Target = path.Clean(mount.Target); !path.IsAbs(mount.Target) || mount.Target == "/" || strings.Contains(mount.Target, ":") {
			s.notef("the volume %q is left out: it has no source, or no absolute path inside", cmp.Or(textOf(written), mount.Source))
		} else {
			byTarget[mount.Target] = mount
		}
	}
	return slices.SortedFunc(maps.Values(byTarget), func(a, b volumeEntry) int { return cmp.Compare(a.Target, b.Target) })
}

func (s *service) tmpfsMounts() (args []scalar) {
	for _, mount := range s.mounts() {
		if mount.Type == tmpfsMount {
			args = append(args, "--tmpfs="+literal(mount.Target))
		}
	}
	return args
}

// volumeName fits a name to paddock's rule. Two that would become the same are kept apart, or they would share their data.
func (s *service) volumeName(written string) string {
	fitted := func(name string) string { return notInName().ReplaceAllString(strings.ToLower(name), "-") }
	name := fitted(written)
	if name == written {
		return name
	}
	for other := range mapAt(s.values, "volumes") {
		if other != written && fitted(other) == name {
			return fmt.Sprintf("%s-%08x", name, crc32.ChecksumIEEE([]byte(written)))
		}
	}
	return name
}

func (s *service) readVolumes() map[scalar]any {
	targets := map[scalar][]scalar{}
	add := func(source scalar, target string, readOnly bool) {
		if readOnly {
			target += ":ro"
		}
		targets[source] = append(targets[source], literal(target))
	}
	for _, mount := range s.mounts() {
		switch {
		case mount.Type == tmpfsMount:
		case mount.Type == bindMount:
			add(s.path(mount.Source), mount.Target, mount.ReadOnly)
			if mount.Relabelled {
				s.notef("%q is not relabelled for SELinux; if that refuses %q, give it `engine_args: [--security-opt=label=disable]`", mount.Source, s.name)
			}
		case strings.Contains(textOf(mapAt(s.values, "volumes", mount.Source, "driver_opts")["o"]), "bind"):
			add(s.path(s.fixed(textOf(mapAt(s.values, "volumes", mount.Source, "driver_opts")["device"]))), mount.Target, mount.ReadOnly)
		case mount.Source == "":
			add(scalar(spec.Label(s.name+mount.Target)), mount.Target, mount.ReadOnly)
		default:
			add(scalar(s.volumeName(mount.Source)), mount.Target, mount.ReadOnly)
			s.notef("the data in the volume %q is not moved, so %q starts with an empty one", mount.Source, s.name)
		}
	}
	for _, section := range [][2]string{{"secrets", "/run/secrets"}, {"configs", "/"}} {
		for _, entry := range listOf(s.take(section[0])) {
			long, _ := entry.(map[string]any)
			name := cmp.Or(textOf(entry), textOf(long["source"]))
			file, target := s.fixed(textOf(mapAt(s.values, section[0], name)["file"])), cmp.Or(textOf(long["target"]), name)
			if !path.IsAbs(target) {
				target = path.Join(section[1], target)
			}
			if file == "" {
				s.notef("%q is left out: only %s that come from a file can be mounted", name, section[0])
			} else {
				add(s.path(file), target, true)
			}
		}
	}
	volumes := map[scalar]any{}
	for source, all := range targets {
		volumes[source] = all
		if len(all) == 1 {
			volumes[source] = all[0]
		}
	}
	return volumes
}
