// Package review compares two versions of a paddock.yaml by what they mean,
// and says what a teammate's next `up` will do about it. It reads only text.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// The actions of a review.
const (
	Add    reconcile.Action = "add"
	Modify reconcile.Action = "change"
	Remove reconcile.Action = "remove"
)

// A Change has as its reason the effect on the next `up`.
type Change struct {
	reconcile.Change
	// Flags say why it deserves a reviewer's eye.
	Flags []string `json:"flags"`
}

func newChange(id, kind string, action reconcile.Action, from, to fields) (change Change, restart bool) {
	differences, restart := reconcile.CompareFields(from.written(), to.written())
	for i, difference := range differences {
		differences[i].From, differences[i].To = shown(difference.Path, difference.From), shown(difference.Path, difference.To)
	}
	return Change{reconcile.Change{ID: id, Kind: kind, Action: action, Fields: append([]reconcile.FieldChange{}, differences...)}, []string{}}, restart
}

// field returns the change of one path, or nil.
func (c Change) field(path string) *reconcile.FieldChange {
	if i := slices.IndexFunc(c.Fields, func(f reconcile.FieldChange) bool { return f.Path == path }); i >= 0 {
		return &c.Fields[i]
	}
	return nil
}

type comparison struct {
	kinds      kind.Registry
	base, head *spec.Project
	// before and after hold the resources by id.
	before, after map[string]*spec.Resource
	// started holds what a bare `up` starts, after the change.
	started map[string]bool
	// defaults holds those of each kind that has been asked about.
	defaults map[string]fields
	// knownVariables were required before, or are flagged for the whole project.
	knownVariables []string
}

func byID(project *spec.Project) map[string]*spec.Resource {
	resources := map[string]*spec.Resource{}
	for _, resource := range project.Resources {
		resources[resource.ID] = resource
	}
	return resources
}

// Compare returns the changes from base to head, the flagged ones first.
func Compare(kinds kind.Registry, base, head *spec.Project) []Change {
	c := comparison{kinds: kinds, base: base, head: head, before: byID(base), after: byID(head), started: map[string]bool{}, defaults: map[string]fields{}}
	enabled, _ := head.Select(nil)
	for _, id := range head.WithNeeds(enabled) {
		c.started[id] = true
	}
	c.knownVariables = slices.Concat(neededByAll(base), neededByAll(head))
	for _, old := range base.Resources {
		c.knownVariables = append(c.knownVariables, withoutDefault(old.References())...)
	}
	changes := []Change{}
	if project, _ := newChange("project", "project", Modify, projectFields(base), projectFields(head)); len(project.Fields) > 0 {
		project.Reason = "applies to the whole project"
		project.flagVariables(neededByAll(head), neededByAll(base))
		if len(base.Resources)+len(base.Check)+len(base.Release) == 0 {
			project.Action = Add
		}
		changes = append(changes, project)
	}
	for _, old := range base.Resources {
		if now := c.after[old.ID]; now == nil || now.Kind != old.Kind {
			changes = append(changes, c.removed(old))
		}
	}
	for _, now := range head.Resources {
		if old := c.before[now.ID]; old == nil || old.Kind != now.Kind {
			changes = append(changes, c.added(now))
		} else if change, differs := c.modified(old, now); differs {
			changes = append(changes, change)
		}
	}
	changes = slices.Concat(changes, comparePipeline("check", base, head), comparePipeline("release", base, head), comparePipeline("run", base, head))
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(min(len(b.Flags), 1), min(len(a.Flags), 1)) })
	return changes
}

// remarks returns what a resource's kind has to add, and takes over its flags.
func (c comparison) remarks(change *Change, before, after *spec.Resource) (remarks kind.Remarks) {
	if reviewer, ok := c.kinds[change.Kind].(kind.Reviewer); ok {
		remarks = reviewer.Review(before, after, change.Fields)
	}
	change.Flags = append(change.Flags, remarks.Flags...)
	return remarks
}

