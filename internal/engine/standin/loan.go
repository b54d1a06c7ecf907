//go:build unix

package standin

import (
	"fmt"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// observeLoan takes any listener on the main port for the resource.
func (in *instance) observeLoan(got reconcile.Observed, rec record) reconcile.Observed {
	got.State, got.Reason, got.Live, got.Lent, got.Ports = reconcile.Ready, "lent", true, true, rec.Ports
	if port := rec.Ports[""]; port != 0 && !in.listening.Load() {
		got.State, got.Reason = reconcile.Starting, fmt.Sprintf("lent, and nothing listens on port %d yet", port)
	}
	return got
}

// look reads the socket table, and never connects: that would run into a breakpoint.
func (in *instance) look() (changed bool) {
	listeners, err := probes.Listeners(in.record.Get().Ports[""])
	return err == nil && in.listening.Swap(len(listeners) > 0) != (len(listeners) > 0)
}

func (in *instance) watchPort(wake func()) {
	const pace = 200 * time.Millisecond
	for {
		select {
		case <-in.done:
			return
		case <-time.After(pace):
			if in.look() {
				wake()
			}
		}
	}
}
