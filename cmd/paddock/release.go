//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/plugins/release"
)

const noReleaseSteps = `%s declares no release steps; add some, such as:

release:
  - uses: check
  - uses: version
  - uses: changelog
  - uses: git/tag
  - uses: git/push`

func releaseCommand() *cli.Command {
	return &cli.Command{
		Name: "release", ArgsUsage: "patch|minor|major|X.Y.Z",
		Usage: "run the declared release steps, or go on with a release that failed",
		Description: examples(
			"paddock release minor --dry-run", "print every command, and change nothing",
			"paddock release minor", "release, after asking about the public steps",
			"paddock release 2.0.0 --yes", "release this version, in a script",
			"paddock release --abort", "undo an unfinished release that is not pushed",
		),
		Flags:  append(releaseFlags(), fileFlag()),
		Action: action(releaseProject),
	}
}

func releaseFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "dry-run", Usage: "print every command, and change nothing"},
		&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask before public steps"},
		&cli.BoolFlag{Name: "abort", Usage: "undo the tag, commit and edits of an unfinished release"},
		&cli.BoolFlag{Name: "force", Usage: "with --abort: undo it although a public step was started"},
		jsonFlag(),
	}
}

func needReleaseArgs(in *invocation) error {
	if in.Bool("abort") {
		return needArgs(in.Command, 0, 1)
	}
	if in.Bool("force") {
		return api.Usagef("--force goes only with --abort; no flag lifts a blocker")
	}
	return needArgs(in.Command, 1, 1)
}

func releaseProject(ctx context.Context, in *invocation) error {
	if err := needReleaseArgs(in); err != nil {
		return err
	}
	project, err := in.selection()
	if err != nil {
		return err
	}
	if len(project.Spec.Release) == 0 && !in.Bool("abort") {
		return api.Usagef(noReleaseSteps, shortPath(project.Location.File))
	}
	return in.withRelease(ctx, project, release.Options{}, func(r *release.Release) error {
		plan, err := planRelease(ctx, in, r)
		if err != nil {
			return err
		}
		return runRelease(ctx, in, r, plan, in.confirm)
	})
}

// withRelease opens a project's release, and aborts it or hands it to run.
func (in *invocation) withRelease(ctx context.Context, project api.Selection, options release.Options, run func(*release.Release) error) error {
	options.NewRunner = func() *pipeline.Runner { return in.pipeline(project) }
	options.DryRun, options.Force, options.Command = in.Bool("dry-run"), in.Bool("force"), in.FullName()
	r, err := release.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		if err := r.Close(); err != nil {
			warn(err.Error())
		}
	}()
	if in.Bool("abort") {
		return abortRelease(ctx, in, r)
	}
	return run(r)
}

type releaseReport struct {
	release.Plan
	Released bool             `json:"released"`
	Steps    []api.StepResult `json:"steps"`
}

func planRelease(ctx context.Context, in *invocation, r *release.Release) (release.Plan, error) {
	plan, err := r.Plan(ctx, in.Args().First())
	if err != nil {
		return plan, err
	}
	if plan.Resumed && len(plan.Pending) > 0 {
		fmt.Fprintf(os.Stderr, "Resuming the release of %s from %s.\n", plan.Tag, plan.Pending[0].Name)
	} else {
		fmt.Fprintf(os.Stderr, "Releasing %s, after %s.\n", plan.Tag, plan.Previous)
	}
	warn(plan.Warnings...)
	return plan, nil
}

func runRelease(ctx context.Context, in *invocation, r *release.Release, plan release.Plan, confirm func(string) error) (err error) {
	report := releaseReport{Plan: plan, Steps: []api.StepResult{}}
	if in.Bool("dry-run") || len(plan.Blockers) > 0 {
		return showReleasePlan(in, report)
	}
	if err := confirmPublicSteps(plan, confirm); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	report.Steps, err = r.Run(ctx)
	report.Released = err == nil && api.AllPassed(report.Steps)
	text := "\n" + style().Steps(report.Steps)
	if report.Released {
		text += "Released " + plan.Tag + ".\n"
	} else if err == nil {
		err = fmt.Errorf("%s is not released; run the same command to go on, or `%s --abort` to undo what is local", plan.Tag, in.FullName())
	}
	if printErr := in.printEither(report, text); err == nil {
		return printErr
	}
	return err
}

func showReleasePlan(in *invocation, report releaseReport) error {
	var text strings.Builder
	if in.Bool("dry-run") {
		for _, step := range report.Pending {
			if step.Public {
				step.Name += " (public)"
			}
			text.WriteString(style().StepHeading(step.Name))
			for _, command := range step.Commands {
				text.WriteString(command + "\n")
			}
		}
	}
	if err := in.printEither(report, text.String()); err != nil || len(report.Blockers) == 0 {
		return err
	}
	return fmt.Errorf("cannot release %s, and nothing was changed:\n  - %s", report.Tag, strings.Join(report.Blockers, "\n  - "))
}

func confirmPublicSteps(plan release.Plan, confirm func(string) error) error {
	var public []string
	for _, step := range plan.Pending {
		if step.Public {
			public = append(public, step.Name)
		}
	}
	if len(public) == 0 {
		return nil
	}
	return confirm(fmt.Sprintf("make %s public (%s)", plan.Tag, strings.Join(public, ", ")))
}

func abortRelease(ctx context.Context, in *invocation, r *release.Release) error {
	undoing, err := r.Abort(ctx)
	if err != nil {
		return err
	}
	warn(undoing.Warnings...)
	var text strings.Builder
	for _, command := range undoing.Commands {
		text.WriteString(command + "\n")
	}
	if !in.Bool("dry-run") {
		text.WriteString("Aborted the release of " + undoing.Tag + ".\n")
	}
	return in.printEither(undoing, text.String())
}
