//go:build unix

package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/spec"
)

func namedPipe(t *testing.T) string {
	path := filepath.Join(t.TempDir(), ".env")
	expect(t, syscall.Mkfifo(path, 0o600), nil)
	return path
}

func TestAnEnvFileCanBeAPipe(t *testing.T) {
	// The value is longer than a pipe's buffer, so it arrives in parts.
	path, long := namedPipe(t), strings.Repeat("x", 200_000)
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(path, []byte("A="+long+"\nB=2"), 0o600) }()
	expect(t, must(spec.ReadEnvFile(path, nil)), map[string]string{"A": long, "B": "2"})
	expect(t, <-written, nil)
}

func TestAPipeWhoseWriterWaitsForAReader(t *testing.T) {
	path := namedPipe(t)
	go func() {
		// This open fails until the pipe has a reader.
		for t.Context().Err() == nil {
			if pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				_, _ = pipe.WriteString("A=1")
				_ = pipe.Close()
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	expect(t, string(must(spec.ReadWithin(path, time.Minute, time.Minute))), "A=1")
}

func TestAPipeWithNoWriter(t *testing.T) {
	t.Parallel()
	path := namedPipe(t)
	_, err := spec.ReadEnvFile(path, nil)
	expectError(t, err, path+": it is a named pipe, and nothing was written to it within 2s")
}

func TestAPipeWhoseWriterNeverFinishes(t *testing.T) {
	path := namedPipe(t)
	pipe := must(os.OpenFile(path, os.O_RDWR, 0))
	defer func() { _ = pipe.Close() }()
	must(pipe.WriteString("A=half"))
	_, err := spec.ReadWithin(path, time.Millisecond, 50*time.Millisecond)
	expectError(t, err, "did not finish within 50ms")
}

func TestAnEnvFileThatIsADevice(t *testing.T) {
	expect(t, must(spec.ReadEnvFile(os.DevNull, nil)), map[string]string{})
	_, err := spec.ReadEnvFile("/dev/zero", nil)
	expectError(t, err, "larger than 4 MiB")
}
