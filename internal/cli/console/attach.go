package console

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/paddock-run/paddock/internal/core/api"
)

// detachKey is Ctrl-], as in telnet.
const detachKey = 0x1d

// Attach joins the terminal of a process until it ends or Ctrl-] is pressed.
func (c *Console) Attach(ctx context.Context, selection api.Selection) error {
	ctx, detach := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
	defer detach()
	keys := make(chan api.Keystroke, 1)
	stdin := int(os.Stdin.Fd())
	var before *term.State
	joined := false
	err := c.Client.Attach(ctx, selection, keys, func(output []byte) error {
		if !joined {
			joined = true
			fmt.Fprintf(os.Stderr, "Attached to %s; Ctrl-] leaves it running.\n", selection.Names[0])
			// Input that is not a terminal has no mode to set.
			before, _ = term.MakeRaw(stdin)
			go forwardSize(stdin, keys)
			go forwardKeys(keys, detach)
		}
		_, err := os.Stdout.Write(output)
		return err
	})
	if before != nil {
		_ = term.Restore(stdin, before)
	}
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "\nDetached.")
		return nil
	case err == nil:
		fmt.Fprintln(os.Stderr, "\nThe terminal has closed.")
	}
	return err
}

func forwardKeys(keys chan<- api.Keystroke, detach func()) {
	for {
		buffer := make([]byte, 4096)
		n, err := os.Stdin.Read(buffer)
		typed, _, leaving := bytes.Cut(buffer[:n], []byte{detachKey})
		keys <- api.Keystroke{Keys: typed}
		if leaving {
			detach()
		}
		if leaving || err != nil {
			return
		}
	}
}

func forwardSize(terminal int, keys chan<- api.Keystroke) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	for {
		if columns, rows, err := term.GetSize(terminal); err == nil {
			keys <- api.Keystroke{Rows: rows, Columns: columns}
		}
		<-resized
	}
}
