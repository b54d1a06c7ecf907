package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/paddock-run/paddock"
	"github.com/paddock-run/paddock/spec/internal/schema"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A Safety says where the value of a reference may go.
type Safety int

// The values of Safety.
const (
	// Plain is neither of the others, and may not go in a shell string.
	Plain Safety = iota
	// ShellSafe holds nothing that a shell would parse, as with a port.
	ShellSafe
	// Secret may not go in a shell string, and draws a warning in a list of arguments.
	Secret
)

// A Section says how one kind of resource appears in the file.
type Section struct {
	// Key is the top-level key, such as "processes".
	Key string
	// Kind is the Resource.Kind of its entries.
	Kind string
	// References holds what ${{ ID.FIELD }} may ask of an entry, by Reference.Field.
	References map[string]Safety
	// Schema is the CUE for one entry, and is set only for a section that schema.cue lacks.
	// It may use the definitions there, such as #Port. The keys of #Resource are always added.
	Schema string
}

// A kind is all that this package knows about one kind of resource. Each has a file, kind_*.go.
type kind struct {
	Section
	// build sets the kind's own field of r, and reports what a schema cannot check.
	build func(b *builder, d *declaration, s scope, r *Resource)
	// templates lists those in the kind's own field of r, if that is set. A registered kind has no such field.
	templates func(r *Resource) []Template

	// The rest are optional.

	// resolve checks a reference that has rules of its own, and reports whether r was one.
	resolve func(r *Reference, entry *yamltree.Node) (bool, error)
	// safety overrides that of References for one entry, and reports whether it does.
	safety func(field string, entry *yamltree.Node) (Safety, bool)
	// hasOwnPort reports whether an entry brings a port, and so is not given the default one.
	hasOwnPort func(entry *yamltree.Node) bool
	// setsNoVariables is true if its ports do not become PORT and PORT_<NAME>.
	setsNoVariables bool
	// checkPort returns why the kind cannot use a port.
	checkPort func(number int) error
	// checkProject reports mistakes that show only in the whole project.
	checkProject func(b *builder, project *Project)
}

// builtInKinds are those that schema.cue has.
var builtInKinds = kindTable{
	processKind,
	postgresKind,
	containerKind,
	devDaemonKind,
}

// registered holds the kinds that Register added.
var registered struct {
	sync.Mutex
	kinds kindTable
}

// SectionOf returns the section of a kind, or the zero Section for an unknown one.
func SectionOf(kind string) Section {
	found := knownKinds().named(kind)
	if found == nil {
		return Section{}
	}
	section := found.Section
	section.References = maps.Clone(section.References)
	return section
}

// Register adds a kind that schema.cue does not have, whose entries fill Resource.Keys.
// Call it at start-up, before any file is loaded. It does nothing for a kind that is known.
// It panics if the key is taken or the schema is not valid, which are mistakes in the program.
func Register(section Section) {
	registered.Lock()
	defer registered.Unlock()
	known := slices.Concat(builtInKinds, registered.kinds)
	if known.named(section.Kind) != nil {
		return
	}
	if section.Kind == "" || section.Key == "" || section.Schema == "" {
		panic(fmt.Sprintf("cannot register the kind %q: its section needs a Kind, a Key and a Schema", section.Kind))
	}
	if err := schema.CheckSection(known.schema(), section.Key, section.Schema); err != nil {
		panic(fmt.Sprintf("cannot register the kind %q: %v", section.Kind, err))
	}
	section.References = maps.Clone(section.References)
	registered.kinds = append(registered.kinds, &kind{Section: section, build: buildKeys})
}

type kindTable []*kind

func knownKinds() kindTable {
	registered.Lock()
	defer registered.Unlock()
	return slices.Concat(builtInKinds, registered.kinds)
}

// named returns the kind with this name, or nil.
func (t kindTable) named(name string) *kind {
	for _, k := range t {
		if k.Kind == name {
			return k
		}
	}
	return nil
}

// under returns the kind whose entries are under a top-level key, or nil.
func (t kindTable) under(key string) *kind {
	for _, k := range t {
		if k.Key == key {
			return k
		}
	}
	return nil
}

// schema returns schema.cue with the sections that it lacks.
func (t kindTable) schema() string {
	source := paddock.Schema
	for _, k := range t {
		if k.Schema != "" {
			source = schema.WithSection(source, k.Key, k.Schema)
		}
	}
	return source
}

// usualFields is the order in which a message lists references. Any others come first, by name.
var usualFields = []string{"port", "ports", "host", "url", "public_url", "user", "password", "name", "dir", "data"}

// fields returns the keys of References, for a message.
func (k *kind) fields() []string {
	return slices.SortedFunc(maps.Keys(k.References), func(a, b string) int {
		return cmp.Or(cmp.Compare(slices.Index(usualFields, a), slices.Index(usualFields, b)), cmp.Compare(a, b))
	})
}

func (k *kind) offers(field string) bool {
	_, offered := k.References[field]
	return offered
}
