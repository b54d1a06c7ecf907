package logs

import "iter"

// A batch is a record together with its lines. The text is never changed in place.
type batch struct {
	record
	text    []byte
	colours colours
}

// part returns the bytes [start, end) of b, under the same record.
func (b batch) part(start, end int) batch {
	return batch{b.record, b.text[start:end], b.colours.within(start, end)}
}

// pieces yields b as batches that are small enough to store. A gap before b is before the first alone.
func (b batch) pieces() iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for start := 0; start < len(b.text); b.afterGap = false {
			end := start + len(firstLines(b.text[start:], maxBatchBytes))
			if !yield(b.part(start, end)) {
				return
			}
			start = end
		}
	}
}
