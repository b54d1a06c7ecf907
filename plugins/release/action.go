package release

import (
	"context"
	"fmt"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/plugins/pipeline"
)

// An action is one change that a built-in makes. A dry run prints it, and a real one performs it.
type action struct {
	command []string
	// commits is true for the command that makes the release's commit.
	commits bool
	// With no command, edit is written, and summary says what that does.
	edit    edit
	summary string
	// do, if it is set, is called in place of writing edit.
	do func(context.Context) error
}

func command(args ...string) action { return action{command: args} }

func (a action) String() string {
	if a.command == nil {
		return "# " + a.summary
	}
	return tool.CommandLine(a.command)
}

func (r *Release) perform(ctx context.Context, call *pipeline.Call, actions []action) error {
	for _, a := range actions {
		fmt.Fprintln(call.Output, a)
		var err error
		if a.commits {
			err = r.commit(ctx, call, a.command)
		} else if a.command != nil {
			err = call.Run(ctx, a.command...)
		} else if a.do != nil {
			err = a.do(ctx)
		} else {
			err = r.write(ctx, a.edit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
