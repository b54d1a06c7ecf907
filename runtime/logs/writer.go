package logs

import (
	"bytes"
	"slices"
	"sync"
	"time"
)

const (
	// idleFlush is how long a partial line, such as a prompt, waits for its end.
	idleFlush = time.Second
	// maxChunkBytes keeps memory flat however much one Write is given.
	maxChunkBytes = 256 << 10
)

// joinBuffers are shared, so that an idle writer holds only its partial line.
var joinBuffers = sync.Pool{New: func() any { return new([]byte) }}

// WriterOptions adjusts one Writer.
type WriterOptions struct {
	// Masks are replaced by "(secret)". One of several lines is masked line by line.
	Masks []string
	// OnLines is called with each batch of cleaned, newline-terminated lines,
	// unmasked, once it is stored or dropped. It must not keep or change text,
	// nor call the Writer.
	OnLines func(text []byte)
}

// A Writer turns one stream of raw output into stored lines. It is safe for concurrent use.
type Writer struct {
	store    *Store
	resource resource
	stream   Stream
	masks    masks
	onLines  func([]byte)

	mu      sync.Mutex
	partial []byte // output since the last newline that is not stored yet
	flushed []byte // the end of what was already stored of the present line
	idle    *time.Timer
	closed  bool
}

// Writer returns a writer for one stream of a resource. Both streams go to the same file.
func (s *Store) Writer(project, id string, stream Stream, o WriterOptions) *Writer {
	w := &Writer{store: s, resource: resource{project, id}, stream: stream, masks: newMasks(o.Masks), onLines: o.OnLines}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writers[w] = struct{}{}
	return w
}

// Write always takes all of p and never waits for a reader. Store.Err reports output that was dropped.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		w.consume(chunk)
	}
	switch {
	case len(w.partial) == 0:
	case w.closed:
		w.flush(w.partial, nil)
	case w.idle == nil:
		w.idle = time.AfterFunc(idleFlush, w.flushIdle)
	default:
		w.idle.Reset(idleFlush)
	}
	return len(p), nil
}

// Flush stores a partial line as a line.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(w.partial, nil)
}

// Close flushes and releases the writer. Closing twice is harmless.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(w.partial, nil)
	w.closed = true
	if w.idle != nil {
		w.idle.Stop()
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	delete(w.store.writers, w)
}

func (w *Writer) flushIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(cutUnfinished(w.partial))
}

func (w *Writer) consume(chunk []byte) {
	// The forward search is vectorised, which matters for a line with no end in sight.
	if bytes.IndexByte(chunk, '\n') >= 0 {
		end := bytes.LastIndexByte(chunk, '\n') + 1
		w.finishLines(chunk[:end])
		chunk = chunk[end:]
	}
	w.partial = append(w.partial, chunk...)
	if len(w.partial) > 2*(w.store.maxLineBytes+w.masks.longest()+maxEscapeBytes) {
		w.shortenPartial()
	}
}

func (w *Writer) finishLines(lines []byte) {
	if len(w.partial) > 0 {
		joined := joinBuffers.Get().(*[]byte)
		defer joinBuffers.Put(joined)
		*joined = append(append((*joined)[:0], w.partial...), lines...)
		lines, w.partial = *joined, w.partial[:0]
		if cap(w.partial) > maxEscapeBytes {
			w.partial = nil
		}
	}
	lines = cleanLines(lines)
	if len(w.flushed) > 0 && lines[0] == '\n' {
		// This newline ends a line that is already stored.
		lines, w.flushed = lines[1:], nil
	}
	w.emit(lines, false)
}

// shortenPartial stores the front of an overlong line. It keeps enough back
// to see a secret that straddles the next split.
func (w *Writer) shortenPartial() {
	finished, unfinished := cutUnfinished(w.partial)
	drawn := printable(finished)
	line := lastSegment(drawn)
	pieces := make([]byte, 0, len(line))
	for len(line) > w.store.maxLineBytes+w.masks.longest() {
		at := splitPoint(line, w.store.maxLineBytes, w.masks)
		pieces, line = append(append(pieces, line[:at]...), '\n'), line[at:]
	}
	w.emit(pieces, false)
	if bytes.HasSuffix(drawn, []byte{'\r'}) {
		line = append(line, '\r')
	}
	// Both parts may lie in w.partial, but each only moves towards its front.
	w.partial = append(append(w.partial[:0], line...), unfinished...)
}

// flush stores raw as a line, and keeps rest as the partial one.
func (w *Writer) flush(raw, rest []byte) {
	line := lastSegment(printable(raw))
	w.partial = bytes.Clone(rest)
	if len(line) == 0 {
		return
	}
	soFar := slices.Concat(w.flushed, line)
	w.emit(append(line, '\n'), true)
	w.flushed = bytes.Clone(soFar[max(len(soFar)-w.masks.longest()-1, 0):])
}

// emit splits, masks and stores cleaned lines.
func (w *Writer) emit(lines []byte, unfinished bool) {
	if len(lines) == 0 {
		return
	}
	lines = splitLines(lines, w.store.maxLineBytes, w.masks)
	masked, changed := w.masks.hide(w.flushed, lines, unfinished)
	if changed {
		masked = splitLines(masked, w.store.maxLineBytes, nil) // a mask can be longer than its secret
	}
	w.flushed = nil
	w.store.append(w.resource, w.stream, masked)
	if w.onLines != nil {
		w.onLines(lines)
	}
}
