package pipeline

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

// recordedBytes is how much of a step's output its result keeps.
const recordedBytes = 32 << 10

// A recorder masks secrets in output, passes it on, and keeps its end.
type recorder struct {
	to    io.Writer
	masks [][]byte
	// starts is true for the first byte of each mask.
	starts [256]bool

	mu sync.Mutex
	// held may be the start of a secret.
	held, tail []byte
}

func newRecorder(to io.Writer, masks []string) *recorder {
	r := &recorder{to: to}
	// The longest first, in case one holds another.
	for _, mask := range slices.SortedFunc(slices.Values(masks), func(a, b string) int { return len(b) - len(a) }) {
		if mask != "" {
			r.masks, r.starts[mask[0]] = append(r.masks, []byte(mask)), true
		}
	}
	return r
}

func (r *recorder) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, data...)
	r.pass(true)
	return len(data), nil
}

// pass emits what is held. While more may come, it stops at what could be the start of
// a secret, even if that is a whole shorter one.
func (r *recorder) pass(more bool) {
	var masked []byte
	rest := r.held
	for len(rest) > 0 {
		found := r.sightAny(rest, more)
		if found.unfinished {
			break
		} else if found.length > 0 {
			// Its sequences are kept, since they also colour what follows.
			masked, rest = append(append(masked, "(secret)"...), found.sequences...), rest[found.length:]
			continue
		}
		plain := 1
		for plain < len(rest) && !r.starts[rest[plain]] {
			plain++
		}
		masked, rest = append(masked, rest[:plain]...), rest[plain:]
	}
	r.held = append(r.held[:0], rest...)
	r.emit(masked)
}

// sightAny returns the longest secret that output begins with or, while more may come, could begin with.
func (r *recorder) sightAny(output []byte, more bool) sighting {
	for _, mask := range r.masks {
		if found := sight(output, mask); found.length > 0 || found.unfinished && more {
			return found
		}
	}
	return sighting{}
}

func (r *recorder) emit(text []byte) {
	_, _ = r.to.Write(text)
	r.tail = append(r.tail, text...)
	r.tail = r.tail[max(0, len(r.tail)-recordedBytes):]
}

func (r *recorder) finish() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pass(false); len(r.tail) > 0 && r.tail[len(r.tail)-1] != '\n' {
		r.emit([]byte("\n"))
	}
	return strings.ToValidUTF8(string(r.tail), "\uFFFD")
}

// A spool holds the output of a step in a parallel group until that step has ended.
type spool struct {
	file *os.File
}

func (s *spool) Write(data []byte) (int, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "paddock-step-")
		if err != nil {
			return 0, err
		}
		// With no name, it is gone however paddock ends.
		_ = os.Remove(file.Name())
		s.file = file
	}
	return s.file.Write(data)
}

func (s *spool) moveTo(to io.Writer) {
	if s.file != nil {
		_, _ = s.file.Seek(0, io.SeekStart)
		_, _ = io.Copy(to, s.file)
		_ = s.file.Close()
	}
}
