// Package client reaches the supervisor, starts one when a command needs it,
// and carries on with the next when it dies.
package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// errLost means that the supervisor went away before the call had ended.
var errLost = errors.New("lost the supervisor")

// A Client is one command's way to the service. It is safe to share.
type Client struct {
	settings settings.Settings
	// starts is false for a command that must start and write nothing.
	starts bool
	alone  bool
	warn   func(string)
	// program is paddock, for a client in another program.
	program string
	// lost, if set, is told of each call that a supervisor left unfinished.
	lost func()
	// warnedOfSuspension keeps calls that run side by side from each giving the warning.
	warnedOfSuspension atomic.Bool

	mu sync.Mutex
	// stay is held open, so that the supervisor does not leave between two calls.
	stay *connection
	// local answers when there is no supervisor and none may be started.
	local api.Handler
	look  Look
}

// A Look returns what answers from stored state and the machine, with no supervisor.
type Look func(settings.Settings) (api.Handler, error)

// Starting returns a client that starts a supervisor, or replaces an older one.
func Starting(config settings.Settings, warn func(string)) *Client {
	return &Client{settings: config, starts: true, warn: warn}
}

// Through returns a client for a program other than paddock. It starts a
// supervisor with the given one, replaces none, and calls lost when one goes away.
func Through(config settings.Settings, program string, lost func()) *Client {
	return &Client{settings: config, starts: true, program: program, lost: lost}
}

// Looking returns a client that asks a running supervisor, or else looks by itself.
func Looking(config settings.Settings, look Look) *Client {
	return &Client{settings: config, look: look}
}

// Running returns a client that asks a running supervisor, and fails if there is none.
func Running(config settings.Settings) *Client {
	return Looking(config, func(settings.Settings) (api.Handler, error) { return nil, errors.New("no supervisor is running") })
}

// Local returns a client that looks by itself, whether or not a supervisor runs.
func Local(config settings.Settings, look Look) *Client {
	return &Client{settings: config, look: look, alone: true}
}

// Within returns a client for code that runs inside the supervisor.
func Within(running api.Handler) *Client { return &Client{local: running} }

// Prepare starts a supervisor, if none runs, while the caller gets its first call ready. It
// does nothing before there is a data directory, so that a call that is never made leaves none.
func (c *Client) Prepare(ctx context.Context) {
	if _, err := os.Stat(c.settings.DataDir); err != nil {
		return
	}
	c.mu.Lock()
	// Any failure is met again by the first call, which reports it.
	var started <-chan error
	if _, err := os.Stat(api.SocketPath(c.settings.DataDir)); err != nil && c.settings.MakeDataDir() == nil {
		// Started from here, it gets the other core at once.
		started, _ = startSupervisor(c.settings, c.program)
	}
	go func() {
		defer c.mu.Unlock()
		// The call will need this, and it takes a shell to read.
		_ = unit.Inheritance()
		c.stay, _ = c.reach(ctx, started)
	}()
}

// Close ends the stay. If the supervisor leaves with it, it is gone when this returns.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stay == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if leaves, _ := ask(ctx, c.stay, api.Leave); leaves {
		_, _, _ = probes.AwaitExit(ctx, c.stay.hello.Supervisor)
	}
	c.stay = nil
}

// Call makes a call that has one reply. If the supervisor dies, the next is asked.
func Call[Request, Reply any](ctx context.Context, c *Client, method api.Method[Request, Reply], request Request) (reply Reply, err error) {
	err = Stream(ctx, c, method, &request, func(value Reply) error {
		reply = value
		return nil
	})
	return reply, err
}

// Stream makes a call that has many replies. If the supervisor dies, the
// request is sent to the next as it then stands, so receive may move it on.
func Stream[Request, Reply any](ctx context.Context, c *Client, method api.Method[Request, Reply], request *Request, receive func(Reply) error) error {
	// A request that kills each supervisor must not be sent for ever.
	const quickLosses = 10
	for losses := 1; ; losses++ {
		began := time.Now()
		// Encoded first, since the supervisor may still be starting.
		encoded, err := newCall(method, *request)
		if err != nil {
			return err
		}
		conn, local, err := c.connect(ctx)
		switch {
		case err != nil:
		case local != nil:
			err = callLocally(ctx, local, encoded, receive)
		default:
			call, done := c.watchForSuspension(ctx, conn.hello.Supervisor, *request)
			err = send(call, conn, encoded, receive)
			done()
		}
		if time.Since(began) > time.Second {
			losses = 0
		}
		if !errors.Is(err, errLost) {
			return err
		} else if losses >= quickLosses {
			return fmt.Errorf("the supervisor keeps going away; see %s", api.LogPath(c.settings.DataDir))
		} else if c.lost != nil {
			c.lost()
		}
	}
}

// connect returns a connection for one call, or else the local service.
func (c *Client) connect(ctx context.Context) (*connection, api.Handler, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.local != nil {
		return nil, c.local, nil
	}
	if c.alone {
		var err error
		c.local, err = c.look(c.settings)
		return nil, c.local, err
	}
	if !c.starts {
		conn, err := dial(ctx, c.settings.DataDir)
		if errors.Is(err, errLost) {
			c.local, err = c.look(c.settings)
		}
		return conn, c.local, err
	}
	if c.stay != nil {
		conn, err := dial(ctx, c.settings.DataDir)
		if err == nil && conn.hello.Supervisor == c.stay.hello.Supervisor {
			return conn, nil, nil
		} else if err == nil {
			conn.close()
		}
		c.stay.close()
	}
	var err error
	if c.stay, err = c.reach(ctx, nil); err != nil {
		return nil, nil, err
	}
	conn, err := dial(ctx, c.settings.DataDir)
	return conn, nil, err
}

// Attach joins a terminal: it sends keys until they end, and passes output on.
func (c *Client) Attach(ctx context.Context, selection api.Selection, keys <-chan api.Keystroke, receive func([]byte) error) error {
	// The terminal outlives a supervisor, so the next one is asked for it.
	for {
		answered := false
		err := c.attachOnce(ctx, selection, keys, func(output []byte) error {
			answered = true
			return receive(output)
		})
		if !errors.Is(err, errLost) {
			return err
		} else if !answered {
			return errors.New("the supervisor went away; run `paddock attach` again")
		}
	}
}

func (c *Client) attachOnce(ctx context.Context, selection api.Selection, keys <-chan api.Keystroke, receive func([]byte) error) error {
	conn, _, err := c.connect(ctx)
	if err != nil {
		return err
	}
	ctx, done := c.watchForSuspension(ctx, conn.hello.Supervisor, selection)
	defer done()
	ended := make(chan struct{})
	defer close(ended)
	forward := sync.OnceFunc(func() {
		go func() {
			for {
				select {
				case <-ended:
					return
				case key, open := <-keys:
					if !open || conn.encoder.Encode(key) != nil {
						return
					}
				}
			}
		}()
	})
	return exchange(ctx, conn, api.Attach, selection, func(output []byte) error {
		forward()
		return receive(output)
	})
}
