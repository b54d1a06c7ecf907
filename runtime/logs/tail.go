package logs

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// walkTail passes the lines of the tail to visit, newest first, and reports whether there were as many as the query allows.
func (r *reader) walkTail(ctx context.Context, s scan, visit func(Entry)) (isFull bool, _ error) {
	s.backward = true
	missing := r.query.Tail
	var lines []Entry
	for b, err := range s.batches() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		lines = slices.AppendSeq(lines[:0], r.lines(b, s.from))
		for _, e := range slices.Backward(lines) {
			visit(e)
			missing--
			if missing == 0 {
				return true, nil
			}
		}
	}
	return false, nil
}

// tailStart returns the number from which to read the tail.
func (r *reader) tailStart(ctx context.Context, s scan) (uint64, error) {
	s.styled = false
	var oldest uint64
	isFull, err := r.walkTail(ctx, s, func(e Entry) { oldest = e.Seq })
	if !isFull {
		return s.from, err
	}
	return oldest, nil
}

// sendLastMatches keeps what it finds on its way back, since matches may lie far apart and a second walk costs as much.
func (r *reader) sendLastMatches(ctx context.Context, s scan) error {
	var found []Entry
	_, err := r.walkTail(ctx, s, func(e Entry) {
		e.Message = strings.Clone(e.Message)
		found = append(found, e)
	})
	if err != nil {
		return err
	}
	slices.Reverse(found)
	for entries := range slices.Chunk(found, emitEntries) {
		if err := r.emit(entries); err != nil {
			return err
		}
	}
	return nil
}
