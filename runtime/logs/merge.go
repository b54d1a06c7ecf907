package logs

import (
	"container/heap"
	"fmt"
	"iter"
	"sort"
)

// Read-ahead starts small, for short tails, and doubles up to a share of the total.
const (
	firstReadAhead = 4 << 10
	totalReadAhead = 1 << 20
	batchOverhead  = 80
)

// A scan walks the batches of several resources in sequence order, or in reverse.
// It holds no file open between loads, so a stuck reader pins nothing.
type scan struct {
	store   *Store
	project string
	ids     []string
	// The scan yields the batches with lines in [from, until).
	from, until uint64
	backward    bool
	// resumes is set when the reader has seen all before from, and so should
	// hear of later lines that were discarded before it got here.
	resumes bool
	since   int64  // Unix nanoseconds
	stream  Stream // empty for both
	styled  bool   // whether to load colours
	// mostReadAhead bounds the bytes that are loaded of one resource.
	mostReadAhead int
}

func (s scan) wanted(r record) bool {
	return r.time >= s.since && (s.stream == "" || s.stream == r.stream())
}

// A cursor is the place of a scan in one resource.
type cursor struct {
	id          string
	from, until uint64  // what remains to be loaded
	loaded      []batch // one without text stands for a gap
	upcoming    uint64  // the first number of the next batch to load, or 0 if there is none
	readAhead   int
}

// scanned is a batch, or a gap, of one resource.
type scanned struct {
	id string
	batch
}

func (s scan) batches() iter.Seq2[scanned, error] {
	return func(yield func(scanned, error) bool) {
		queue, err := s.startCursors()
		for err == nil && queue.Len() > 0 {
			c := queue.cursors[0]
			if len(c.loaded) == 0 {
				c.readAhead = min(max(2*c.readAhead, firstReadAhead), totalReadAhead/queue.Len()+1, s.mostReadAhead)
				err = s.load(c, true)
			} else {
				next := scanned{c.id, c.loaded[0]}
				c.loaded[0], c.loaded = batch{}, c.loaded[1:]
				if !yield(next, nil) {
					return
				}
			}
			if c.finished() {
				heap.Pop(queue)
			} else {
				heap.Fix(queue, 0)
			}
		}
		if err != nil {
			yield(scanned{}, err)
		}
	}
}

func (s scan) startCursors() (*cursorQueue, error) {
	queue := &cursorQueue{backward: s.backward}
	for _, id := range s.ids {
		c := &cursor{id: id, from: s.from, until: s.until}
		if len(s.ids) == 1 {
			c.readAhead = firstReadAhead // there is nothing to merge with
		}
		if err := s.load(c, s.resumes); err != nil {
			return nil, err
		}
		if !c.finished() {
			heap.Push(queue, c)
		}
	}
	return queue, nil
}

// load reads as many batches as the cursor's read-ahead allows: at least one, unless that is zero.
func (s scan) load(c *cursor, reportDiscarded bool) error {
	v, err := s.store.view(resource{s.project, c.id})
	if err != nil {
		return err
	}
	defer v.close()
	if !s.backward && (reportDiscarded && v.discardedEnd() > c.from || v.unindexed()) {
		c.addGap(c.from)
	}
	i, step := firstEndingAfter(v, c.from), 1
	if s.backward {
		i, step = min(firstEndingAfter(v, c.until-1), v.count()-1), -1
	}
	c.upcoming = 0
	for spent := 0; i >= 0 && i < v.count(); i += step {
		r, ok := v.record(i)
		if !ok {
			if !s.backward {
				c.addGap(c.from)
			}
			continue
		}
		early, late := r.endSeq() <= c.from, r.seq >= c.until
		if s.backward && early || !s.backward && late {
			break
		}
		if early || late {
			continue
		}
		if s.wanted(r) {
			spent += int(r.size) + batchOverhead
			if c.readAhead == 0 || spent > c.readAhead && len(c.loaded) > 0 {
				c.upcoming = r.seq
				c.skipTo(r, s.backward)
				break
			}
		}
		s.take(c, v, i, r)
	}
	return nil
}

// take adds the batch of r to the cursor if it is wanted, and any gap that it reveals.
func (s scan) take(c *cursor, v view, i int, r record) {
	if r.afterGap && r.seq >= s.from && r.time >= s.since {
		c.addGap(r.seq)
	}
	if !s.wanted(r) {
		return
	}
	text, ok := v.text(i, r)
	if !ok {
		c.addGap(r.seq)
		return
	}
	loaded := batch{record: r, text: text}
	if s.styled {
		loaded.colours = v.colours(i, r)
	}
	c.loaded = append(c.loaded, loaded)
}

// firstEndingAfter returns the position of the first batch with a line numbered seq or more.
func firstEndingAfter(v view, seq uint64) int {
	return sort.Search(v.count(), func(i int) bool {
		// A damaged record sorts with the next sound one.
		for ; i < v.count(); i++ {
			if r, ok := v.record(i); ok {
				return r.endSeq() > seq
			}
		}
		return true
	})
}

func (s *Store) view(r resource) (view, error) {
	// The lock keeps a rotation from coming between the opening of two files.
	s.mu.Lock()
	defer s.mu.Unlock()
	v, err := s.backend.view(r)
	if err != nil {
		return nil, fmt.Errorf("cannot read the log of %q: %w", r.id, err)
	}
	return v, nil
}

// skipTo narrows the cursor so that its next load starts with r.
func (c *cursor) skipTo(r record, backward bool) {
	if backward {
		c.until = min(c.until, r.endSeq())
	} else {
		c.from = max(c.from, r.seq)
	}
}

func (c *cursor) addGap(seq uint64) {
	if n := len(c.loaded); n == 0 || c.loaded[n-1].text != nil {
		c.loaded = append(c.loaded, batch{record: record{seq: seq}})
	}
}

func (c *cursor) finished() bool { return len(c.loaded) == 0 && c.upcoming == 0 }

func (c *cursor) position() uint64 {
	if len(c.loaded) > 0 {
		return c.loaded[0].seq
	}
	return c.upcoming
}

// cursorQueue is a heap with the cursor whose turn it is on top.
type cursorQueue struct {
	cursors  []*cursor
	backward bool
}

func (q *cursorQueue) Len() int      { return len(q.cursors) }
func (q *cursorQueue) Swap(i, j int) { q.cursors[i], q.cursors[j] = q.cursors[j], q.cursors[i] }
func (q *cursorQueue) Push(c any)    { q.cursors = append(q.cursors, c.(*cursor)) }

func (q *cursorQueue) Less(i, j int) bool {
	if q.backward {
		i, j = j, i
	}
	return q.cursors[i].position() < q.cursors[j].position()
}

func (q *cursorQueue) Pop() any {
	last := q.cursors[len(q.cursors)-1]
	q.cursors = q.cursors[:len(q.cursors)-1]
	return last
}
