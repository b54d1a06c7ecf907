//go:build unix

// Package requires checks the programs and variables that a project's file says it needs.
package requires

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// A Finding is how one requirement stands. It is met unless it has a Remedy.
type Finding struct{ Name, Detail, Remedy string }

// Check returns a finding for each of the project's requirements. It runs each program that has a range of versions.
func Check(ctx context.Context, scope *resolve.Scope) []Finding {
	findings := make([]Finding, len(scope.Project.Requires))
	var checks sync.WaitGroup
	for i, required := range scope.Project.Requires {
		// Its variables may refer to ports, which nothing here needs.
		declared, own := scope.Project.TopEnvironment(required.Source), scope.From(required.Source)
		declared.Variables = nil
		environment, err := own.Environment(declared, nil)
		dir, _ := own.Path()
		switch {
		case err != nil:
			findings[i] = Finding{required.Program + required.Variable, "cannot be looked for", err.Error()}
		case required.Program != "":
			checks.Go(func() { findings[i] = checkProgram(ctx, required, unit.Command{Dir: dir, Env: environment.List()}) })
		case environment.All[required.Variable] == "":
			findings[i] = Finding{required.Variable, "is not set", "export it, or put it in a top-level env_file"}
		default:
			findings[i] = Finding{Name: required.Variable, Detail: "is set"}
		}
	}
	checks.Wait()
	return findings
}

// versionArguments holds that of the programs which do not take --version. No other is guessed, since it could do anything.
var versionArguments = map[string]string{"go": "version", "zig": "version", "openssl": "version", "helm": "version", "java": "-version", "ffmpeg": "-version", "nginx": "-v", "tmux": "-V", "lua": "-v"}

var versionNumber = lazy.Regexp(`\d+(\.\d+){1,2}|\b\d+\b`)

func checkProgram(ctx context.Context, required spec.Requirement, command unit.Command) Finding {
	const limit = 20 * time.Second
	name := required.Program
	command.Args = []string{name, cmp.Or(versionArguments[name], "--version")}
	path, err := command.Program()
	if err != nil {
		return Finding{name, "is not on PATH", "install it, or add its folder to `path`"}
	} else if required.Versions == "*" {
		return Finding{Name: name, Detail: "is " + path}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var output strings.Builder
	err = unit.Run(ctx, command, &output)
	version := versionIn(output.String())
	if err != nil || version == nil {
		return Finding{name, fmt.Sprintf("tells no version to `%s`", strings.Join(command.Args, " ")), `see why, or require it as "*"`}
	}
	if constraint, err := semver.NewConstraint(required.Versions); err != nil || !constraint.Check(version) {
		return Finding{name, fmt.Sprintf("is %s at %s, and the file requires %s", version.Original(), path, required.Versions), "install that, and put it first on PATH"}
	}
	return Finding{Name: name, Detail: fmt.Sprintf("is %s at %s", version.Original(), path)}
}

// versionIn prefers a number with dots, since a name may hold a digit too.
func versionIn(text string) *semver.Version {
	numbers := versionNumber().FindAllString(text, -1)
	if dotted := slices.IndexFunc(numbers, func(number string) bool { return strings.Contains(number, ".") }); dotted >= 0 {
		numbers = numbers[dotted:]
	}
	if len(numbers) == 0 {
		return nil
	}
	version, _ := semver.NewVersion(numbers[0])
	return version
}
