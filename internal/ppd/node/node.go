// Package node runs paddock's embedded TypeScript under Node.
package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

var (
	// ErrNotFound says that Node is not installed.
	ErrNotFound = errors.New("node is not on your PATH; install Node 20 or later")
	// ErrTimeout is wrapped by the error of a script that was ended at its time limit.
	ErrTimeout = errors.New("did not finish")
)

// A Runtime is a program that runs JavaScript as Node does.
type Runtime struct {
	Bin string
	// Env is the caller's. A script gets it without Paseo's variables.
	Env guard.Env
}

// Find returns the Node on the caller's PATH.
func Find(env guard.Env) (Runtime, error) {
	bin, err := paseo.Program(env, "node")
	if err != nil {
		return Runtime{}, ErrNotFound
	}
	return Runtime{bin, env}, nil
}

// OfApp returns the runtime of a desktop app, which alone can import from its app.asar.
func OfApp(env guard.Env, app string) Runtime {
	env = env.Scrubbed()
	env["ELECTRON_RUN_AS_NODE"] = "1"
	return Runtime{filepath.Join(app, "Contents/Frameworks/Paseo Helper.app/Contents/MacOS/Paseo Helper"), env}
}

// A Script is one ES module in TypeScript. It can import types from its neighbours, but no code.
type Script struct {
	Source string
	// Input is given as JSON on stdin.
	Input any
	Dir   string
	Limit time.Duration
}

// Output is what a script printed, even if it failed.
type Output struct{ Stdout, Stderr []byte }

// Strip turns a TypeScript module into one that Node 20 runs.
func Strip(source string) ([]byte, error) {
	result := esbuild.Transform(source, esbuild.TransformOptions{
		Loader: esbuild.LoaderTS, Format: esbuild.FormatESModule, Engines: []esbuild.Engine{{Name: esbuild.EngineNode, Version: "20"}},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("cannot compile a script: %s", result.Errors[0].Text)
	}
	return result.Code, nil
}

// Run returns once the script has ended, and its process group has been killed.
// If the script exits with a failure, the error wraps an *exec.ExitError.
func (r Runtime) Run(ctx context.Context, script Script) (Output, error) {
	code, err := Strip(script.Source)
	if err != nil {
		return Output{}, err
	}
	dir, err := os.MkdirTemp("", "paddock-node-")
	if err != nil {
		return Output{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "script.mjs")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		return Output{}, err
	}
	return r.Exec(ctx, script, file)
}

// Exec is Run for a program that is given args, and not the script's source.
func (r Runtime) Exec(ctx context.Context, script Script, args ...string) (Output, error) {
	input, err := json.Marshal(script.Input)
	if err != nil {
		return Output{}, err
	}
	limited, cancel := context.WithTimeout(ctx, script.Limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := tool.Grouped(limited, r.Bin, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = script.Dir, r.Env.Scrubbed().List(), bytes.NewReader(input), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Output{}, fmt.Errorf("cannot run %s: %w", r.Bin, err)
	}
	err = cmd.Wait()
	_ = cmd.Cancel()

	output, name := Output{stdout.Bytes(), stderr.Bytes()}, filepath.Base(r.Bin)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output, nil
	case ctx.Err() != nil:
		return output, ctx.Err()
	case limited.Err() != nil:
		return output, fmt.Errorf("%s %w within %s", name, ErrTimeout, script.Limit)
	}
	return output, fmt.Errorf("%s (%s: %w)", cmp.Or(strings.TrimSpace(stderr.String()), "the script failed"), name, err)
}
