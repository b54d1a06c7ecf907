//go:build unix

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/file/review"
)

func diffRunning(ctx context.Context, in *invocation) error {
	request, err := in.applyRequest(api.ModeUp)
	if err != nil {
		return err
	}
	plan, err := in.observer().Plan(ctx, request)
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Notes(plan.Notes))
	comment := render.Comment{After: request.Spec}
	for _, change := range plan.Changes {
		comment.Changes = append(comment.Changes, review.Change{Change: change})
	}
	return printDiff(in.Command, style().Plan(plan.Changes), plan, comment)
}
