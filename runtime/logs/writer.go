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
	// redrawPace is how often the state of a line that keeps being redrawn is stored.
	redrawPace = time.Second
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
	frame   []byte // the state of the present line that was last stored, if it is being redrawn
	idle    *time.Timer
	redraw  *time.Timer // set while the partial line may be a progress bar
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
	w.stopRedrawTimer()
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
	if !w.storeFrame() {
		w.flush(cutUnfinished(w.partial))
	}
}

func (w *Writer) flushRedrawn() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopRedrawTimer()
	w.storeFrame()
}

func (w *Writer) stopRedrawTimer() {
	if w.redraw != nil {
		w.redraw.Stop()
		w.redraw = nil
	}
}

// storeFrame reports whether the partial line has been redrawn, and if so stores its state.
// The line stays partial, since the next frame may replace only its end.
func (w *Writer) storeFrame() bool {
	finished, unfinished := cutUnfinished(w.partial)
	line := draw(finished)
	if !line.redrawn {
		return false
	}
	w.partial = append(line.replay(0), unfinished...)
	if len(bytes.TrimSpace(line.text)) > 0 && !bytes.Equal(line.text, w.frame) {
		flushed := w.flushed
		w.emit(append(line.text, '\n'), line.colours, true)
		w.flushed, w.frame = flushed, line.text
	}
	return true
}

func (w *Writer) consume(chunk []byte) {
	// The forward search is vectorised, which matters for a line with no end in sight.
	if bytes.IndexByte(chunk, '\n') >= 0 {
		end := bytes.LastIndexByte(chunk, '\n') + 1
		w.finishLines(chunk[:end])
		chunk = chunk[end:]
	}
	w.partial = append(w.partial, chunk...)
	if w.redraw == nil && len(chunk) > 0 && mayRedraw(chunk) {
		w.redraw = time.AfterFunc(redrawPace, w.flushRedrawn)
	}
	if len(w.partial) > w.longestPartial() {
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
	w.stopRedrawTimer()
	var colours colours
	if !isPlain(lines) {
		drawn := draw(lines)
		lines, colours = drawn.text, drawn.colours
	}
	if len(w.flushed) > 0 || len(w.frame) > 0 {
		if first, rest, _ := bytes.Cut(lines, []byte{'\n'}); len(first) == 0 || bytes.Equal(first, w.frame) {
			// This newline ends a line that is already stored.
			lines, colours, w.flushed = rest, colours.within(len(first)+1, len(lines)), nil
		}
	}
	w.frame = nil
	w.emit(lines, colours, false)
}

// shortenPartial stores the front of an overlong line. It keeps enough back
// to see a secret that straddles the next split.
func (w *Writer) shortenPartial() {
	finished, unfinished := cutUnfinished(w.partial)
	line := draw(finished)
	stored := 0
	for len(line.text)-stored > w.store.maxLineBytes+w.masks.longest() {
		end := stored + splitPoint(line.text[stored:], w.store.maxLineBytes, w.masks)
		w.emit(append(line.text[stored:end:end], '\n'), line.colours.within(stored, end), false)
		stored = end
	}
	rest := line.replay(stored)
	if len(rest) > w.longestPartial()*3/4 {
		// Its colours alone fill the room, and it would be drawn again at every write.
		line.colours = nil
		rest = line.replay(stored)
	}
	w.partial = append(rest, unfinished...)
}

func (w *Writer) longestPartial() int {
	return 2 * (w.store.maxLineBytes + w.masks.longest() + maxEscapeBytes)
}

// flush stores raw as a line, and keeps rest as the partial one.
func (w *Writer) flush(raw, rest []byte) {
	line, frame := draw(raw), w.frame
	w.partial = bytes.Clone(rest)
	if len(line.text) == 0 {
		return
	}
	soFar := slices.Concat(w.flushed, line.text)
	if !bytes.Equal(line.text, frame) {
		w.emit(append(line.text, '\n'), line.colours, true)
	}
	w.flushed, w.frame = bytes.Clone(soFar[max(len(soFar)-w.masks.longest()-1, 0):]), nil
}

// emit splits, masks and stores cleaned lines.
func (w *Writer) emit(lines []byte, colours colours, unfinished bool) {
	if len(lines) == 0 {
		return
	}
	lines, splits := splitLines(lines, w.store.maxLineBytes, w.masks)
	masked, hidden := w.masks.hide(w.flushed, lines, unfinished)
	colours = colours.after(splits).after(hidden)
	if len(hidden) > 0 {
		masked, splits = splitLines(masked, w.store.maxLineBytes, nil) // a mask can be longer than its secret
		colours = colours.after(splits)
	}
	w.flushed = nil
	w.store.append(w.resource, batch{record{stderr: w.stream == Stderr}, masked, colours})
	if w.onLines != nil {
		w.onLines(lines)
	}
}
