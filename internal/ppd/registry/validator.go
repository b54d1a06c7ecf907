package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/paddock-run/paddock/internal/base/tool"
)

const (
	validatorPath  = "scripts/validate.ts"
	validatorNode  = "22.18"
	validatorLimit = 10 * time.Minute
)

// validate runs the registry's own validator on what the fork has checked out.
func (u *Update) validate(ctx context.Context, base string) error {
	node, err := u.Fork.Find("node")
	if err != nil {
		return fmt.Errorf("the registry's validator needs Node %s or later, and node is not on your PATH", validatorNode)
	}
	made, err := os.MkdirTemp("", "ppd-registry-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(made) }()
	// The validator compares real paths with those below TMPDIR, which on macOS is behind a link.
	temp, err := filepath.EvalSymlinks(made)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, validatorLimit, fmt.Errorf("it took over %s", validatorLimit))
	defer cancel()
	args := []string{"node", validatorPath, "--online", "--changed", "--base", base}
	fmt.Fprintln(u.Output, tool.CommandLine(args))
	// Its clones must end with it.
	cmd := tool.Grouped(ctx, node, args[1:]...)
	cmd.Dir, cmd.Env = u.Fork.Dir, append(slices.Clone(u.Fork.Env), "TMPDIR="+temp)
	output, err := cmd.CombinedOutput()
	said := strings.TrimSpace(string(output))
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		fmt.Fprintln(u.Output, strings.TrimSpace(said+"\nThe registry's validator passed."))
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the registry's validator was stopped: %w", context.Cause(ctx))
	case strings.Contains(said, "ERR_UNKNOWN_FILE_EXTENSION") || strings.Contains(said, "SyntaxError"):
		version, _ := u.Fork.Output(ctx, node, "--version")
		if have := strings.TrimSpace(string(version)); !runsTypeScript(have) {
			return fmt.Errorf("the registry's validator is TypeScript, which needs Node %s or later, and %s is %s; put a newer one on your PATH", validatorNode, node, have)
		}
	}
	fmt.Fprintln(u.Output, said)
	return fmt.Errorf("the registry's validator failed (%w)", err)
}

func runsTypeScript(node string) bool {
	version, err := semver.NewVersion(node)
	if err != nil {
		return false
	}
	if version.Major() == 23 {
		return version.Minor() >= 6
	}
	return version.GreaterThanEqual(semver.MustParse(validatorNode))
}
