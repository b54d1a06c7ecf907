package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

const maxResources = 5000

// A declaration is a resource as the file has it.
type declaration struct {
	yamltree.Entry
	id   string
	kind *kind
	// replicaOf is the id that the file gives, for one of several replicas, and replica its number from 1.
	replicaOf string
	replica   int
	// application has no Value for a top-level resource.
	application yamltree.Entry
}

// declarations lists the resources in the order of the file.
func declarations(root *yamltree.Node, kinds kindTable) []*declaration {
	var declared []*declaration
	for _, section := range root.Pairs() {
		for _, entry := range section.Value.Pairs() {
			if k := kinds.under(section.Key); k != nil {
				declared = append(declared, &declaration{Entry: entry, id: entry.Key, kind: k})
			} else if section.Key == "applications" {
				for _, process := range entry.Value.Get("processes").Pairs() {
					declared = append(declared, &declaration{Entry: process, id: entry.Key + "/" + process.Key, kind: processKind, application: entry})
				}
			}
		}
	}
	return declared
}

// A namespace holds what the names in a file can stand for.
type namespace struct {
	declared []*declaration
	byID     map[string]*declaration
	// members holds the processes of each application.
	members map[string][]*declaration
	// replicas holds those of each process that has any.
	replicas map[string][]*declaration
	// unreadable is set when a mistake hides some names, which then are not missed.
	unreadable bool
}

func newNamespace(root *yamltree.Node, kinds kindTable, report *yamltree.Report) namespace {
	n := namespace{declared: withReplicas(declarations(root, kinds), report), byID: map[string]*declaration{}}
	n.members, n.replicas = map[string][]*declaration{}, map[string][]*declaration{}
	var names []yamltree.Entry
	for _, application := range root.Get("applications").Pairs() {
		n.members[application.Key] = nil
		names = append(names, application)
		n.unreadable = n.unreadable || application.Value.Is(yamltree.Invalid) || application.Value.Get("processes").Is(yamltree.Invalid)
	}
	for _, section := range root.Pairs() {
		holdsNames := kinds.under(section.Key) != nil || section.Key == "applications"
		n.unreadable = n.unreadable || holdsNames && section.Value.Is(yamltree.Invalid)
	}
	for _, d := range n.declared {
		if n.byID[d.id] == nil {
			n.byID[d.id] = d
		}
		if d.application.Value != nil {
			n.members[d.application.Key] = append(n.members[d.application.Key], d)
		}
		if d.replica == 1 {
			names = append(names, yamltree.Entry{Key: d.replicaOf, KeyAt: d.KeyAt})
		}
		if d.replica > 0 {
			n.replicas[d.replicaOf] = append(n.replicas[d.replicaOf], d)
		}
		names = append(names, yamltree.Entry{Key: d.id, KeyAt: d.KeyAt})
	}
	checkNames(names, report)
	return n
}

func checkNames(names []yamltree.Entry, report *yamltree.Report) {
	slices.SortStableFunc(names, func(a, b yamltree.Entry) int { return a.KeyAt.Line - b.KeyAt.Line })
	taken := map[string]yamltree.Entry{}
	for _, name := range names {
		folded := strings.ToLower(name.Key)
		switch first, clash := taken[folded]; {
		case path.Base(folded) == "env" || path.Base(folded) == "project":
			report.Errorf(name.KeyAt, "the name %q is reserved for ${{ %s.… }}; choose another", path.Base(name.Key), path.Base(folded))
		case clash && first.Key == name.Key:
			report.Errorf(name.KeyAt, "the name %q is taken on %s; applications and top-level resources share one set of names", name.Key, first.KeyAt.From(name.KeyAt))
		case clash:
			report.Errorf(name.KeyAt, "%q differs only in case from %q on %s; rename one", name.Key, first.Key, first.KeyAt.From(name.KeyAt))
		default:
			taken[folded] = name
		}
	}
}

// lookup finds the resource that name means inside an application, or at the
// top level if that is "": a sibling first, else a full id.
func (n namespace) lookup(name, application string) *declaration {
	if sibling := n.byID[application+"/"+name]; sibling != nil {
		return sibling
	}
	if n.replicas[application+"/"+name] != nil {
		return nil
	}
	return n.byID[name]
}

// replicasOf is lookup for the name that replicas have in common.
func (n namespace) replicasOf(name, application string) []*declaration {
	if siblings := n.replicas[application+"/"+name]; siblings != nil {
		return siblings
	}
	return n.replicas[name]
}

// hint guesses what a name that is not defined was meant to be.
func (n namespace) hint(name, application string) string {
	var visible, elsewhere []string
	for _, d := range n.members[application] {
		visible = append(visible, d.Key)
	}
	for _, d := range n.declared {
		visible, elsewhere = append(visible, d.id), append(elsewhere, d.Key)
		if d.application.Value != nil && n.members[d.application.Key][0] == d {
			visible = append(visible, d.application.Key)
		}
	}
	closest := suggest.Closest(name, visible)
	if i := slices.Index(elsewhere, suggest.Closest(path.Base(name), elsewhere)); i >= 0 && (closest == "" || elsewhere[i] == name) {
		closest = n.declared[i].id
	}
	if closest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", closest)
}
