//go:build unix

package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// A Client is a command that stays attached to something which another program runs, as
// `docker run` does. Another kind has it run as a process, and so gets output that outlasts
// the supervisor, the exit code, a terminal, probes and restarts.
type Client struct{ launch launch }

// Clients runs them. Its definitions come from Client.Define.
type Clients interface {
	kind.Runner
	kind.Confirming
	kind.Attachable
	kind.SecretHolder
}

// OpenClients adopts the clients that are recorded in a folder. remove ends what one stands
// for, and returns nil only once it has seen that gone. When its ctx ends, so does the grace.
func OpenClients(host kind.Host, dir string, remove func(ctx context.Context, id string) error) (Clients, error) {
	r := &runner{host: host, dir: filepath.Join(dir, "units"), remove: remove}
	return r, r.adoptAll()
}

// NewClient takes from p only how it is probed and restarted, and whether it is a job or has a terminal.
func NewClient(scope *resolve.Scope, p *spec.Process, ports map[string]int) (Client, error) {
	d := &definer{scope: scope}
	l := launch{Client: true, Job: p.Once, TTY: p.TTY, Ports: ports, Policy: d.policy(p, ports[""])}
	l.Policy.SessionOnly, l.Policy.StopGrace, l.Masks = true, 5*time.Second, verbatim.ListOf(d.masks)
	return Client{l}, d.failed.Err()
}

// Define returns the definition with which to start or update it. A probe replaces the one it has.
func (c Client) Define(definition kind.Definition, command unit.Command, probeArgs, masks []string) kind.Definition {
	l := c.launch
	// Whatever the command starts, such as a resolver that serves every container, is not the unit's.
	l.Args = append([]string{"/usr/bin/env", unit.MarkerVariable + "=" + unit.NoUnit}, command.Args...)
	l.Repo, l.Dir, l.Env, l.Masks = command.Dir, command.Dir, verbatim.ListOf(command.Env), slices.Concat(l.Masks, verbatim.ListOf(masks))
	if len(probeArgs) > 0 {
		l.Policy.Probe = probe{Exec: probeArgs}
	}
	definition.Launch = l
	return definition
}

// Failed returns a definition whose start only leaves it crashed, until the next `up`.
func (c Client) Failed(definition kind.Definition, cause error) kind.Definition {
	l := c.launch
	l.failure = cause
	definition.Launch = l
	return definition
}

// awaitRemoval tries until the other program answers, so that its silence never passes for "gone".
func (in *instance) awaitRemoval(ctx context.Context) {
	for in.remove(ctx, in.id) != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// probeForwarded is a TCP probe through a forwarder, which accepts first and hangs up if nothing is behind it.
func probeForwarded(ctx context.Context, address string) error {
	const hangUpTime = 50 * time.Millisecond
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err == nil {
		defer conn.Close()
		_ = conn.SetReadDeadline(time.Now().Add(hangUpTime))
		_, err = conn.Read(make([]byte, 1))
	}
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("nothing answers behind %s; inside, it must listen on 0.0.0.0", address)
	}
	return nil
}
