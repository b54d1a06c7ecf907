//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/registry"
	"github.com/paddock-run/paddock/plugins/pipeline"
)

const submitAdvice = `Open this form, tick the categories, and submit it yourself:

  %s

Then verify that the issue has the "submission" label, and that the registry's bot opens a pull request for it.
Only the form adds that label: an issue made with ` + "`gh issue create`" + ` is ignored.
`

func ppdRegistryCommand() *cli.Command {
	return &cli.Command{
		Name:  "registry",
		Usage: "get a plugin listed in Paseo's registry, and keep its listing current",
		Description: examples(
			"ppd registry precheck", "find what the reviewer would send back",
			"ppd registry submit", "print the form for a first listing",
			"ppd registry update --registry ../plugins", "prepare the pull request for a new tag",
		),
		Action: helpOrUnknown,
		Commands: []*cli.Command{{
			Name: "precheck", ArgsUsage: "[DIR]",
			Usage:  "check the overview, media, build, lockfile and Git; exits 1 on an error",
			Flags:  []cli.Flag{jsonFlag()},
			Action: onListedPlugin(precheckPlugin),
		}, {
			Name: "submit", ArgsUsage: "[DIR]",
			Usage:  "print the URL of the submission form, filled in; sends nothing",
			Action: onListedPlugin(submitPlugin),
		}, {
			Name: "update", ArgsUsage: "[DIR] --registry FORK",
			Usage: "pin a Git listing to a new tag on a branch of your fork, validate it, and print the push and PR commands",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "registry", TakesFile: true, Usage: "the `FORK`: a clone of your fork of getpaseo/plugins"},
				&cli.StringFlag{Name: "tag", Usage: "list this `TAG`; by default v and the version in package.json"},
				&cli.StringFlag{Name: "id", Usage: "update the listing `OWNER/SLUG`; by default that of the plugin's origin and folder"},
				&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "push the branch and open the pull request"},
			},
			Action: onListedPlugin(updateListing),
		}},
	}
}

// shellIn has the caller's environment, less what could steer the real Paseo.
func shellIn(dir string) tool.Shell {
	dir, _ = filepath.Abs(dir) // It fails only without a working directory.
	return tool.Shell{Dir: dir, Env: guard.Env(callerEnvironment()).Scrubbed().List()}
}

func onListedPlugin(run func(context.Context, *invocation, tool.Shell) error) cli.ActionFunc {
	return action(func(ctx context.Context, in *invocation) error {
		if err := needArgs(in.Command, 0, 1); err != nil {
			return err
		}
		return run(ctx, in, shellIn(cmp.Or(in.Args().First(), ".")))
	})
}

func precheckPlugin(ctx context.Context, in *invocation, plugin tool.Shell) error {
	findings := registry.Precheck(ctx, plugin)
	return failedIf(len(findings.At(registry.Error)) > 0, in.printEither(findings, findings.String()))
}

// precheckStep is the built-in ppd/precheck.
func precheckStep(ctx context.Context, call *pipeline.Call) error {
	findings := registry.Precheck(ctx, tool.Shell{Dir: pluginDirOf(call), Env: call.Env})
	fmt.Fprint(call.Output, findings)
	if len(findings.At(registry.Error)) > 0 {
		return errors.New("the registry would send the plugin back")
	}
	return ctx.Err()
}

// needPrecheck prints the errors, if there are any.
func needPrecheck(ctx context.Context, plugin tool.Shell) error {
	failures := registry.Precheck(ctx, plugin).At(registry.Error)
	if len(failures) == 0 {
		return nil
	}
	fmt.Fprint(os.Stderr, failures.Rows())
	return errors.New("the registry would send the plugin back; fix those errors first")
}

func submitPlugin(ctx context.Context, _ *invocation, plugin tool.Shell) error {
	form, err := registry.FormURL(ctx, plugin)
	if err != nil {
		return err
	}
	fmt.Printf(submitAdvice, form)
	return needPrecheck(ctx, plugin)
}

func updateListing(ctx context.Context, in *invocation, plugin tool.Shell) error {
	if in.String("registry") == "" {
		return api.Usagef("give --registry the path of a clone of your fork of getpaseo/plugins")
	}
	if err := needPrecheck(ctx, plugin); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	update := registry.Update{
		Plugin: plugin, Fork: shellIn(in.String("registry")), Tag: in.String("tag"), ID: in.String("id"), Yes: in.Bool("yes"),
		Output: os.Stdout, Warn: warn,
	}
	return update.Run(ctx)
}
