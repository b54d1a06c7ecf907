package client

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
)

// A call may rightly take for ever, so a suspended supervisor is known by its state and not by a timeout.
const (
	suspensionCheck = time.Second
	// Two looks in a row let a short pause go by.
	suspendedLooks = 2
)

// watchForSuspension returns a context for one call, which ends with the reason
// if the supervisor is suspended. A call that the user ends goes on, with a warning:
// a foreground `up` that gave up would lose its processes once the supervisor continued.
func (c *Client) watchForSuspension(ctx context.Context, supervisor probes.Identity, request any) (call context.Context, done func()) {
	call, cancel := context.WithCancelCause(ctx)
	go func() {
		ticker := time.NewTicker(suspensionCheck)
		defer ticker.Stop()
		for looks := 0; ; {
			select {
			case <-call.Done():
				return
			case <-ticker.C:
			}
			if !supervisor.Suspended() {
				looks = 0
				c.warnedOfSuspension.Store(false)
				continue
			}
			looks++
			switch {
			case looks < suspendedLooks:
			case c.warn == nil || !isEndless(request):
				cancel(errSuspended(supervisor))
			case !c.warnedOfSuspension.Swap(true):
				c.warn(errSuspended(supervisor).Error())
			}
		}
	}()
	return call, func() { cancel(nil) }
}

func errSuspended(supervisor probes.Identity) error {
	cause := fmt.Errorf("the supervisor (pid %d) is suspended", supervisor.PID)
	return api.WithRemedy(cause, "", fmt.Sprintf("continue it with `kill -CONT %d`", supervisor.PID))
}

func isEndless(request any) bool {
	switch request := request.(type) {
	case api.FollowRequest:
		return request.Everything || request.Holder != probes.Identity{}
	case api.LogsRequest:
		return request.Query.Follow
	default:
		return false
	}
}
