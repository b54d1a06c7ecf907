package console

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// WhileRead calls follow, and ends it without an error once out is a pipe that nobody reads.
// A write would find that out too, but a quiet process gives nothing to write.
func WhileRead(ctx context.Context, out *os.File, follow func(context.Context) error) error {
	if info, err := out.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return follow(ctx)
	}
	// The exit code must not depend on whether a write or the poll notices first.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	read, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if awaitNoReader(out) {
			cancel(syscall.EPIPE)
		}
	}()
	if err := follow(read); !errors.Is(err, syscall.EPIPE) && !errors.Is(context.Cause(read), syscall.EPIPE) {
		return err
	}
	return nil
}

// awaitNoReader returns false if it cannot tell.
func awaitNoReader(pipe *os.File) bool {
	// Errors are reported unasked, but macOS watches a descriptor only for some event. This one never comes.
	watched := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLPRI}}
	for {
		if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
			return err == nil && watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
}
