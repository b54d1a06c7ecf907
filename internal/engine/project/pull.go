package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/spec"
)

// Pull copies the main checkout's data to beside that of the named resources, or of all that
// have any. Their next start swaps it in. With DryRun it only says what would be copied.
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
		if err != nil {
			pulled.KeptSince = err.Error()
		} else {
			definitions = append(definitions, definition)
		}
		pulls = append(pulls, pulled)
	}
	if !request.DryRun {
		if err := p.stage(ctx, r, definitions, emit); err != nil {
			return err
		}
	}
	return emit(api.PullEvent{Pulled: append([]api.Pulled{}, pulls...)})
}

// stage makes the copies one after another, and passes on what is said meanwhile.
func (p *Project) stage(ctx context.Context, r *resolver.Resolver, definitions []kind.Definition, emit func(api.PullEvent) error) error {
	if !p.deleting.staging.TryLock() {
		return api.Refusef("another `paddock pull` is under way here")
	}
	defer p.deleting.staging.Unlock()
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
