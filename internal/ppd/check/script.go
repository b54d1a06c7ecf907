package check

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/ppd/node"
)

//go:embed script/*.ts
var scripts embed.FS

// link joins a script with those that it imports.
func link(name string, target esbuild.Target) (string, error) {
	setup := func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: `^\./`}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Join("script", args.Path+".ts"), Namespace: "embedded"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			source, err := scripts.ReadFile(args.Path)
			return esbuild.OnLoadResult{Contents: new(string(source)), Loader: esbuild.LoaderTS}, err
		})
	}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"./" + name}, AbsWorkingDir: "/", Bundle: true, Format: esbuild.FormatESModule, Target: target,
		Platform: esbuild.PlatformNode, Plugins: []esbuild.Plugin{{Name: "embedded", Setup: setup}},
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("cannot compile the script %s: %s", name, result.Errors[0].Text)
	}
	return string(result.OutputFiles[0].Contents), nil
}

// A job is a script that answers in a file, since a plugin can print anything.
type job struct {
	runtime     node.Runtime
	source, dir string
	limit       time.Duration
}

// run adds resultFile, and an empty folder as home, to the input. It fails only if there is no answer.
func (j job) run(ctx context.Context, input map[string]any, answer any) error {
	scratch, err := os.MkdirTemp("", "paddock-check-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	file := filepath.Join(scratch, ".result.json")
	input["resultFile"], input["home"] = file, scratch
	_, failure := j.runtime.Run(ctx, node.Script{Source: j.source, Input: input, Dir: j.dir, Limit: j.limit})
	if data, err := os.ReadFile(file); err == nil {
		return json.Unmarshal(data, answer)
	} else if failure == nil {
		return errors.New("the process ended early")
	}
	return failure
}
