package paseo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/ppd/guard"
)

// A CLI makes calls to the dev daemon of one home, and can reach no other.
type CLI struct {
	Bin, Home string
	Env       guard.Env
	// Version is that of the daemon's Paseo, or "".
	Version string
}

// Command returns a call that is yet to be run.
func (c CLI) Command(args ...string) (*exec.Cmd, error) {
	pinned, err := guard.Pinned(args, c.Home)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(c.Bin, pinned...)
	cmd.Env = c.Env.ForHome(c.Home).List()
	return cmd, nil
}

// Call runs a command, which args must ask for JSON, and decodes what it prints.
func Call[Reply any](ctx context.Context, c CLI, limit time.Duration, args ...string) (reply Reply, err error) {
	pinned, err := guard.Pinned(args, c.Home)
	if err != nil {
		return reply, err
	}
	output, err := capture(ctx, limit, c.Bin, c.Env.ForHome(c.Home), pinned)
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		return reply, fmt.Errorf("%s printed %.200q, which is not what Paseo %s prints: %w", commandName(args), output, KnownVersion, err)
	}
	return reply, nil
}

func commandName(args []string) string {
	if len(args) > 1 && !strings.HasPrefix(args[1], "-") {
		return "`paseo " + args[0] + " " + args[1] + "`"
	}
	return "`paseo " + args[0] + "`"
}

func capture(ctx context.Context, limit time.Duration, bin string, env guard.Env, args []string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// The CLI is a wrapper, so a time limit must reach its children.
	cmd := tool.Grouped(limited, bin, args...)
	cmd.Env = env.List()
	output, err := cmd.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("%s did not finish within %s", commandName(args), limit)
	case exited:
		return nil, fmt.Errorf("%s failed: %s", commandName(args), cmp.Or(messageIn(exit.Stderr), exit.String()))
	default:
		return nil, fmt.Errorf("cannot run %s: %w", bin, err)
	}
}

// messageIn finds the error in the CLI's stderr, where a notice may come first.
func messageIn(stderr []byte) string {
	var failure struct {
		Error struct{ Code, Message string }
	}
	if json.NewDecoder(bytes.NewReader(stderr[max(bytes.IndexByte(stderr, '{'), 0):])).Decode(&failure) != nil {
		return strings.TrimSpace(string(stderr))
	}
	message := regexp.MustCompile(`^Request failed: | requestType=\S+ code=\S+$`).ReplaceAllString(failure.Error.Message, "")
	return cmp.Or(message, failure.Error.Code)
}
