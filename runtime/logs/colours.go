package logs

import "sort"

// A run is a stretch of text that one pen wrote.
type run struct {
	span
	pen pen
}

// colours says how some plain text looked. Its runs are in order, and none is empty or overlaps another.
// Keeping them beside the text lets masking and searching work on the text alone.
type colours []run

// within returns the colours of the bytes [start, end), counted from start.
func (c colours) within(start, end int) colours {
	if len(c) == 0 || start == 0 && c[len(c)-1].end <= end {
		return c
	}
	var part colours
	for _, r := range c[sort.Search(len(c), func(i int) bool { return c[i].end > start }):] {
		if r.start >= end || start == end {
			break
		}
		part = append(part, run{span{max(r.start, start) - start, min(r.end, end) - start}, r.pen})
	}
	return part
}

// An edit put size bytes in place of a span of text.
type edit struct {
	span
	size int
}

// after returns the colours of the text once edits, which are in order, are made.
// A replacement takes the colour of the first byte that it replaces.
func (c colours) after(edits []edit) colours {
	if len(edits) == 0 {
		return c
	}
	growth := 0
	move := func(at int) int {
		for len(edits) > 0 && edits[0].end <= at {
			growth += edits[0].size - (edits[0].end - edits[0].start)
			edits = edits[1:]
		}
		if len(edits) > 0 && edits[0].start < at {
			return edits[0].start + growth + edits[0].size
		}
		return at + growth
	}
	var moved colours
	for _, r := range c {
		if start, end := move(r.start), move(r.end); start < end {
			moved = append(moved, run{span{start, end}, r.pen})
		}
	}
	return moved
}

// appendStyled appends text with its colours as escape sequences, and leaves the pen plain.
func (c colours) appendStyled(b []byte, text string) []byte {
	copied := 0
	for _, r := range c {
		b = r.pen.appendSGR(append(b, text[copied:r.start]...))
		b = append(append(b, text[r.start:r.end]...), sgrReset...)
		copied = r.end
	}
	return append(b, text[copied:]...)
}
