package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

const helloLimit = 10 * time.Second

// A connection has been greeted, and can carry one call.
type connection struct {
	conn    net.Conn
	encoder *json.Encoder
	decoder *json.Decoder
	hello   api.Hello
}

// dial returns errLost if no supervisor is there to answer.
func dial(ctx context.Context, dataDir string) (*connection, error) {
	socket := api.SocketPath(dataDir)
	if err := api.CheckPrivate(filepath.Dir(socket)); errors.Is(err, fs.ErrNotExist) {
		return nil, errLost
	} else if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, lostUnless(ctx)
	}
	c := &connection{conn: conn, encoder: json.NewEncoder(conn), decoder: json.NewDecoder(conn)}
	defer context.AfterFunc(ctx, c.close)()
	_ = conn.SetReadDeadline(time.Now().Add(helloLimit))
	if err := c.decoder.Decode(&c.hello); err != nil {
		c.close()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, fmt.Errorf("the supervisor at %s does not answer; it may be suspended, and killing it stops nothing that it runs", socket)
		}
		return nil, lostUnless(ctx)
	}
	_ = conn.SetReadDeadline(time.Time{})
	return c, nil
}

func lostUnless(ctx context.Context) error {
	if suspended, ok := errors.AsType[*api.Error](context.Cause(ctx)); ok {
		return suspended
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errLost
}

func (c *connection) close() { _ = c.conn.Close() }

func newCall[Request, Reply any](method api.Method[Request, Reply], request Request) (api.Call, error) {
	raw, err := json.Marshal(request)
	return api.Call{Method: string(method), Request: raw}, err
}

// exchange makes the connection's one call, and closes it.
func exchange[Request, Reply any](ctx context.Context, c *connection, method api.Method[Request, Reply], request Request, receive func(Reply) error) error {
	call, err := newCall(method, request)
	if err != nil {
		c.close()
		return err
	}
	return send(ctx, c, call, receive)
}

// send is exchange for a call that is encoded already.
func send[Reply any](ctx context.Context, c *connection, call api.Call, receive func(Reply) error) error {
	defer c.close()
	defer context.AfterFunc(ctx, c.close)()
	if c.encoder.Encode(call) != nil {
		return lostUnless(ctx)
	}
	for {
		var reply struct {
			api.Reply
			Value Reply `json:"value"`
		}
		err := c.decoder.Decode(&reply)
		if _, mismatched := errors.AsType[*json.UnmarshalTypeError](err); mismatched {
			return fmt.Errorf("cannot understand the supervisor, which is paddock %s: %w", c.hello.Build.Version, err)
		}
		switch {
		case err != nil:
			return lostUnless(ctx)
		case reply.Error != nil:
			return reply.Error
		case reply.End:
			return nil
		}
		if err := receive(reply.Value); err != nil {
			return err
		}
	}
}

// ask makes a call that asks the supervisor to do something, and is answered yes or no.
func ask(ctx context.Context, c *connection, method api.Method[struct{}, bool]) (yes bool, err error) {
	err = exchange(ctx, c, method, struct{}{}, func(answer bool) error {
		yes = answer
		return nil
	})
	return yes, err
}

func callLocally[Reply any](ctx context.Context, local api.Handler, call api.Call, receive func(Reply) error) error {
	return local.Handle(ctx, api.Exchange{Call: call, Send: func(reply any) error { return receive(reply.(Reply)) }})
}
