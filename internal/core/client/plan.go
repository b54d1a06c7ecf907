package client

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/redact"
)

// Plan returns what an apply would do. A client that only looks replaces no supervisor, so it
// may meet one of the first release, which has no notes and hides no secret that the file spells out.
func (c *Client) Plan(ctx context.Context, request api.ApplyRequest) (api.Plan, error) {
	plan, err := Call(ctx, c, api.GetPlan, request)
	if err != nil && api.Classify(err).Code == api.Usage {
		plan.Changes, err = Call(ctx, c, api.Diff, request)
		plan.Changes = redact.Changes(plan.Changes)
	}
	return plan, err
}
