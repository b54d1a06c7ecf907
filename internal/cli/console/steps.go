package console

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/file/report"
)

// Steps shows the steps of a pipeline, in groups and with annotations under GitHub Actions.
type Steps struct {
	*Console
	// Out takes the steps' own output.
	Out    *os.File
	GitHub bool
}

// Begin announces a step.
func (s Steps) Begin(name string) io.Writer {
	if s.GitHub {
		fmt.Fprintf(s.Out, "::group::%s\n", report.GitHubMessage.Replace(name))
	} else {
		fmt.Fprint(s.Out, render.StyleFor(s.Out).StepHeading(name))
	}
	return s.Out
}

// End closes what Begin opened.
func (s Steps) End(result api.StepResult) {
	if !s.GitHub {
		return
	}
	fmt.Fprintln(s.Out, "::endgroup::")
	if result.Status == api.StepFailed {
		fmt.Fprintf(s.Out, "::error title=%s::%s\n", report.GitHubProperty.Replace(result.Name), report.GitHubMessage.Replace(result.Name+": "+api.Value(result.Reason)))
	}
}

// Await shows what steps need on its way up, and why any of it failed.
func (s Steps) Await(ctx context.Context, accepted api.Accepted) (api.Outcome, error) {
	announce(accepted)
	progress := render.NewProgress(os.Stderr)
	defer progress.Close()
	progress.Quiet(unchanged(accepted))
	outcome, err := s.await(ctx, accepted.Goal, progress)
	fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Failures(outcome.Failures))
	return outcome, err
}