func (c comparison) removed(old *spec.Resource) Change {
	change, _ := newChange(old.ID, old.Kind, Remove, nil, nil)
	switch remarks := c.remarks(&change, old, nil); {
	case remarks.Effect != "":
		change.Reason = remarks.Effect
	case c.kinds.Traits(old).Job:
		change.Reason = "no longer runs"
	default:
		change.Reason = "stops"
	}
	return change
}

func (c comparison) added(now *spec.Resource) Change {
	to := c.fieldsOf(now).withoutDefaults(c.defaultsOf(now)).withoutDefaults(kind.EnvironmentFields(c.head.Environment))
	change, _ := newChange(now.ID, now.Kind, Add, nil, to)
	change.flagCommands(to)
	change.flagVariables(withoutDefault(now.References()), c.knownVariables)
	switch remarks, traits := c.remarks(&change, nil, now), c.kinds.Traits(now); {
	case !c.started[now.ID]:
		change.Reason = "starts only when named"
	case remarks.Effect != "":
		change.Reason = remarks.Effect
	case traits.Job:
		change.Reason = "runs once"
	case traits.External:
		change.Reason = "is waited for"
	default:
		change.Reason = "starts"
	}
	return change
}

func (c comparison) modified(old, now *spec.Resource) (Change, bool) {
	from, to := c.fieldsOf(old), c.fieldsOf(now)
	change, restart := newChange(now.ID, now.Kind, Modify, from, to)
	indirect := c.indirectCauses(now)
	if own := c.ownChanges(change.Fields, from, to); len(own) < len(change.Fields) {
		change.Fields, indirect = own, append(indirect, "the project's environment")
	}
	if len(change.Fields) == 0 && len(indirect) == 0 {
		return change, false
	}
	change.flagCommands(to)
	change.flagVariables(withoutDefault(now.References()), c.knownVariables)
	remarks := c.remarks(&change, old, now)
	restart = restart || len(indirect) > 0

	effect := "is updated without a restart"
	switch {
	case !old.Enabled && now.Enabled:
		effect = "starts"
	case restart && c.kinds.Traits(now).Job:
		effect = "runs again"
	case restart:
		effect = "restarts"
	case remarks.Effect != "":
		effect = remarks.Effect
	case old.Enabled && !c.started[now.ID]:
		effect = "no longer starts unless it is named"
	}
	if restart && !c.started[now.ID] {
		effect += " if it is in use"
	}
	if len(indirect) > 0 {
		effect += ", for a change in " + strings.Join(indirect, " and ")
	}
	change.Reason = strings.Join(slices.Concat([]string{effect}, portMoves(change), remarks.Consequences), "; ")
	return change, true
}

// ownChanges leaves out those that a resource only inherits, since the project's change tells of them.
func (c comparison) ownChanges(changes []reconcile.FieldChange, from, to fields) []reconcile.FieldChange {
	before, after := fields(kind.EnvironmentFields(c.base.Environment)), fields(kind.EnvironmentFields(c.head.Environment))
	return slices.DeleteFunc(slices.Clone(changes), func(change reconcile.FieldChange) bool {
		return from.agrees(before, change.Path) && to.agrees(after, change.Path)
	})
}

func portMoves(change Change) (moves []string) {
	for _, f := range change.Fields {
		if (f.Path == "port" || strings.HasPrefix(f.Path, "ports.")) && f.From != nil && f.To != nil {
			moves = append(moves, fmt.Sprintf("%s moves from %s to %s", f.Path, *f.From, *f.To))
		}
	}
	return moves
}

// flagCommands flags whatever will be run on a teammate's machine.
func (c *Change) flagCommands(to fields) {
	for _, field := range to {
		if !field.IsCommand {
			continue
		}
		name := field.Path
		if name == "run" {
			name = "command"
		}
		switch f := c.field(field.Path); {
		case f == nil || f.To == nil:
		case f.From == nil:
			c.Flags = append(c.Flags, "new "+name)
		default:
			c.Flags = append(c.Flags, "changed "+name)
		}
	}
}
