package logs

import "errors"

// A view is the batches of one resource at one moment, oldest first.
type view interface {
	count() int
	// record and text report false for what is damaged.
	record(i int) (record, bool)
	text(i int, r record) ([]byte, bool)
	// colours is nil for a batch that has none, or has lost them.
	colours(i int, r record) colours
	// discardedEnd is the number after the last line that is no longer kept.
	discardedEnd() uint64
	// unindexed reports whether there is text that no record leads to.
	unindexed() bool
	close()
}

// endSeq returns the number after the last line in v.
func endSeq(v view) uint64 {
	for i := v.count() - 1; i >= 0; i-- {
		if r, ok := v.record(i); ok {
			return r.endSeq()
		}
	}
	return v.discardedEnd()
}

// A fileView joins the rotated files of a resource to its current ones.
type fileView struct{ rotated, current *segment }

// openAttempts bounds the race with a writer in another process.
const openAttempts = 100

func openFileView(root string, r resource) (fileView, error) {
	for range openAttempts {
		current, err := openSegment(r.current(root))
		if err != nil {
			return fileView{}, err
		}
		rotated, err := openRotated(root, r, current)
		if err != nil {
			current.close()
			return fileView{}, err
		}
		v := fileView{rotated, current}
		if v.settled() {
			return v, nil
		}
		v.close()
	}
	return fileView{}, errors.New("its files rotate faster than they can be opened; try again")
}

// openRotated also copes with a rotation that has moved the index and not yet the text.
func openRotated(root string, r resource, current *segment) (*segment, error) {
	rotated, err := openSegment(r.rotated(root))
	if err == nil && rotated.index != nil && rotated.text == nil && current.index == nil && current.text != nil {
		rotated.files.text, rotated.text, rotated.textInfo = current.files.text, current.text, current.textInfo
		current.text = nil
	}
	return rotated, err
}

// settled reports whether the four files belong together. An index is the
// first of a pair to move and the last to appear, so it vouches for the text.
func (v fileView) settled() bool {
	return v.current.stillInPlace() && v.rotated.stillInPlace()
}

func (v fileView) count() int { return v.rotated.records + v.current.records }

func (v fileView) locate(i int) (*segment, int) {
	if i < v.rotated.records {
		return v.rotated, i
	}
	return v.current, i - v.rotated.records
}

func (v fileView) record(i int) (record, bool) {
	s, i := v.locate(i)
	return s.record(i)
}

func (v fileView) text(i int, r record) ([]byte, bool) {
	s, _ := v.locate(i)
	return s.batchText(r)
}

func (v fileView) colours(i int, r record) colours {
	if !r.coloured {
		return nil
	}
	s, _ := v.locate(i)
	if found := s.colours.find(r); found != nil {
		return found
	}
	// A colour file is opened late, and may have been rotated since.
	return v.rotated.colours.find(r)
}

func (v fileView) discardedEnd() uint64 {
	if v.rotated.records > 0 {
		return v.rotated.precedingEnd
	}
	return v.current.precedingEnd
}

func (v fileView) unindexed() bool {
	return !v.current.validHeader && v.current.records == 0 && v.current.textSize() > 0
}

func (v fileView) close() {
	v.rotated.close()
	v.current.close()
}
