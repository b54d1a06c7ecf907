package logs

import (
	"bytes"
	"maps"
	"slices"
)

// memory is the backend that keeps the last lines of each resource and no files.
type memory struct {
	maxLines int
	sequence *sequence
	logs     map[resource]*recentLines
}

func newMemory(maxLines int, seq *sequence) *memory {
	return &memory{maxLines: maxLines, sequence: seq, logs: map[resource]*recentLines{}}
}

func (m *memory) append(r resource, lines batch) (int, error) {
	log := m.logs[r]
	if log == nil {
		if err := r.check(); err != nil {
			return 0, err
		}
		log = &recentLines{}
		m.logs[r] = log
	}
	for next := range lines.pieces() {
		next.record = next.describing(next.text, 0)
		next.seq = m.sequence.take(next.lines)
		log.batches = append(log.batches, batch{next.record, bytes.Clone(next.text), slices.Clone(next.colours)})
		log.lines += int(next.lines)
	}
	log.trimTo(m.maxLines)
	return len(lines.text), nil
}

func (m *memory) view(r resource) (view, error) {
	var snapshot recentLines
	if log := m.logs[r]; log != nil {
		snapshot = *log
		snapshot.batches = slices.Clone(log.batches)
	}
	return &snapshot, nil
}

func (m *memory) ids(project string) ([]string, error) {
	var ids []string
	for r := range m.logs {
		if r.project == project {
			ids = append(ids, r.id)
		}
	}
	return ids, nil
}

func (m *memory) release(project string) {
	maps.DeleteFunc(m.logs, func(r resource, _ *recentLines) bool { return r.project == project })
}

// close keeps the lines for the last pass of each follower.
func (*memory) close() {}

// recentLines is the log of one resource. A copy serves as a view.
type recentLines struct {
	batches   []batch
	lines     int
	discarded uint64
}

func (l *recentLines) trimTo(maxLines int) {
	for l.lines > maxLines {
		oldest := &l.batches[0]
		excess := min(l.lines-maxLines, int(oldest.lines))
		l.lines -= excess
		l.discarded = oldest.seq + uint64(excess)
		if excess == int(oldest.lines) {
			*oldest = batch{}
			l.batches = l.batches[1:]
			continue
		}
		start := 0
		for range excess {
			start += bytes.IndexByte(oldest.text[start:], '\n') + 1
		}
		*oldest = oldest.part(start, len(oldest.text))
		oldest.seq, oldest.lines, oldest.size = l.discarded, oldest.lines-uint32(excess), uint32(len(oldest.text))
	}
}

func (l *recentLines) count() int                          { return len(l.batches) }
func (l *recentLines) record(i int) (record, bool)         { return l.batches[i].record, true }
func (l *recentLines) text(i int, _ record) ([]byte, bool) { return l.batches[i].text, true }
func (l *recentLines) colours(i int, _ record) colours     { return l.batches[i].colours }
func (l *recentLines) discardedEnd() uint64                { return l.discarded }
func (*recentLines) unindexed() bool                       { return false }
func (*recentLines) close()                                {}
