package unit

import (
	"hash/fnv"
	"os/exec"
	"sync"

	"github.com/paddock-run/paddock/probes"
)

// A tag is a marker in the form of a number, which a process keeps when it loses
// its environment: see probes.Origin. Its top bits say what kind of thing was started.
const (
	tagKindBits = 0xff << 56
	unitTags    = 0x70 << 56
	commandTags = 0x71 << 56
	// supervisorTag is on a supervisor, and on all that it starts outside units.
	supervisorTag = unitTags
)

func tagOf(kind uint64, marker string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(marker))
	return kind | hash.Sum64()&^tagKindBits
}

// forking is held while this process carries the tag of its next child. A child
// can get its tag before it runs anything only by inheriting it.
var forking sync.Mutex

func forkTagged(tag uint64, fork func() error) error {
	forking.Lock()
	defer forking.Unlock()
	defer setOwnTag(tag)()
	return fork()
}

// Untagged runs start while no unit is being spawned, so that what it starts
// cannot inherit that unit's tag. It is for anything that may outlive its starter.
func Untagged(start func() error) error {
	forking.Lock()
	defer forking.Unlock()
	return start()
}

// StandApart takes the calling process out of any unit that it was started from,
// along with all that it starts from now on. A supervisor calls it first.
func StandApart() {
	forking.Lock()
	defer forking.Unlock()
	setOwnTag(supervisorTag)
}

// StartTagged starts a command that is no unit, so that TaggedWith finds all that it starts.
func StartTagged(cmd *exec.Cmd, marker string) error {
	return forkTagged(tagOf(commandTags, marker), cmd.Start)
}

// TaggedWith returns what StartTagged has started under a marker, at since or later.
// It finds nothing where the OS has no tags.
func TaggedWith(table *probes.Table, marker string, since uint64) []probes.Process {
	return table.Tagged(tagOf(commandTags, marker), since)
}

// Supervised reports whether a process is a supervisor, or was started by one.
func Supervised(p probes.Process) bool {
	return Handle{Tagged: true}.isForeign(p)
}

// isForeign reports whether a process is a supervisor, or was started by one and not as this unit.
func (h Handle) isForeign(p probes.Process) bool {
	if marker, _ := probes.Variable(p.PID, MarkerVariable); marker != "" && marker != h.Marker {
		return true
	}
	// A unit with no tag of its own may have inherited any.
	tag := probes.OriginOf(p.PID).Tag
	return h.Tagged && tag&tagKindBits == unitTags && tag != h.tag()
}

func (h Handle) tag() uint64 { return tagOf(unitTags, h.Marker) }
