package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

// stepsPatience is well above the grace that a watchdog gives the steps of a killed release.
const stepsPatience = 20 * time.Second

// locks are the kernel's, so no kill can leave one behind.
type locks struct {
	release *os.File
	// steps is shared with the watchdog, and so outlasts a killed release until its steps are gone.
	steps *os.File
}

// take refuses while another release runs, and waits for the steps of one that was killed.
func (l *locks) take(ctx context.Context, dir string) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	l.release, err = tryLock(filepath.Join(dir, "release.lock"))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return api.Refusef("another release is running in this repository; wait for it to end")
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stepsPatience)
	defer cancel()
	for {
		l.steps, err = tryLock(filepath.Join(dir, "release-steps.lock"))
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return api.Refusef("a step of a release that was killed is still being stopped; try again once it has ended")
		}
	}
}

func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return file, nil
}

func (l *locks) drop() {
	if l.steps != nil {
		// Only the holder of the other lock opens it, so it is safe to remove.
		_ = os.Remove(l.steps.Name())
		_ = l.steps.Close()
	}
	if l.release != nil {
		_ = l.release.Close()
	}
	*l = locks{}
}
