package unit

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// readSize is all that a FIFO holds at first.
	readSize = 64 << 10
	// A busy FIFO is read in larger pieces, each of which costs a wake-up of its writer and a write to the log.
	busyReadSize = 256 << 10
)

// Buffers are shared, so that a quiet unit holds none.
var buffers, busyBuffers = poolOf(readSize), poolOf(busyReadSize)

func poolOf(size int) *sync.Pool {
	return &sync.Pool{New: func() any { return new(make([]byte, size)) }}
}

// A pump moves one stream of output to its sink until the last writer is gone.
type pump struct {
	fd    int
	sink  Sink
	vital func() bool

	mu       sync.Mutex
	ended    bool
	enlarged bool
}

// startPump takes over fd, which must be non-blocking.
func startPump(fd int, sink Sink, vital func() bool) *pump {
	p := &pump{fd: fd, sink: sink, vital: vital}
	go whenReadable(fd, func() (ended bool) {
		for {
			if more, ended := p.move(); !more {
				return ended
			}
		}
	})
	return p
}

// move passes on one read.
func (p *pump) move() (more, ended bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return false, true
	}
	pool := buffers
	if p.enlarged {
		pool = busyBuffers
	}
	borrowed := pool.Get().(*[]byte)
	defer pool.Put(borrowed)
	buffer := *borrowed
	if p.vital != nil && p.vital() {
		if n := peek(p.fd, buffer); n > 0 {
			_, _ = p.sink.Write(buffer[:n])
			_, _ = unix.Read(p.fd, buffer[:n])
			return true, false
		} else if n < 0 {
			return false, false
		}
	}
	n, err := unix.Read(p.fd, buffer)
	switch {
	case n > 0:
		// The kernel caps a user's pipe memory, so only a busy FIFO gets more.
		if n == readSize && !p.enlarged {
			p.enlarged = true
			enlarge(p.fd)
		}
		_, _ = p.sink.Write(buffer[:n])
		return true, false
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
		return errors.Is(err, unix.EINTR), false
	default:
		p.ended = true
		p.sink.Close()
		return false, true
	}
}

func (p *pump) drain() {
	// Enough to empty the largest FIFO, and bounded in case a writer keeps on.
	for range 256 {
		if more, _ := p.move(); !more {
			break
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.sink.Flush()
	}
}

func (p *pump) abandon() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.ended = true
		p.sink.Close()
	}
}
