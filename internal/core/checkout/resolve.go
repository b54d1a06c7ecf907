//go:build unix

package checkout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/spec"
)

// A Resolution says which project a folder is.
type Resolution struct {
	// Location has the project's id.
	Location spec.Location
	// News, if set, tells the user what was found.
	News string
	// Rival, if set, is the project whose data may as well be this folder's. Until the
	// user says whose it is, Location is that of a new project, which must not start.
	Rival *Entry

	// change is what Commit makes of the entries, or nil.
	change func(entries map[string]Entry)
}

// Resolve finds out which project a folder is. It changes nothing. With missing or
// conflicting evidence a folder keeps its path's data, as do the projects that have no entry.
func (r *Registry) Resolve(location spec.Location) Resolution {
	entries := r.Entries()
	isThrowaway := location.Path != location.Dir && location.Path != location.File
	if entry := entries[location.Identity]; entry.Replaced && entry.Location.Path == location.Path {
		return Resolution{Location: entry.Location}
	} else if isThrowaway || len(entries) == 0 {
		return Resolution{Location: location}
	}
	location.Identity = ""
	now, exists := evidenceOf(location)
	atPath, hasPath := find(entries, func(e Entry) bool { return e.Location.Path == location.Path && !e.Replaced })
	if hasPath && (!exists || atPath.Evidence.compare(now) != different) {
		return Resolution{Location: withID(location, atPath.Location.ID())}
	}
	_, isClaimed := entries[location.ID()]
	if !exists || !hasPath && !isClaimed && r.config.HasProjectOrData(location.ID()) {
		return Resolution{Location: r.asNew(location)}
	}

	if rival, found := find(entries, func(e Entry) bool { return e.Rival.is(location, now) && e.Location.Path != location.Path }); found {
		return Resolution{Location: r.asNew(location), Rival: &rival}
	}
	if moved, found := r.movedHere(now); found {
		return follow(moved, location, now, atPath)
	}
	switch {
	case !hasPath:
		return Resolution{Location: r.asNew(location)}
	case atPath.Linked && atPath.Evidence.Token != "" && Of(location.Dir).IsLinked():
		if elsewhere, found := r.findMoved(atPath); found {
			atPath.Location = elsewhere
			return Resolution{Location: r.asNew(location), change: func(entries map[string]Entry) { entries[elsewhere.ID()] = atPath }}
		}
		return Resolution{
			Location: r.asNew(location), News: "this is a new worktree, so it gets new data; that of the last one here is kept until `paddock prune --data`",
			change: func(entries map[string]Entry) { replace(entries, atPath) },
		}
	default:
		earlier := atPath.Evidence
		atPath.Evidence, atPath.Rival = now, &Rival{Evidence: earlier}
		return Resolution{
			Location: withID(location, atPath.Location.ID()), News: "this folder was made anew, and keeps the data of the last one at its path; `paddock down --delete-data` starts afresh",
			change: func(entries map[string]Entry) { entries[atPath.Location.ID()] = atPath },
		}
	}
}

// Commit stores what a resolution found.
func (r *Registry) Commit(resolution Resolution) error {
	if resolution.change == nil {
		return nil
	}
	return r.edit(resolution.change)
}

// Settle ends a rivalry. The folder takes the data, or leaves it to its rival.
func (r *Registry) Settle(contested Resolution, takesData bool) error {
	rival, location := *contested.Rival, contested.Location
	rival.Rival = nil
	if takesData {
		location.Identity = rival.Location.ID()
		rival.Location = location
		rival.Evidence, _ = evidenceOf(location)
	}
	return r.edit(func(entries map[string]Entry) { entries[rival.Location.ID()] = rival })
}

func find(entries map[string]Entry, match func(Entry) bool) (Entry, bool) {
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		if match(entries[id]) {
			return entries[id], true
		}
	}
	return Entry{}, false
}

func withID(location spec.Location, id string) spec.Location {
	location.Identity = id
	return location
}

// asNew gives a folder the id of its path or, if another project has kept that, the first that is free.
func (r *Registry) asNew(location spec.Location) spec.Location {
	salted := withID(location, "")
	for n := 2; ; n++ {
		if _, taken := r.Entries()[salted.ID()]; !taken {
			return withID(location, salted.ID())
		}
		salted.Path = fmt.Sprint(location.Path, "#", n)
	}
}

func (r *Rival) is(location spec.Location, now Evidence) bool {
	if r == nil {
		return false
	}
	alike := r.Evidence.compare(now)
	return alike == same || alike == unknown && r.Path == location.Path
}

// movedHere returns the project that has this evidence and is no longer where it was. One that still is has been copied.
func (r *Registry) movedHere(now Evidence) (Entry, bool) {
	hasLeft := func(e Entry) bool {
		if e.Evidence.compare(now) != same {
			return false
		}
		there, exists := evidenceOf(e.Location)
		return IsMissing(e.Location.Dir) || exists && e.Evidence.compare(there) == different
	}
	// A checkout and its copy share a token, so the inode decides between them.
	if entry, found := find(r.Entries(), func(e Entry) bool { return e.Evidence.Inode == now.Inode && hasLeft(e) }); found {
		return entry, true
	}
	return find(r.Entries(), hasLeft)
}

// follow moves a project to a location. displaced, unless it is zero, is the project that was there.
func follow(moved Entry, location spec.Location, now Evidence, displaced Entry) Resolution {
	from := moved.Location
	moved.Location, moved.Evidence, moved.Rival = withID(location, from.ID()), now, nil
	// A new worktree at the old path makes no claim, since it gets new data.
	if newcomer, exists := evidenceOf(from); exists && !moved.Linked && !moved.Replaced {
		moved.Rival = &Rival{Evidence: newcomer, Path: from.Path}
	}
	moved.Replaced = false
	return Resolution{
		Location: moved.Location, News: fmt.Sprintf("this project has moved from %s, with its data, leases and logs", from.Path),
		change: func(entries map[string]Entry) {
			if displaced.Location.Path != "" {
				replace(entries, displaced)
			}
			entries[from.ID()] = moved
		},
	}
}

func replace(entries map[string]Entry, old Entry) {
	old.Replaced = true
	entries[old.Location.ID()] = old
}
