package reconcile

import (
	"maps"
	"slices"
)

// Plan returns the changes that take have to want: removals first, dependents
// before what they need, then the rest in the order of need. It does no I/O,
// so equal inputs give equal plans. An empty plan means nothing is to change.
func Plan(want Desired, have map[string]Observed) []Change {
	targets := make(map[string]Target, len(want.Targets))
	wanted := make([]string, len(want.Targets))
	for i, target := range want.Targets {
		targets[target.ID], wanted[i] = target, target.ID
	}
	unwanted := slices.DeleteFunc(slices.Sorted(maps.Keys(have)), func(id string) bool {
		_, ok := targets[id]
		return ok
	})

	changes := []Change{}
	for _, id := range slices.Backward(inOrderOfNeed(unwanted, func(id string) []string { return have[id].Needs })) {
		if change := removalOf(id, have[id], want); change.Action != "" {
			changes = append(changes, change)
		}
	}
	for _, id := range inOrderOfNeed(wanted, func(id string) []string { return targets[id].Needs }) {
		if change := changeFor(targets[id], have[id]); change.Action != "" {
			changes = append(changes, change)
		}
	}
	return changes
}

// removalOf returns the change for a resource that is not wanted. It has no action if there is none.
func removalOf(id string, got Observed, want Desired) Change {
	action, reason := removal(id, got, want)
	return Change{ID: id, Kind: got.Kind, Action: action, Reason: reason, Fields: []FieldChange{}}
}

// changeFor is removalOf for a resource that is wanted.
func changeFor(target Target, got Observed) Change {
	action, reason, fields := convergence(target, got)
	return Change{ID: target.ID, Kind: target.Kind, Action: action, Reason: reason, Fields: append([]FieldChange{}, fields...)}
}

func removal(id string, got Observed, want Desired) (Action, string) {
	remembered, declared := want.Declared[id]
	reason := "no longer in the file"
	if declared {
		reason = "no longer wanted"
	}
	switch {
	case got.Live && (declared || !got.Borrowed):
		return Stop, reason
	case remembered && got.Finished:
		return "", ""
	default:
		return Forget, reason
	}
}

func convergence(target Target, got Observed) (Action, string, []FieldChange) {
	if target.Blocked != "" {
		return Block, target.Blocked, nil
	}
	if got.State == "" {
		return Start, "not running", nil
	}
	if got.Unseen {
		return "", "", nil
	}
	fields, needsRestart := CompareFields(got.Fields, target.Fields)
	for _, drift := range got.Drift {
		if !slices.ContainsFunc(fields, func(field FieldChange) bool { return field.Path == drift.Path }) {
			fields = append(fields, drift)
		}
	}
	fresh := Start
	if got.Live || got.Finished {
		fresh = Restart
	}
	switch {
	case got.Kind != target.Kind:
		return fresh, "was a " + got.Kind, nil
	case needsRestart:
		return fresh, "definition changed", fields
	case target.Generation > got.Generation && fresh == Restart:
		return Restart, "restart requested", fields
	case got.State == Stopping:
		return Restart, "was being stopped", fields
	case target.Generation > got.Generation:
		return Start, got.ending(), fields
	case got.Outdated != "":
		return fresh, got.Outdated, fields
	case got.Unfinished:
		return Update, "its start was cut short", fields
	case target.Recheck != "":
		return Update, target.Recheck, fields
	case len(fields) > 0:
		return Update, "applies without a restart", fields
	case !got.Live && !got.RetryAt.IsZero():
		return Start, got.ending(), nil
	default:
		return "", "", nil
	}
}

func (o Observed) ending() string {
	if o.Reason == "" {
		return string(o.State)
	}
	return string(o.State) + ": " + o.Reason
}

// inOrderOfNeed puts each id after those that it needs, and otherwise keeps
// the order given. Needs outside ids are ignored, and a cycle is cut.
func inOrderOfNeed(ids []string, needs func(string) []string) []string {
	unvisited := make(map[string]bool, len(ids))
	for _, id := range ids {
		unvisited[id] = true
	}
	ordered := make([]string, 0, len(ids))
	var visit func(string)
	visit = func(id string) {
		if !unvisited[id] {
			return
		}
		unvisited[id] = false
		for _, need := range needs(id) {
			visit(need)
		}
		ordered = append(ordered, id)
	}
	for _, id := range ids {
		visit(id)
	}
	return ordered
}
