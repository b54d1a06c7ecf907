package unit

import (
	"io"
	"os"
	"strconv"
	"time"
)

// Only a process that was left running keeps a pipe open this long after its command.
const pipePatience = 250 * time.Millisecond

// A Pipe carries a command's output, and has a name by which to tell who still holds it.
type Pipe struct {
	// Writer is the end to give the command.
	Writer *os.File
	// Name is for probes.Table.Writing. It is empty where the OS names no pipes.
	Name string

	reader *os.File
	copied chan struct{}
}

// OpenPipe returns a pipe that is copied to output until it is closed.
func OpenPipe(output io.Writer) (*Pipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &Pipe{Writer: writer, reader: reader, copied: make(chan struct{})}
	p.Name, _ = os.Readlink("/proc/self/fd/" + strconv.Itoa(int(writer.Fd())))
	go func() {
		defer close(p.copied)
		_, _ = io.Copy(output, reader)
	}()
	return p, nil
}

// Close returns once what was written has been copied. It does not wait long for a writer that is left.
func (p *Pipe) Close() {
	_ = p.Writer.Close()
	select {
	case <-p.copied:
	case <-time.After(pipePatience):
	}
	_ = p.reader.Close()
	<-p.copied
}
