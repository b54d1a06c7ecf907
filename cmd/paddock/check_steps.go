//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/file/report"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/spec"
)

func checkSteps(ctx context.Context, in *invocation) error {
	format, err := chosenFormat(in.Command, "text", "json")
	if err != nil {
		return err
	}
	_ = in.Set("json", fmt.Sprint(format == "json"))
	project, diagnostics, err := in.validated()
	if err != nil {
		return err
	}
	if project.Spec == nil || in.Bool("strict") && len(diagnostics) > 0 {
		return failedIf(true, in.reportSteps(diagnostics, []api.StepResult{{Name: "spec", Status: api.StepFailed, Reason: new("the file has mistakes"), Output: diagnostics.Error()}}))
	}
	stages, err := pipeline.Select(project.Spec.Check, in.Args().Slice())
	if err != nil {
		return api.Usagef("%v", err)
	}
	if len(stages) == 0 {
		fmt.Fprintln(os.Stderr, shortPath(project.Location.File), "is valid, and declares no check steps.")
	}
	if err := in.confirmPublic(stages); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	runner := in.pipeline(project)
	runner.Live, runner.NoCache, runner.FailFast = in.Bool("live"), in.Bool("no-cache"), in.Bool("fail-fast")
	results := runner.Run(ctx, stages)
	return failedIf(!api.AllPassed(results), errors.Join(runner.Close(), in.reportSteps(diagnostics, results)))
}

// validated checks the file as `check --spec` does, shows what it finds, and loads it as `up` does.
func (in *invocation) validated() (project api.Selection, diagnostics spec.Diagnostics, err error) {
	if project.Location, err = locate(in.Command); err != nil {
		return project, nil, err
	}
	if _, diagnostics = spec.Load(shortPath(project.Location.File), spec.Options{Policy: true, Siblings: checkout.SiblingsOf(project.Location.File)}); !diagnostics.HasErrors() {
		var withOverride spec.Diagnostics
		if project.Spec, withOverride = in.load(project.Location); project.Spec == nil {
			diagnostics = withOverride
		}
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		return project, diagnostics, report.GitHub(os.Stderr, diagnostics, report.SourceRoot())
	}
	return project, diagnostics, report.Text(os.Stderr, diagnostics)
}

func (in *invocation) confirmPublic(stages []spec.Step) error {
	for _, stage := range stages {
		for _, step := range pipeline.Members(stage) {
			if !step.Public {
				continue
			}
			if err := in.confirm(fmt.Sprintf("run the public step %q", pipeline.Label(step))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *invocation) reportSteps(diagnostics spec.Diagnostics, results []api.StepResult) (err error) {
	if in.Bool("json") {
		err = printJSON(map[string]any{"passed": api.AllPassed(results), "diagnostics": append(spec.Diagnostics{}, diagnostics...), "steps": results})
	} else if len(results) > 0 {
		err = printText("\n" + style().Steps(results))
	}
	if path := in.String("junit"); path != "" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, render.JUnit(results), 0o666)); err != nil {
			return fmt.Errorf("cannot write the JUnit report: %w", err)
		}
	}
	return err
}
