package shells

import "bytes"

// A history holds the end of a stream: at least keep bytes, and at most twice as many.
// Offsets count from the stream's start.
type history struct {
	keep  int
	start int64
	data  []byte
}

func (h *history) end() int64 { return h.start + int64(len(h.data)) }

func (h *history) add(data []byte) {
	if len(h.data)+len(data) > 2*h.keep {
		dropped := max(0, len(h.data)-h.keep)
		h.data = h.data[:copy(h.data, h.data[dropped:])]
		h.start += int64(dropped)
	}
	h.data = append(h.data, data...)
}

func (h *history) read(from, to int64) []byte { return bytes.Clone(h.data[from-h.start : to-h.start]) }

// tail returns where the last size bytes begin. If it can, it moves on to the
// start of a line, so as not to land within a character or an escape sequence.
func (h *history) tail(size int) int64 {
	from := max(0, len(h.data)-size)
	if h.start > 0 || from > 0 {
		const reach = 4 << 10
		from += bytes.IndexByte(h.data[from:min(from+reach, len(h.data))], '\n') + 1
	}
	return h.start + int64(from)
}
