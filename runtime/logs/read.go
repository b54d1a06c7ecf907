package logs

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The most that one call of emit receives, give or take a line.
const (
	emitEntries = 1024
	emitBytes   = 256 << 10
)

// followBytes bounds what a follower reads ahead of one resource, and emits at once. There may be many, and they stay.
const followBytes = 64 << 10

// Read passes the lines that q selects to emit, in sequence order and a few at
// a time, and stops at the first error from emit. Emit may keep the slice.
//
// With q.Follow, Read returns nil once ctx ends or the store closes, after
// emitting what was written until then. Without it, Read returns ctx's error
// if ctx ends first.
func (s *Store) Read(ctx context.Context, q Query, emit func([]Entry) error) error {
	r, err := s.newReader(q, emit)
	if err != nil {
		return fmt.Errorf("cannot read logs: %w", err)
	}
	if !q.Follow || s.readOnly {
		return r.readStored(ctx)
	}
	// Subscribing comes first, so no line falls between the two phases.
	f := s.subscribe(q.Project, r.query.IDs)
	defer s.unsubscribe(f)
	if err := r.readStored(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	return r.follow(ctx, f)
}

// A reader is one call of Read.
type reader struct {
	store  *Store
	query  Query
	match  *regexp.Regexp // nil matches every line
	needle *needle
	emit   func([]Entry) error

	readUntil    uint64
	inGap        map[string]bool // so that one gap is reported once
	entries      []Entry
	entriesBytes int
}

func (s *Store) newReader(q Query, emit func([]Entry) error) (*reader, error) {
	if err := checkProject(q.Project); err != nil {
		return nil, err
	}
	q.IDs = slices.Compact(slices.Sorted(slices.Values(q.IDs)))
	for _, id := range q.IDs {
		if err := (resource{q.Project, id}).check(); err != nil {
			return nil, err
		}
	}
	if q.Stream != "" && q.Stream != Stdout && q.Stream != Stderr {
		return nil, fmt.Errorf("%q is not a stream; use %s or %s", q.Stream, Stdout, Stderr)
	}
	r := &reader{store: s, query: q, emit: emit, inGap: map[string]bool{}}
	if q.Match == "" {
		return r, nil
	}
	var err error
	r.match, err = regexp.Compile(q.Match)
	r.needle = needleOf(q.Match)
	return r, err
}

func (r *reader) scan(ids []string, from, until uint64) scan {
	s := scan{store: r.store, project: r.query.Project, ids: ids, from: from, until: until, stream: r.query.Stream, styled: r.query.Styled}
	s.mostReadAhead = r.limit(totalReadAhead)
	if epoch := time.Unix(0, 0); r.query.Since.After(epoch) {
		s.since = int64(r.query.Since.Sub(epoch)) // saturates, unlike UnixNano
	}
	return s
}

// limit returns a number of bytes that the reader may hold, which is less for a follower.
func (r *reader) limit(usual int) int {
	if r.query.Follow {
		return followBytes
	}
	return usual
}

// readStored emits the lines that were there when it was called.
func (r *reader) readStored(ctx context.Context) error {
	ids, until, err := r.store.snapshot(r.query.Project, r.query.IDs)
	if err != nil {
		return err
	}
	r.readUntil = max(until, r.query.FromSeq)
	if r.query.Tail == 0 {
		return nil
	}
	if before := r.query.BeforeSeq; before != 0 {
		until = min(until, before)
	}
	s := r.scan(ids, r.query.FromSeq, until)
	s.resumes = r.query.FromSeq > 0
	if r.query.Tail > 0 && r.match != nil && !s.resumes {
		return r.sendLastMatches(ctx, s)
	} else if r.query.Tail > 0 {
		if s.from, err = r.tailStart(ctx, s); err != nil {
			return err
		}
	}
	return r.send(ctx, s)
}

// snapshot returns the ids to read, and a number below which all their lines are stored.
func (s *Store) snapshot(project string, ids []string) (_ []string, until uint64, err error) {
	s.mu.Lock()
	until = s.sequence.next
	if len(ids) == 0 {
		ids, err = s.backend.ids(project)
	}
	s.mu.Unlock()
	if err != nil {
		return nil, 0, fmt.Errorf("cannot list logs: %w", err)
	}
	if !s.readOnly {
		return ids, until, nil
	}
	for _, id := range ids {
		v, err := s.view(resource{project, id})
		if err != nil {
			return nil, 0, err
		}
		until = max(until, endSeq(v), firstSeq)
		v.close()
	}
	return ids, until, nil
}

// lines yields the matching lines of b that are numbered from or above.
func (r *reader) lines(b scanned, from uint64) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		firstMatch := 0
		if r.needle != nil {
			if firstMatch = r.needle.first(b.text); firstMatch < 0 {
				return
			}
		}
		// Paddock writes only valid text, but another program may have written to the file.
		text := strings.ToValidUTF8(string(b.text), string(utf8.RuneError))
		e := Entry{Seq: b.seq, Time: time.Unix(0, b.time), ID: b.id, Stream: b.stream(), Note: b.note}
		start := 0
		for line := range strings.Lines(text) {
			e.Message = strings.TrimSuffix(line, "\n")
			if r.query.BeforeSeq != 0 && e.Seq >= r.query.BeforeSeq {
				return
			}
			mayMatch := start+len(line) > firstMatch || len(text) != len(b.text)
			if e.Seq >= from && (r.match == nil || mayMatch && r.matches(e.Message)) {
				e.Styled = ""
				if colours := b.colours.within(start, start+len(e.Message)); len(colours) > 0 {
					e.Styled = string(colours.appendStyled(nil, e.Message))
				}
				if !yield(e) {
					return
				}
			}
			e.Seq++
			start += len(line)
		}
	}
}

func (r *reader) matches(message string) bool {
	if r.needle != nil {
		return r.needle.first([]byte(message)) >= 0
	}
	return r.match.MatchString(message)
}

func (r *reader) send(ctx context.Context, s scan) error {
	for b, err := range s.batches() {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = r.sendBatch(b, s.from)
		}
		if err != nil {
			return err
		}
	}
	return r.flush()
}

func (r *reader) sendBatch(b scanned, from uint64) error {
	if b.text == nil {
		if !r.inGap[b.id] {
			r.inGap[b.id] = true
			r.entries = append(r.entries, Entry{ID: b.id, Dropped: true})
		}
		return nil
	}
	before := len(r.entries)
	for e := range r.lines(b, from) {
		if len(r.entries) >= emitEntries {
			if err := r.flush(); err != nil {
				return err
			}
			before = 0
		}
		r.entries = append(r.entries, e)
	}
	if len(r.entries) == before {
		return nil
	}
	delete(r.inGap, b.id)
	// Messages share the memory of their whole batch.
	if r.entriesBytes += len(b.text); r.entriesBytes >= r.limit(emitBytes) {
		return r.flush()
	}
	return nil
}

func (r *reader) flush() error {
	if len(r.entries) == 0 {
		return nil
	}
	entries := r.entries
	r.entries, r.entriesBytes = make([]Entry, 0, len(entries)), 0
	return r.emit(entries)
}
