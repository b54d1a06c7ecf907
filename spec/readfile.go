package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// Limits on reading from a named pipe, which is how a secret manager serves an env file.
const (
	// writerTimeout is how long a program has to open the pipe for writing.
	writerTimeout = 2 * time.Second
	// readTimeout is how long it has to finish. It may first ask its user to approve.
	readTimeout = 30 * time.Second

	pollInterval = 10 * time.Millisecond
)

// readBounded reads a file within a time limit, and stops just past the size limit.
func readBounded(path string) ([]byte, error) { return readWithin(path, writerTimeout, readTimeout) }

func readWithin(path string, writerTimeout, readTimeout time.Duration) ([]byte, error) {
	// Without O_NONBLOCK, opening a pipe waits for a writer and cannot be interrupted.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	isPipe := info.Mode()&fs.ModeNamedPipe != 0

	start := time.Now()
	// A file that takes no deadline is a regular one, or a pipe on macOS, whose reads return EAGAIN.
	_ = file.SetReadDeadline(start.Add(readTimeout))
	limited := io.LimitReader(file, yamltree.MaxBytes+1)
	var data []byte
	for {
		more, err := io.ReadAll(limited)
		data = append(data, more...)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, syscall.EAGAIN):
			if time.Since(start) >= readTimeout {
				cause := fmt.Errorf("the program that writes to it did not finish within %s; see whether it is waiting for you", readTimeout)
				return nil, &fs.PathError{Op: "read", Path: path, Err: cause}
			}
		case err != nil, len(data) > 0, !isPipe:
			return data, err
		case time.Since(start) >= writerTimeout:
			// A pipe with no writer reads as empty, and a process must not start without its secrets.
			cause := fmt.Errorf("it is a named pipe, and nothing was written to it within %s; start or unlock the program that serves it", writerTimeout)
			return nil, &fs.PathError{Op: "read", Path: path, Err: cause}
		}
		time.Sleep(pollInterval)
	}
}
