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

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/internal/ppd/registry"
	"github.com/paddock-run/paddock/plugins/release"
	"github.com/paddock-run/paddock/spec"
)

// pluginRelease is the pipeline of `ppd release`, whatever a paddock.yaml in the folder declares.
const pluginRelease = `
release:
  - {uses: version, with: {files: [package.json]}}
  - uses: changelog
  - uses: git/tag
  - uses: git/push
  - uses: npm/wait
  - uses: github/release
`

func ppdReleaseCommand() *cli.Command {
	return &cli.Command{
		Name: "release", ArgsUsage: "patch|minor|major|X.Y.Z",
		Usage: "bump the version, write the changelog, commit, tag, push, and make the GitHub release",
		Description: examples(
			"ppd release minor --dry-run", "print the notes and every command, and change nothing",
			"ppd release minor", "release after asking, or go on with a release that failed",
			"ppd release --abort", "undo an unfinished release that is not pushed",
		),
		Flags: append(releaseFlags(),
			&cli.StringFlag{Name: "dir", TakesFile: true, Usage: "release the plugin in `DIR`"},
			&cli.BoolFlag{Name: "skip-precheck", Usage: "release despite errors of the registry precheck"},
		),
		Action: action(releasePlugin),
	}
}

func releasePlugin(ctx context.Context, in *invocation) error {
	if err := needReleaseArgs(in); err != nil {
		return err
	}
	dir := shellIn(cmp.Or(in.String("dir"), ".")).Dir
	if _, err := manifest.ReadPackage(dir); err != nil && !in.Bool("abort") {
		return fmt.Errorf("%w; a plugin's version is kept there", err)
	}
	project, diagnostics := spec.Parse("ppd release", []byte(pluginRelease))
	if diagnostics.HasErrors() {
		return diagnostics
	}
	location := spec.LocationOf(dir)
	// As another project than the folder's own, it cannot finish that one's release and leave steps out.
	location.Path = location.Dir + " (ppd release)"
	options := release.Options{CatchUp: true}
	return in.withRelease(ctx, api.Selection{Location: location, Spec: project}, options, func(r *release.Release) error {
		plan, err := planRelease(ctx, in, r)
		if err != nil {
			return err
		}
		if !plan.Resumed && !in.Bool("skip-precheck") {
			plan.Blockers = append(plan.Blockers, precheckBlockers(ctx, dir)...)
		}
		if notes, err := r.Notes(ctx); err == nil {
			fmt.Fprintf(os.Stderr, "Notes:\n\n%s\n", notes)
		}
		if err := runRelease(ctx, in, r, plan, in.confirmRelease); err != nil || in.Bool("dry-run") {
			return err
		}
		fmt.Fprintf(os.Stderr, "A Git listing follows only with `ppd registry update --registry FORK --tag %s`.\n", plan.Tag)
		return nil
	})
}

// precheckBlockers leaves out Git, which the release looks at itself.
func precheckBlockers(ctx context.Context, dir string) (blockers []string) {
	if _, err := os.Stat(filepath.Join(dir, manifest.File)); err != nil {
		return nil
	}
	for _, finding := range registry.Precheck(ctx, shellIn(dir)).At(registry.Error) {
		if finding.Area != registry.AreaGit {
			blockers = append(blockers, "registry precheck: "+finding.Message+" (--skip-precheck lets this pass)")
		}
	}
	return blockers
}

// confirmRelease is confirm with ppd's exit code, which for a no is that of any failure.
func (in *invocation) confirmRelease(what string) error {
	ask := question(what)
	switch {
	case guard.Public(in.Bool("yes"), ask):
		return nil
	case ask == nil:
		return fmt.Errorf("this would %s; run it in a terminal, or add --yes; --dry-run prints the commands", what)
	}
	return errors.New("not confirmed, so nothing was changed")
}
