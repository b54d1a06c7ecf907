package release

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/spec"
)

// check has a runner of its own, so that it runs every step and takes down what they needed.
func (r *Release) check(ctx context.Context, call *pipeline.Call) error {
	project := r.runner.Project
	if _, diagnostics := spec.Load(project.Location.File, spec.Options{Policy: true}); diagnostics.HasErrors() {
		fmt.Fprintln(call.Output, diagnostics.Error())
		return errors.New("the file is not valid")
	}
	if len(project.Spec.Check) == 0 {
		fmt.Fprintln(call.Output, "The file is valid, and declares no `check` steps.")
		return nil
	}
	runner := r.options.NewRunner()
	runner.Variables, runner.Lock = r.runner.Variables, r.runner.Lock
	results := runner.Run(ctx, project.Spec.Check)
	var rows [][]string
	var failed []string
	for _, result := range results {
		status, name, took, reason := result.Cells()
		rows = append(rows, []string{status, name, took, reason})
		if !api.AllPassed([]api.StepResult{result}) {
			failed = append(failed, result.Name)
		}
	}
	display.Table(call.Output, rows)
	if err := runner.Close(); err != nil || len(failed) == 0 {
		return err
	}
	return fmt.Errorf("%s did not pass", strings.Join(failed, ", "))
}
