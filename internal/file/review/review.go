// Package review compares two versions of a paddock.yaml by what they mean,
// and says what a teammate's next `up` will do about it. It reads only text.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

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
	differences, restart := reconcile.CompareFields(from, to)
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
	base, head *spec.Project
	// before and after hold the resources by id.
	before, after map[string]*spec.Resource
	// started holds what a bare `up` starts, after the change.
	started  map[string]bool
	defaults func() fields
}

func byID(project *spec.Project) map[string]*spec.Resource {
	resources := map[string]*spec.Resource{}
	for _, resource := range project.Resources {
		resources[resource.ID] = resource
	}
	return resources
}

// Compare returns the changes from base to head, the flagged ones first.
func Compare(base, head *spec.Project) []Change {
	c := comparison{base: base, head: head, before: byID(base), after: byID(head), started: map[string]bool{}, defaults: sync.OnceValue(defaultFields)}
	enabled, _ := head.Select(nil)
	for _, id := range head.WithNeeds(enabled) {
		c.started[id] = true
	}
	changes := []Change{}
	if project, _ := newChange("project", "project", Modify, projectFields(base), projectFields(head)); len(project.Fields) > 0 {
		if project.Reason = "applies to the whole project"; len(base.Resources)+len(base.Check)+len(base.Release) == 0 {
			project.Action = Add
		}
		changes = append(changes, project)
	}
	for _, old := range base.Resources {
		if now := c.after[old.ID]; now == nil || now.Kind != old.Kind {
			changes = append(changes, removed(old))
		}
	}
	for _, now := range head.Resources {
		if old := c.before[now.ID]; old == nil || old.Kind != now.Kind {
			changes = append(changes, c.added(now))
		} else if change, differs := c.modified(old, now); differs {
			changes = append(changes, change)
		}
	}
	changes = slices.Concat(changes, comparePipeline("check", base, head), comparePipeline("release", base, head))
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(min(len(b.Flags), 1), min(len(a.Flags), 1)) })
	return changes
}

func removed(old *spec.Resource) Change {
	change, _ := newChange(old.ID, old.Kind, Remove, nil, nil)
	switch p := old.Postgres; {
	case p != nil && p.DataDir != "":
		change.Reason, change.Flags = "is forgotten, and left as it is", []string{"removed cluster"}
	case p != nil:
		change.Reason, change.Flags = "stops, and its data is kept", []string{"removed cluster"}
	case old.Process != nil && old.Process.Once:
		change.Reason = "no longer runs"
	default:
		change.Reason = "stops"
	}
	return change
}

func (c comparison) added(now *spec.Resource) Change {
	change, _ := newChange(now.ID, now.Kind, Add, nil, fieldsOf(now).withoutDefaults(c.defaults()))
	change.flagCommands()
	switch {
	case !c.started[now.ID]:
		change.Reason = "starts only when named"
	case now.Postgres != nil && now.Postgres.DataDir == "":
		change.Reason = "is created, and starts"
	case now.Process != nil && now.Process.Once:
		change.Reason = "runs once"
	case now.Process != nil && now.Process.Command.IsZero():
		change.Reason = "is waited for"
	default:
		change.Reason = "starts"
	}
	return change
}

func (c comparison) modified(old, now *spec.Resource) (Change, bool) {
	change, restart := newChange(now.ID, now.Kind, Modify, fieldsOf(old), fieldsOf(now))
	indirect := c.indirectCauses(now)
	if len(change.Fields) == 0 && len(indirect) == 0 {
		return change, false
	}
	change.flagCommands()
	effect := "is updated without a restart"
	switch restart = restart || len(indirect) > 0; {
	case !old.Enabled && now.Enabled:
		effect = "starts"
	case restart && now.Process != nil && now.Process.Once:
		effect = "runs again"
	case restart:
		effect = "restarts"
	case slices.ContainsFunc(change.Fields, func(f reconcile.FieldChange) bool { return strings.HasPrefix(f.Path, "settings.") }):
		effect = "reloads, or restarts if a setting requires it"
	case change.field("version") != nil && now.Postgres.Version != 0:
		effect = "keeps its data"
	case old.Enabled && !c.started[now.ID]:
		effect = "no longer starts unless it is named"
	}
	if restart && !c.started[now.ID] {
		effect += " if it is in use"
	}
	if len(indirect) > 0 {
		effect += ", for a change in " + strings.Join(indirect, " and ")
	}
	effects := append([]string{effect}, portMoves(change)...)
	if now.Postgres != nil {
		effects = append(effects, change.flagCluster(old.Postgres, now.Postgres)...)
	}
	change.Reason = strings.Join(effects, "; ")
	return change, true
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
func (c *Change) flagCommands() {
	for _, path := range []string{"command", "run", "ready.exec", "stop.command"} {
		name := strings.Replace(path, "run", "command", 1)
		switch f := c.field(path); {
		case f == nil || f.To == nil:
		case f.From == nil:
			c.Flags = append(c.Flags, "new "+name)
		default:
			c.Flags = append(c.Flags, "changed "+name)
		}
	}
	for _, f := range c.Fields {
		if strings.HasPrefix(f.Path, "databases.") && strings.HasSuffix(f.Path, ".init") && f.To != nil {
			c.Flags = append(c.Flags, "init scripts of "+strings.Split(f.Path, ".")[1])
		}
	}
}

// flagCluster flags what bears on data, and returns what comes of it.
func (c *Change) flagCluster(old, now *spec.Postgres) (effects []string) {
	if c.field("version") != nil {
		c.Flags = append(c.Flags, "changed PostgreSQL version")
		if now.Version != 0 {
			effects = append(effects, fmt.Sprintf("it is blocked wherever its data is not of version %d", now.Version))
		}
	}
	if c.field("data_dir") != nil {
		c.Flags = append(c.Flags, "changed data directory")
		effects = append(effects, "it serves other data, and the old is left where it is")
	}
	for _, database := range old.Databases {
		if f := c.field("databases." + database.Name); f != nil {
			c.Flags = append(c.Flags, "removed database "+database.Name)
			effects = append(effects, database.Name+" is kept, and no longer looked after")
		}
	}
	for _, database := range now.Databases {
		if c.field("databases."+database.Name) != nil {
			effects = append(effects, database.Name+" is created")
		} else if c.field("databases."+database.Name+".init") != nil {
			effects = append(effects, "its init scripts run only where "+database.Name+" is made anew")
		}
	}
	return effects
}
