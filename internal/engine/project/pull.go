package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// Pull copies the main checkout's data to beside that of the named resources, or of all that
// have any, and asks for the restart that swaps it in. With DryRun it only says what would be copied.
func (p *Project) Pull(ctx context.Context, request api.PullRequest, emit func(api.PullEvent) error) error {
	state := p.State().Clone()
	state.Spec, state.Caller = orApplied(state, request.Spec, request.Caller)
	if state.Spec.Linked == nil {
		return api.Refusef("pull replaces a linked worktree's data with the main checkout's, and this is no linked worktree of a file with `worktrees:`")
	}
	ids, err := state.Spec.Select(request.Names)
	if err != nil {
		return api.Usagef("%v", err)
	}
	r := p.dryResolver(state)
	var pulls []api.Pulled
	var definitions []kind.Definition
	for _, id := range ids {
		resource, isNamed := state.Spec.Resource(id), slices.Contains(request.Names, id)
		_, canCopy := runners.As[kind.Copier](p.runners, resource.Kind)
		switch keepsData := canCopy && p.shared.Kinds.Traits(resource).HasContents; {
		case isNamed && resource.StandIn == spec.StandInShared:
			return api.Refusef("%s is shared, so its data is the main checkout's own", id)
		case isNamed && !keepsData:
			return api.Usagef("%s has no data to pull", id)
		case !keepsData || resource.StandIn != "":
			continue
		}
		definition, err := r.Define(resource)
		pulled := api.Pulled{ID: id}
		if err == nil {
			pulled.Bytes, err = r.MeasureSource(definition)
		}
		if err != nil && !request.DryRun {
			return fmt.Errorf("cannot pull %s, since %w; nothing was changed", id, err)
		} else if err != nil {
			pulled.KeptSince = err.Error()
		} else {
			definitions = append(definitions, definition)
		}
		pulls = append(pulls, pulled)
	}
	result := api.PullEvent{Pulled: pulls}
	if !request.DryRun {
		if result.Accepted, err = p.replaceData(ctx, request.ApplyRequest, r, definitions, emit); err != nil {
			return err
		}
	}
	return emit(result)
}

// replaceData leaves no copy behind if it fails, which a later start would swap in unasked.
func (p *Project) replaceData(ctx context.Context, request api.ApplyRequest, r *resolver.Resolver, definitions []kind.Definition, emit func(api.PullEvent) error) (accepted api.Accepted, err error) {
	// One that was interrupted may still be clearing up.
	if err := probes.Poll(ctx, p.deleting.staging.TryLock); err != nil {
		return accepted, err
	}
	defer p.deleting.staging.Unlock()
	if err = p.stage(ctx, r, definitions, emit); err == nil {
		request.Mode, request.Names = api.ModeRestart, p.usersOf(r.Scope.Project, definitions)
		accepted, err = p.Apply(ctx, request)
	}
	if err == nil {
		return accepted, nil
	}
	for _, definition := range definitions {
		err = failures.Join(err, r.Unstage(definition))
	}
	return accepted, err
}

// usersOf returns the ids of some resources, of the jobs that need them, and of whatever else runs and needs them.
func (p *Project) usersOf(file *spec.Project, definitions []kind.Definition) (ids []string) {
	isPulled := func(id string) bool {
		return slices.ContainsFunc(definitions, func(definition kind.Definition) bool { return definition.ID == id })
	}
	state := p.State()
	for _, resource := range file.Resources {
		isDue := state.IsWanted(resource.ID) || resource.Enabled && p.shared.Kinds.Traits(resource).Job
		if isPulled(resource.ID) || isDue && resource.StandIn == "" && slices.ContainsFunc(file.WithNeeds(resource.Needs), isPulled) {
			ids = append(ids, resource.ID)
		}
	}
	return ids
}

// stage makes the copies one after another, and passes on what is said meanwhile.
func (p *Project) stage(ctx context.Context, r *resolver.Resolver, definitions []kind.Definition, emit func(api.PullEvent) error) error {
	// The copy's passwords come from the project's key.
	if err := p.store.SaveIdentity(); err != nil {
		return err
	}
	done, cursor := make(chan error, 1), p.accepted().Goal.Notices
	go func() {
		var err error
		for _, definition := range definitions {
			if err = r.Stage(ctx, definition); err != nil {
				err = fmt.Errorf("%s: %w", definition.ID, err)
				break
			}
		}
		done <- err
	}()
	for {
		news := p.notices.since(cursor)
		cursor = news.count
		// A client that has gone ends ctx, and with it the copy.
		_ = emit(api.PullEvent{Notices: news.notices})
		select {
		case err := <-done:
			return err
		case <-news.arrival:
		}
	}
}
