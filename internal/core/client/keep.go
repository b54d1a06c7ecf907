package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// Keep stays attached, so that the supervisor does not leave, and starts the next when
// it dies. It returns when ctx ends or the data directory is deleted.
func (c *Client) Keep(ctx context.Context) error {
	// The pause keeps a supervisor that dies at once from being started in a tight loop.
	const pause = time.Second
	for {
		conn, _, err := c.connect(ctx)
		if err == nil {
			release := context.AfterFunc(ctx, conn.close)
			_, _ = io.Copy(io.Discard, conn.conn)
			release()
			conn.close()
		} else if !errors.Is(err, errLost) {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if _, err := os.Stat(c.settings.DataDir); err != nil {
			return fmt.Errorf("the data directory is gone: %w", err)
		}
	}
}
