package unit

import "bytes"

// A Scrollback holds the end of a terminal's output. Offsets count from the
// start of that output. It has no lock of its own.
type Scrollback struct {
	// Keep is how many bytes it holds at least. It drops older ones at twice as many.
	Keep int

	start int64
	data  []byte
}

// Start returns the offset of the oldest byte that is held.
func (s *Scrollback) Start() int64 { return s.start }

// End returns the offset that the next byte will have.
func (s *Scrollback) End() int64 { return s.start + int64(len(s.data)) }

// Add appends output.
func (s *Scrollback) Add(data []byte) {
	if len(s.data)+len(data) > 2*s.Keep {
		dropped := max(0, len(s.data)-s.Keep)
		s.data = s.data[:copy(s.data, s.data[dropped:])]
		s.start += int64(dropped)
	}
	s.data = append(s.data, data...)
}

// Read returns a copy of the bytes between two offsets, which lie from Start to End.
func (s *Scrollback) Read(from, to int64) []byte {
	return bytes.Clone(s.data[from-s.start : to-s.start])
}

// Tail returns where the last size bytes begin. If it can, it moves on to the
// start of a line, so as not to land within a character or an escape sequence.
func (s *Scrollback) Tail(size int) int64 {
	from := max(0, len(s.data)-size)
	if s.start > 0 || from > 0 {
		const reach = 4 << 10
		from += bytes.IndexByte(s.data[from:min(from+reach, len(s.data))], '\n') + 1
	}
	return s.start + int64(from)
}
