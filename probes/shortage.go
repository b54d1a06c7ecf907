package probes

import (
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
)

// A shortage of descriptors is mostly over in a moment, once other looks have ended.
const shortagePatience = 500 * time.Millisecond

// failedLooks counts the reads that a shortage has defeated.
var failedLooks atomic.Uint64

var errShortage = errors.New("too many files are open, or memory is short; see `ulimit -n`")

func isShortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

// patiently repeats a read for as long as a shortage may be a passing one.
func patiently[T any](read func() (T, error)) (T, error) {
	value, err := read()
	if !isShortage(err) {
		return value, err
	}
	for began := time.Now(); time.Since(began) < shortagePatience; {
		time.Sleep(Pace(time.Since(began)))
		if value, err = read(); !isShortage(err) {
			return value, err
		}
	}
	failedLooks.Add(1)
	return value, err
}

// Reliably runs look, and returns an error if a shortage of descriptors may have
// hidden something from it. Functions such as Lookup and Variable return no error
// of their own, so call them through this before acting on an absence.
func Reliably(look func()) error {
	before := failedLooks.Load()
	look()
	if failedLooks.Load() != before {
		return fmt.Errorf("cannot look at processes: %w", errShortage)
	}
	return nil
}

// IsReserved reports whether a descriptor that was just opened is among the last
// that the process may have. Those are for looking and stopping, so do not keep it.
func IsReserved(fd int) bool {
	const reserve = 64
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && uint64(fd)+min(reserve, limit.Cur/4) >= limit.Cur
}
