package project

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// orApplied fills in what a caller with no file or no shell leaves out, as the dashboard does.
// It never falls back on the supervisor's own variables, which may be those of another project's shell.
func orApplied(state desired.State, file *spec.Project, caller map[string]string) (*spec.Project, map[string]string) {
	if file == nil {
		file = state.Spec
	}
	for _, variables := range []map[string]string{caller, state.Caller, state.Basics} {
		if len(variables) > 0 {
			return file, variables
		}
	}
	return file, LoginVariables()
}

// LoginVariables are the basic ones of this account, with the PATH that a new terminal would have.
var LoginVariables = sync.OnceValue(func() map[string]string {
	variables := map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin"}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "PADDOCK_DATA_DIR"} {
		if value, set := os.LookupEnv(name); set {
			variables[name] = value
		}
	}
	if path := askLoginShell(variables); path != "" {
		variables["PATH"] = path
	}
	return variables
})

// askLoginShell returns its PATH, or "". It is interactive too, since version managers are set up only then.
func askLoginShell(variables map[string]string) string {
	const limit, mark = 10 * time.Second, "paddock-path:"
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// The inner shell makes this the same in any outer one.
	script := `/bin/sh -c 'echo; echo "` + mark + `$PATH"'`
	command := unit.Command{Args: []string{cmp.Or(variables["SHELL"], "/bin/sh"), "-l", "-i", "-c", script}, Dir: "/", Env: resolve.Environment{All: variables}.List()}
	var output bytes.Buffer
	_ = unit.Run(ctx, command, &output)
	for line := range strings.Lines(output.String()) {
		if path, found := strings.CutPrefix(line, mark); found {
			return strings.TrimSpace(path)
		}
	}
	return ""
}
