package desired

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// ModeReapply is the apply that a saved file causes. It brings back nothing
// that was stopped, and retries nothing that has not changed.
const ModeReapply api.Mode = "reapply"

// ModeJoin is the apply by which a worktree uses what it shares. What is wanted already stays as it is.
const ModeJoin api.Mode = "join"

// A Taken is what an apply selected.
type Taken struct {
	// Named holds the ids that its names stand for.
	Named []string
	// Typed holds those that were named one by one, and not through their application.
	Typed []string
	// Scope holds the wanted ids that it speaks for, in the order of need.
	Scope []string
}

// Take adds the named resources and their needs to the selection, with the request's definitions.
func (s *State) Take(request api.ApplyRequest, traitsOf TraitsOf) (Taken, error) {
	file, whole := request.Spec, len(request.Names) == 0
	named, err := file.Select(request.Names)
	if err != nil {
		return Taken{}, api.Usagef("%v", err)
	}
	if request.Mode == api.ModeRestart {
		if err := s.checkRestart(file, named); err != nil {
			return Taken{}, err
		}
	}
	var loan *Loan
	if request.Mode == api.ModeLend {
		if loan, err = s.loanOf(request, named, traitsOf); err != nil {
			return Taken{}, err
		}
	}
	if request.Mode == api.ModeNeed {
		request.Names = nil
	}
	file = withNamedJobs(file, request.Names)
	s.Down, s.Asleep = false, s.Asleep && request.Mode == ModeReapply
	if request.Throwaway {
		s.ThrowawayOf = request.Holder
	}

	held := file.WithNeeds(named)
	scope := slices.Clone(held)
	if whole {
		maps.DeleteFunc(s.Wanted, func(id string, _ Want) bool { return file.Resource(id) == nil })
		// What an earlier `up` named stays wanted, and follows the file too.
		scope = file.WithNeeds(slices.Concat(named, slices.Sorted(maps.Keys(s.Wanted))))
	}
	isNamed, isHeld := Set(named), Set(held)
	scope = slices.DeleteFunc(scope, func(id string) bool {
		if request.Mode == ModeJoin && s.IsWanted(id) {
			s.hold(id, probes.Identity{}, false)
			return true
		}
		return request.Mode == ModeReapply && s.Stopped[id] ||
			request.Mode == api.ModeRestart && !isNamed[id] && (s.IsWanted(id) || s.Stopped[id])
	})

	holder := request.Holder
	isBesideUp := slices.Contains([]api.Mode{api.ModeStart, api.ModeRestart, api.ModeLend, api.ModeNeed}, request.Mode)
	if isBesideUp {
		holder = s.foregroundFor(file, named)
	}
	for _, id := range scope {
		if isHeld[id] || !s.IsWanted(id) {
			s.hold(id, holder, traitsOf(file.Resource(id)).OutlivesUp)
		}
	}

	if isBesideUp && request.Mode != api.ModeNeed {
		s.setLoans(named, loan)
	}
	watcher := Watcher{Holder: holder, StopGrace: request.StopGrace}
	if whole {
		s.Spec, s.Digest = file, request.Digest
	} else {
		s.Spec, s.Digest, watcher.IDs = s.partlyReplaced(file, Set(scope)), "", named
	}
	if request.Watch && !s.HasWatcher(watcher) {
		s.Watchers = append(s.Watchers, watcher)
	}
	typed := slices.DeleteFunc(slices.Clone(named), func(id string) bool {
		return !slices.Contains(request.Names, id) && !slices.Contains(request.Names, path.Base(id))
	})
	return Taken{Named: named, Typed: typed, Scope: scope}, nil
}

// withNamedJobs sets a skipped job to run if it is named by its own id. Having been named before does not count.
func withNamedJobs(file *spec.Project, names []string) *spec.Project {
	if file.Linked == nil {
		return file
	}
	changed := *file
	changed.Resources = slices.Clone(file.Resources)
	for i, resource := range file.Resources {
		if slices.Contains(file.Linked.Skipped, resource.ID) {
			job := *resource
			job.StandIn = spec.StandInSkipped
			if slices.Contains(names, job.ID) {
				job.StandIn = ""
			}
			changed.Resources[i] = &job
		}
	}
	return &changed
}

// CheckNeedsRun is checkRestart for a need that is wanted, but has crashed for good.
func (s State) CheckNeedsRun(named []string, have map[string]reconcile.Observed) error {
	for _, id := range named {
		for _, need := range s.Spec.Resource(id).Needs {
			got := have[need]
			if have[id].Live && got.State == reconcile.Crashed && got.RetryAt.IsZero() && !slices.Contains(named, need) && !s.Spec.Resource(need).Optional {
				return fmt.Errorf("cannot restart while %s, which it needs, has crashed; run `paddock start %[1]s` first", need)
			}
		}
	}
	return nil
}

// checkRestart refuses to stop what could not then start.
func (s State) checkRestart(file *spec.Project, named []string) error {
	for _, id := range file.WithNeeds(named) {
		if s.Stopped[id] && !slices.Contains(named, id) && !file.Resource(id).Optional {
			return fmt.Errorf("cannot restart while %s, which it needs, is stopped; run `paddock start %[1]s` first", id)
		}
	}
	return nil
}

