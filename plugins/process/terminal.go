//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/paddock-run/paddock/internal/core/keeper"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// HangsUp implements kind.Attachable.
func (r *runner) HangsUp(id string) bool {
	in := r.Get(id)
	return in != nil && in.terminal() != nil && !in.record.Get().TerminalKept
}

func (in *instance) terminal() *unit.Terminal {
	if in.unit == nil {
		return nil
	}
	return in.unit.Terminal()
}

// keepTerminal gives the terminal to the keeper, and to a new one whenever that is killed.
func (in *instance) keepTerminal() {
	if in.terminal() == nil {
		return
	}
	holder, held := in.handOverTerminal(context.Background())
	in.keeping.start(func(ctx context.Context) {
		for held {
			if _, _, err := probes.AwaitExit(ctx, holder); err != nil || in.host.Evicted.Load() || in.record.Get().Ending != nil {
				return
			}
			holder, held = in.handOverTerminal(ctx)
		}
	})
}

func (in *instance) handOverTerminal(ctx context.Context) (holder probes.Identity, held bool) {
	holder, err := keeper.Hold(ctx, in.host.Settings.DataDir, in.dir, in.unit.Handle(), in.terminal())
	in.record.Set(func(rec *record) { rec.TerminalKept = err == nil })
	// The terminal of a process that has ended already is closed.
	if err != nil && ctx.Err() == nil && !errors.Is(err, os.ErrClosed) {
		in.host.Notify(in.id, "will restart if the supervisor dies, since its terminal is not kept: "+err.Error())
	}
	return holder, err == nil
}

// recoverTerminal gets a found unit's terminal back from the keeper. It reports
// false if the unit has lost its terminal, and so must start anew.
func (in *instance) recoverTerminal(rec record) bool {
	if !rec.Launch.TTY {
		return true
	}
	master, err := keeper.Fetch(in.host.Settings.DataDir, rec.Handle)
	if err != nil {
		// The keeper lets go of one that has ended, which is then judged like any other.
		return rec.TerminalKept && rec.Now.PID == 0
	}
	defer master.Close()
	return in.host.ReadOnly || in.unit.SetTerminal(master) == nil
}

func (in *instance) dropTerminal() {
	in.keeping.halt()
	if rec := in.record.Get(); rec.Launch.TTY {
		keeper.Drop(in.host.Settings.DataDir, rec.Handle)
	}
}

// awaitDetach returns once nobody is attached. Until then a probe would put
// the server's log lines in a debugger's prompt, or run into its breakpoint.
func (in *instance) awaitDetach(ctx context.Context) {
	for in.terminal().Attached() && ctx.Err() == nil {
		// No fresh answer is coming, so an apply makes do with the last.
		in.stillConfirming(0)
		in.pause(ctx, 250*time.Millisecond)
	}
}
