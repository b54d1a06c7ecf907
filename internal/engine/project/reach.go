package project

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/internal/engine/wait"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// A Visit is one request on its way to a resource. The project is in use until it ends.
type Visit struct {
	// Run is other text after each restart, so that no connection to the last run is used again.
	Run string
	End func()

	project *Project
	id      string
	mayWake func() bool
}

// An Unreachable says why a request cannot be passed on. It holds no output of the resource.
type Unreachable struct {
	ProjectID, ID string
	// Cause is the resource at fault, which may be one that it needs.
	Cause  string
	State  reconcile.State
	Reason string
}

func (u *Unreachable) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", u.Cause, u.State, u.Reason), ": ")
}

// Visit returns once a resource is ready for a request. mayWake is asked only if the project sleeps.
func (p *Project) Visit(ctx context.Context, id string, mayWake func() bool) (*Visit, error) {
	v := &Visit{End: p.Use(), project: p, id: id, mayWake: mayWake}
	status, err := v.await(ctx)
	if err != nil {
		v.End()
		return nil, err
	}
	v.Run = p.ID + "-" + strconv.Itoa(status.PID) + "-" + strconv.FormatInt(status.StartedAt.UnixNano(), 36)
	return v, nil
}

func (v *Visit) refusal(state reconcile.State, reason string) error {
	return &Unreachable{ProjectID: v.project.ID, ID: v.id, Cause: v.id, State: state, Reason: reason}
}

func (v *Visit) await(ctx context.Context) (reconcile.Status, error) {
	p := v.project
	var patience *wait.Wait
	for {
		view := p.view()
		status := view.Resources[v.id]
		// One that fails its probe may still answer, and its answer says more than a page of paddock's.
		answers := status.State == reconcile.Ready || status.State == reconcile.Unhealthy || status.Lent
		if answers && (status.Pending == "" || status.Pending == reconcile.Update) {
			return status, nil
		}
		var state desired.State
		p.store.Between(func(now store.Snapshot) { view, state = p.view(), now.State })
		switch {
		case !state.IsWanted(v.id):
			return status, v.refusal(reconcile.Stopped, "run `paddock up` in its folder")
		case state.Asleep && !v.mayWake():
			return status, v.refusal(reconcile.Asleep, "it wakes when you open it yourself, and not for another site or user")
		case state.Asleep:
			p.wake("a request came for " + v.id)
			continue
		case patience == nil:
			patience = wait.Begin(time.Now(), 0)
		}
		judged := patience.Judge(wait.Goal{Up: []string{v.id}}, view.Resources, state, time.Now())
		status = view.Resources[v.id]
		if !judged.Busy {
			return status, v.verdict(status, judged.Failures)
		}
		var deadline <-chan time.Time
		if !judged.Next.IsZero() {
			deadline = time.After(time.Until(judged.Next))
		}
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case <-view.Outdated():
		case <-deadline:
		}
	}
}

// verdict is nil if there is something to pass a request to, now that waiting cannot help.
func (v *Visit) verdict(status reconcile.Status, failures []api.Failure) error {
	if status.State == reconcile.Ready || status.State == reconcile.Unhealthy || status.Lent {
		return nil
	} else if len(failures) == 0 {
		return v.refusal(status.State, "")
	}
	failure := failures[0]
	if failure.State != reconcile.Blocked {
		// What follows is a line of its output.
		failure.Reason, _, _ = strings.Cut(failure.Reason, ": ")
	}
	return &Unreachable{ProjectID: v.project.ID, ID: v.id, Cause: failure.ID, State: failure.State, Reason: redact.Text(failure.Reason)}
}

// Dial connects to the resource's own listener. It waits for one, since a server with
// no probe is ready before it listens, and some close their port while they reload.
func (v *Visit) Dial(ctx context.Context) (net.Conn, error) {
	const listenLimit, pace = 30 * time.Second, 5 * time.Millisecond
	for began := time.Now(); ; {
		status, err := v.await(ctx)
		if err != nil {
			return nil, err
		}
		addresses, err := v.project.ownAddresses(v.id, status)
		if err != nil {
			// The look may have met the moment in which it ended.
			if _, again := v.project.ownAddresses(v.id, status); again != nil {
				return nil, v.refusal(reconcile.Unhealthy, err.Error())
			}
		}
		for _, address := range addresses {
			if conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address, strconv.Itoa(status.Ports[""]))); err == nil {
				return conn, nil
			}
		}
		if time.Since(began) > listenLimit && time.Since(status.StartedAt) > listenLimit {
			return nil, v.refusal(reconcile.Unhealthy, fmt.Sprintf("it does not listen on localhost:%d", status.Ports[""]))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(pace+time.Since(began)/20, 20*pace)):
		}
	}
}

// A vouching is the sockets that were last found to be a resource's own.
type vouching struct {
	startedAt time.Time
	listeners []probes.Listener
}

// ownAddresses returns those on loopback at which a resource may be listening.
func (p *Project) ownAddresses(id string, status reconcile.Status) (addresses []string, err error) {
	port := status.Ports[""]
	if p.shared.IsOwnPort(port) {
		return nil, fmt.Errorf("port %d is one that paddock never passes requests to", port)
	}
	listeners, err := probes.Listeners(port)
	if err != nil || len(listeners) == 0 {
		return nil, err
	}
	// On macOS a new socket on the same address looks like the old.
	last, _ := p.vouched.Load(id)
	known, _ := last.(vouching)
	isKnown := probes.ListenersAreUnique && known.startedAt.Equal(status.StartedAt) && slices.Equal(known.listeners, listeners)
	if !isKnown && !status.Lent {
		if err := runners.Ask(p.runners, status.Kind, id, func(runner kind.Vouching) error { return runner.Vouch(id, port, listeners) }); err != nil {
			return nil, err
		}
		p.vouched.Store(id, vouching{status.StartedAt, listeners})
	}
	for _, listener := range listeners {
		switch address := listener.Address.Unmap(); {
		case address.IsLoopback():
			addresses = append(addresses, address.String())
		case address == netip.IPv4Unspecified():
			addresses = append(addresses, "127.0.0.1")
		case address.IsUnspecified():
			// Such a socket mostly takes IPv4 too, and loopback may have no IPv6.
			addresses = append(addresses, "::1", "127.0.0.1")
		}
	}
	return addresses, nil
}
