package project

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/internal/engine/wait"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
)

const failureLines = 10

// A follower turns the views of a project into events for one client.
type follower struct {
	project *Project
	request api.FollowRequest
	wait    *wait.Wait
	told    map[string]api.Resource
	// seen holds where each stood when it was last described.
	seen map[string]standing
	// outcome is the last one sent.
	outcome *api.Outcome
}

// A standing is the part of a status that shows progress.
type standing struct {
	state         reconcile.State
	reason        string
	pid, restarts int
}

// Follow reports progress until the goal is reached or out of reach. For a
// holder it goes on, and reports each time that things have come to rest.
func (p *Project) Follow(ctx context.Context, request api.FollowRequest, emit func(api.Event) error) error {
	if len(request.Up) > 0 {
		defer p.Use()()
	}
	f := &follower{project: p, request: request, told: map[string]api.Resource{}, seen: map[string]standing{}, wait: wait.Begin(time.Now(), request.Settle)}
	for cursor := request.Notices; ; {
		var view *reconcile.View
		var d desired.State
		// An apply sets what is desired and then makes a pass; this sees both or neither.
		p.store.Between(func(now store.Snapshot) { view, d = p.view(), now.State })
		news := p.notices.since(cursor)
		cursor = news.count
		event, due := f.event(ctx, view, d)
		event.Notices = news.notices
		if event.Outcome != nil || len(event.Resources)+len(event.Notices) > 0 {
			if err := emit(event); err != nil || event.Outcome != nil && !f.isForeground() {
				return err
			}
		}
		var deadline <-chan time.Time
		if !due.IsZero() {
			deadline = time.After(time.Until(due))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-view.Outdated():
		case <-news.arrival:
		case <-deadline:
		}
	}
}

func (f *follower) isForeground() bool {
	return f.request.Everything || f.request.Holder != probes.Identity{}
}

func (f *follower) goal(view *reconcile.View, d desired.State) (up, down []string) {
	if !f.isForeground() {
		return f.request.Up, f.request.Down
	}
	for _, resource := range d.Spec.Resources {
		if slices.Contains(d.Wanted[resource.ID].Holders, f.request.Holder) || f.request.Everything && d.IsWanted(resource.ID) {
			up = append(up, resource.ID)
		} else if f.request.Everything {
			down = append(down, resource.ID)
		}
	}
	for id, status := range view.Resources {
		if !status.Wanted && status.Pending == reconcile.Stop {
			down = append(down, id)
		}
	}
	for id, told := range f.told {
		if _, traced := view.Resources[id]; !traced && told.State != reconcile.Stopped {
			down = append(down, id)
		}
	}
	slices.Sort(down)
	return up, slices.Compact(down)
}

func (f *follower) event(ctx context.Context, view *reconcile.View, d desired.State) (event api.Event, due time.Time) {
	up, down := f.goal(view, d)
	judged := f.wait.Judge(wait.Goal{Up: up, Down: down}, view.Resources, d, time.Now())
	all := []api.Resource{}
	for _, id := range slices.Concat(up, down) {
		status := view.Resources[id]
		now := standing{status.State, status.Reason, status.PID, status.Restarts}
		// A command that waits is told everything at the end, and until then only what has moved.
		if before, known := f.seen[id]; known && before == now && judged.Busy && !f.isForeground() {
			continue
		}
		f.seen[id] = now
		resource := f.project.describe(id, d.Spec.Resource(id), status)
		all = append(all, resource)
		if !reflect.DeepEqual(f.told[id], resource) {
			f.told[id] = resource
			event.Resources = append(event.Resources, resource)
		}
	}
	if judged.Busy {
		return event, judged.Next
	}
	outcome := &api.Outcome{Resources: all, Failures: judged.Failures, Idle: f.isIdle(view, d, up)}
	if f.isForeground() {
		outcome.Resources = all[:len(up)]
	}
	if f.outcome == nil || !sameOutcome(*f.outcome, *outcome) {
		for i, failure := range outcome.Failures {
			outcome.Failures[i].Lines = f.project.lastLines(ctx, failure, view.Resources[failure.ID].StartedAt)
		}
		f.outcome, event.Outcome = outcome, outcome
	}
	return event, judged.Next
}

// sameOutcome ignores what a mere restart changes.
func sameOutcome(a, b api.Outcome) bool {
	return a.Idle == b.Idle &&
		slices.EqualFunc(a.Failures, b.Failures, func(a, b api.Failure) bool { return a.ID == b.ID && a.Reason == b.Reason }) &&
		slices.EqualFunc(a.Resources, b.Resources, func(a, b api.Resource) bool { return a.ID == b.ID && api.Value(a.Port) == api.Value(b.Port) })
}

func (f *follower) isIdle(view *reconcile.View, d desired.State, ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool {
		status, traits := view.Resources[id], f.project.shared.Kinds.Traits(d.Spec.Resource(id))
		return status.Live || (traits.WatchesFiles || traits.Schedule != "") && !status.StartedAt.IsZero()
	})
}

func (p *Project) lastLines(ctx context.Context, failure api.Failure, since time.Time) []string {
	if since.IsZero() || failure.State == reconcile.Blocked {
		return []string{}
	}
	lines := []string{}
	query := logs.Query{Project: p.ID, IDs: []string{failure.ID}, Since: since, Tail: failureLines}
	_ = p.shared.Logs.Read(ctx, query, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if !entry.Dropped {
				lines = append(lines, entry.Message)
			}
		}
		return nil
	})
	return lines
}