func (s State) hold(id string, holder probes.Identity, outlivesUp bool) {
	w, isForeground := s.Wanted[id], holder != probes.Identity{}
	if !isForeground || outlivesUp {
		w.Detached = true
	}
	if isForeground && !slices.Contains(w.Holders, holder) {
		w.Holders = append(slices.Clip(w.Holders), holder)
	}
	s.Wanted[id] = w
	delete(s.Stopped, id)
	delete(s.Kept, id)
}

// foregroundFor returns the foreground `up` that these ids fall under, so that
// its Ctrl-C also ends what `start` and `restart` did beside it.
func (s State) foregroundFor(file *spec.Project, ids []string) probes.Identity {
	for _, w := range s.Watchers {
		covered := Set(file.WithNeeds(w.IDs))
		coversAll := len(w.IDs) == 0 || !slices.ContainsFunc(ids, func(id string) bool { return !covered[id] })
		if coversAll && w.Holder != (probes.Identity{}) {
			return w.Holder
		}
	}
	return probes.Identity{}
}

// partlyReplaced returns the file, with the applied definitions of all that runs outside scope.
func (s State) partlyReplaced(file *spec.Project, scope map[string]bool) *spec.Project {
	merged := *file
	merged.Resources, merged.Check, merged.Release = nil, nil, nil
	inFile := map[string]bool{}
	for _, resource := range file.Resources {
		inFile[resource.ID] = true
		if s.IsWanted(resource.ID) && !scope[resource.ID] {
			resource = s.Spec.Resource(resource.ID)
		}
		merged.Resources = append(merged.Resources, resource)
	}
	for _, resource := range s.Spec.Resources {
		if !inFile[resource.ID] {
			merged.Resources = append(merged.Resources, resource)
		}
	}
	return &merged
}

// HasWatcher reports whether that `up` is watching the file.
func (s State) HasWatcher(watcher Watcher) bool {
	return slices.ContainsFunc(s.Watchers, func(w Watcher) bool { return w.Holder == watcher.Holder && slices.Equal(w.IDs, watcher.IDs) })
}

// AskStarts asks for a fresh start of what `restart` names, and of what has given up.
func (s State) AskStarts(mode api.Mode, taken Taken, have map[string]reconcile.Observed, now time.Time, traitsOf TraitsOf) {
	named := Set(taken.Named)
	for _, id := range taken.Scope {
		switch got := have[id]; {
		case named[id] && traitsOf(s.Spec.Resource(id)).Schedule != "" && slices.Contains(taken.Typed, id) && (mode == api.ModeRestart || mode == api.ModeStart && !got.Live):
			s.AskRun(id, got.Generation)
		case mode == api.ModeRestart && named[id]:
			s.AskRestart(id, got.Generation)
		case mode != ModeReapply && hasGivenUp(got, now) && s.Wanted[id].Generation <= got.Generation:
			s.AskRestart(id, got.Generation)
		}
	}
}

// hasGivenUp reports whether a resource has ended and is not about to start by itself.
func hasGivenUp(got reconcile.Observed, now time.Time) bool {
	ended := got.State == reconcile.Crashed || got.State == reconcile.Stopped || got.State == reconcile.Done && !got.Finished && !got.Live
	return ended && (got.RetryAt.IsZero() || got.RetryAt.Sub(now) > time.Second)
}

// MarkRechecks marks the finished jobs whose inputs may be changed by something
// that is about to run before them. scope is in the order of need.
func (s State) MarkRechecks(scope []string, plan []reconcile.Change, have map[string]reconcile.Observed, traitsOf TraitsOf) {
	// causes maps an id to the job or database, itself or among its needs, that is about to run.
	causes := map[string]string{}
	// drifted maps an id to what, itself or among its needs, may be about to be made anew.
	drifted := map[string]string{}
	for _, change := range plan {
		if len(have[change.ID].Drift) > 0 {
			drifted[change.ID] = change.ID
		}
		if !s.IsWanted(change.ID) {
			continue
		}
		traits := traitsOf(s.Spec.Resource(change.ID))
		starts := change.Action == reconcile.Start || change.Action == reconcile.Restart
		if traits.HasContents || starts && traits.Job {
			causes[change.ID] = change.ID
		}
	}
	for _, id := range scope {
		resource := s.Spec.Resource(id)
		for _, need := range resource.Needs {
			causes[id], drifted[id] = cmp.Or(causes[id], causes[need]), cmp.Or(drifted[id], drifted[need])
		}
		target := s.Wanted[id].Target
		switch cause := causes[id]; {
		case cause == "" || cause == id || !have[id].Finished:
		case traitsOf(resource).HasInputs:
			target.Recheck = "runs again if " + cause + " changes its inputs"
		case drifted[id] != "":
			target.Recheck = "runs again if the data of " + drifted[id] + " is made anew"
		}
		s.SetTarget(id, target)
	}
}

// Rebase takes into a state that was proposed from base what the loop has changed since.
// The loop changes only targets, generations and timetables. Where both changed a target, the proposal wins.
func (s State) Rebase(base, current State) {
	for id, w := range s.Wanted {
		now, isWanted := current.Wanted[id]
		if !isWanted {
			continue
		}
		w.Generation, w.RunGeneration, w.Timetable = max(w.Generation, now.Generation), max(w.RunGeneration, now.RunGeneration), now.Timetable
		if w.Equal(base.Wanted[id].Target) {
			w.Target = now.Target
		}
		s.Wanted[id] = w
	}
}
