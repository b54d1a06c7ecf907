package service

import (
	"context"
	"encoding/json"

	"github.com/paddock-run/paddock/internal/core/api"
)

// Handle answers one call.
func (s *Service) Handle(ctx context.Context, x api.Exchange) error {
	switch x.Method {
	case string(api.Apply):
		return answer(ctx, x, api.Apply, s.Apply)
	case string(api.Diff):
		return answer(ctx, x, api.Diff, s.Diff)
	case string(api.GetPlan):
		return answer(ctx, x, api.GetPlan, s.Plan)
	case string(api.Stop):
		return answer(ctx, x, api.Stop, s.Stop)
	case string(api.StopAll):
		return answer(ctx, x, api.StopAll, s.StopAll)
	case string(api.GetStatus):
		return answer(ctx, x, api.GetStatus, s.Status)
	case string(api.StatusIfApplied):
		return answer(ctx, x, api.StatusIfApplied, s.StatusIfApplied)
	case string(api.AppliedFile):
		return answer(ctx, x, api.AppliedFile, s.AppliedFile)
	case string(api.StatusAll):
		return answer(ctx, x, api.StatusAll, s.StatusAll)
	case string(api.Env):
		return answer(ctx, x, api.Env, s.Env)
	case string(api.Ports):
		return answer(ctx, x, api.Ports, s.Ports)
	case string(api.StopPort):
		return answer(ctx, x, api.StopPort, s.StopPort)
	case string(api.Prune):
		return answer(ctx, x, api.Prune, s.Prune)
	case string(api.Clusters):
		return answer(ctx, x, api.Clusters, s.Clusters)
	case string(api.Data):
		return answer(ctx, x, api.Data, s.Data)
	case string(api.ResolveStep):
		return answer(ctx, x, api.ResolveStep, s.ResolveStep)
	case string(api.Discard):
		return answer(ctx, x, api.Discard, s.Discard)
	case string(api.Checkouts):
		return answer(ctx, x, api.Checkouts, s.Checkouts)
	case string(api.Focus):
		return answer(ctx, x, api.Focus, s.Focus)
	case string(api.Applied):
		return answer(ctx, x, api.Applied, s.Applied)
	case string(api.Remember):
		return answer(ctx, x, api.Remember, s.Remember)
	case string(api.Dashboard):
		return answer(ctx, x, api.Dashboard, s.URL)
	case string(api.Follow):
		return stream(ctx, x, api.Follow, s.Follow)
	case string(api.Pull):
		return stream(ctx, x, api.Pull, s.Pull)
	case string(api.Watch):
		return stream(ctx, x, api.Watch, s.Watch)
	case string(api.Logs):
		return stream(ctx, x, api.Logs, s.Logs)
	case string(api.Attach):
		return stream(ctx, x, api.Attach, func(ctx context.Context, selection api.Selection, emit func([]byte) error) error {
			return s.Attach(ctx, selection, func(key *api.Keystroke) error { return x.Receive(key) }, emit)
		})
	default:
		return api.Usagef("the running supervisor is too old for %q; run `paddock up -d` to replace it", x.Method)
	}
}

// The method is passed only so that the compiler matches the handler to it.
func stream[Request, Reply any](ctx context.Context, x api.Exchange, _ api.Method[Request, Reply], handle func(context.Context, Request, func(Reply) error) error) error {
	var request Request
	if err := json.Unmarshal(x.Request, &request); err != nil {
		return api.Usagef("cannot read the request: %v", err)
	}
	return handle(ctx, request, func(reply Reply) error { return x.Send(reply) })
}

func answer[Request, Reply any](ctx context.Context, x api.Exchange, method api.Method[Request, Reply], handle func(context.Context, Request) (Reply, error)) error {
	return stream(ctx, x, method, func(ctx context.Context, request Request, emit func(Reply) error) error {
		reply, err := handle(ctx, request)
		if err != nil {
			return err
		}
		return emit(reply)
	})
}
