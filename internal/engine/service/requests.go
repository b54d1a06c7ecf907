package service

import (
	"context"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
)

// on passes a request to the project at a location.
func on[Request, Reply any](ctx context.Context, s *Service, location spec.Location, request Request, method func(*project.Project, context.Context, Request) (Reply, error)) (reply Reply, err error) {
	err = s.with(ctx, location, func(p *project.Project) (err error) {
		reply, err = method(p, ctx, request)
		return err
	})
	return reply, err
}

// onOwned is on for a request that goes by the project's data, so that it must be known whose that is.
func onOwned[Request, Reply any](ctx context.Context, s *Service, location spec.Location, request Request, method func(*project.Project, context.Context, Request) (Reply, error)) (reply Reply, err error) {
	if resolution := s.shared.Checkouts.Resolve(location); resolution.Rival != nil {
		return reply, errContested(resolution)
	}
	return on(ctx, s, location, request, method)
}

// Plan returns what Apply would do, and changes nothing.
func (s *Service) Plan(ctx context.Context, request api.ApplyRequest) (api.Plan, error) {
	return onOwned(ctx, s, request.Location, request, (*project.Project).Plan)
}

// Diff is Plan without its notes.
func (s *Service) Diff(ctx context.Context, request api.ApplyRequest) ([]reconcile.Change, error) {
	plan, err := s.Plan(ctx, request)
	return plan.Changes, err
}

// Apply changes what is wanted, and returns as soon as that is stored.
func (s *Service) Apply(ctx context.Context, request api.ApplyRequest) (api.Accepted, error) {
	if err := s.settleClaim(ctx, request.Location, request.Claim); err != nil {
		return api.Accepted{}, err
	}
	return onOwned(ctx, s, request.Location, request, (*project.Project).Apply)
}

// Stop takes resources out of what is wanted, and returns as soon as that is stored.
func (s *Service) Stop(ctx context.Context, request api.StopRequest) (api.Accepted, error) {
	return on(ctx, s, request.Location, request, (*project.Project).Stop)
}

// Remember makes a project known, with the caller's environment for later starts. It starts nothing.
func (s *Service) Remember(ctx context.Context, request api.ApplyRequest) (struct{}, error) {
	return onOwned(ctx, s, request.Location, request, (*project.Project).Remember)
}

// Discard stops a throwaway project and deletes all trace of it, its data too.
func (s *Service) Discard(ctx context.Context, selection api.Selection) (struct{}, error) {
	return on(ctx, s, selection.Location, selection, (*project.Project).Discard)
}

// Env resolves the environment of one resource, or of the project.
func (s *Service) Env(ctx context.Context, request api.EnvRequest) (api.Environment, error) {
	return onOwned(ctx, s, request.Location, request, (*project.Project).Env)
}

// Clusters returns the named clusters, or all that the file declares, for the database tools.
func (s *Service) Clusters(ctx context.Context, request api.EnvRequest) ([]api.Cluster, error) {
	return onOwned(ctx, s, request.Location, request, (*project.Project).Clusters)
}

// ResolveStep expands a step against a project as it stands.
func (s *Service) ResolveStep(ctx context.Context, request api.StepRequest) (api.ResolvedStep, error) {
	return on(ctx, s, request.Location, request, (*project.Project).ResolveStep)
}

// Follow reports progress until the goal is reached or out of reach.
func (s *Service) Follow(ctx context.Context, request api.FollowRequest, emit func(api.Event) error) error {
	return s.with(ctx, request.Location, func(p *project.Project) error { return p.Follow(ctx, request, emit) })
}

// Pull copies the main checkout's data to beside a worktree's.
func (s *Service) Pull(ctx context.Context, request api.PullRequest, emit func(api.PullEvent) error) error {
	return s.with(ctx, request.Location, func(p *project.Project) error { return p.Pull(ctx, request, emit) })
}

// Logs reads, and maybe follows, the logs of a selection.
func (s *Service) Logs(ctx context.Context, request api.LogsRequest, emit func([]logs.Entry) error) error {
	return s.with(ctx, request.Location, func(p *project.Project) error { return p.Logs(ctx, request, emit) })
}

// GradedLogs is Logs with the grade of each line.
func (s *Service) GradedLogs(ctx context.Context, request api.LogsRequest, emit func([]errorline.Graded) error) error {
	return s.with(ctx, request.Location, func(p *project.Project) error { return p.GradedLogs(ctx, request, emit) })
}

// Attach joins the terminal of a running process until it ends or receive fails.
func (s *Service) Attach(ctx context.Context, selection api.Selection, receive func(*api.Keystroke) error, emit func([]byte) error) error {
	return s.with(ctx, selection.Location, func(p *project.Project) error { return p.Attach(ctx, selection, receive, emit) })
}

// Status returns where the resources of a selection stand.
func (s *Service) Status(ctx context.Context, selection api.Selection) (status api.Status, err error) {
	err = s.with(ctx, selection.Location, func(p *project.Project) (err error) {
		status, err = p.Status(selection, &project.ProcessTable{})
		return err
	})
	return status, err
}

// AppliedFile spares a caller the validation of a text that was applied. It is nil unless the selection's digest is that text's.
func (s *Service) AppliedFile(ctx context.Context, selection api.Selection) (file *spec.Project, _ error) {
	// A project that cannot be read is reported when the caller asks again, with the file.
	_ = s.with(ctx, selection.Location, func(p *project.Project) error {
		if state := p.State(); state.Digest == selection.Digest {
			file = state.Spec
		}
		return nil
	})
	return file, nil
}

// StatusIfApplied is Status for a caller that has not read the file, and is nil when AppliedFile is.
func (s *Service) StatusIfApplied(ctx context.Context, selection api.Selection) (*api.Status, error) {
	if file, _ := s.AppliedFile(ctx, selection); file == nil {
		return nil, nil
	}
	status, err := s.Status(ctx, selection)
	return &status, err
}

// LastEnvironment returns the variables that a start from the dashboard would get.
func (s *Service) LastEnvironment(ctx context.Context, location spec.Location) (variables map[string]string, err error) {
	err = s.with(ctx, location, func(p *project.Project) error {
		variables = p.LastEnvironment()
		return nil
	})
	return variables, err
}
