//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/file/review"
)

func diffRunning(ctx context.Context, in *invocation) error {
	request, err := in.applyRequest(api.ModeUp)
	if err != nil {
		return err
	}
	changes, err := client.Call(ctx, in.observer(), api.Diff, request)
	if err != nil {
		return err
	}
	comment := render.Comment{After: request.Spec}
	// A comment travels further than the file does.
	for _, change := range redact.Changes(changes) {
		comment.Changes = append(comment.Changes, review.Change{Change: change})
	}
	return printDiff(in.Command, style().Plan(changes), map[string]any{"changes": changes}, comment)
}
