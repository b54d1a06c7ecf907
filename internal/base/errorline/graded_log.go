package errorline

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// longestStack is how many lines back the error is looked for, when a read begins within its stack.
	longestStack = 5000
	// tailChunk is the most lines of a tail that one call of emit receives.
	tailChunk = 256
)

// A Graded is an entry of a log with its grade.
type Graded struct {
	Entry logs.Entry
	Grade Grade
}

// ReadGraded is store.Read for the lines of a level, each with its grade. The query's Tail counts only those lines.
func ReadGraded(ctx context.Context, store *logs.Store, query logs.Query, level Level, emit func([]Graded) error) error {
	r := &gradedReader{store: store, level: level, graders: map[string]*Grader{}}
	if level == AnyLevel {
		return r.read(ctx, query, emit)
	}
	// A line's grade depends on those above it, so the store can neither search nor count.
	if query.Match != "" {
		var err error
		if r.match, err = regexp.Compile(query.Match); err != nil {
			return fmt.Errorf("cannot read logs: %w", err)
		}
		query.Match = ""
	}
	if query.Tail <= 0 {
		return r.read(ctx, query, emit)
	}
	if !query.Follow {
		return r.readTail(ctx, query, emit)
	}
	stored, later := query, query
	stored.Follow, stored.BeforeSeq = false, store.NextSeq()
	later.Tail, later.FromSeq = -1, max(query.FromSeq, stored.BeforeSeq)
	if err := r.readTail(ctx, stored, emit); err != nil {
		return err
	}
	return r.read(ctx, later, emit)
}

// A gradedReader is one call of ReadGraded.
type gradedReader struct {
	store   *logs.Store
	level   Level
	match   *regexp.Regexp // nil matches every line
	graders map[string]*Grader
}

func (r *gradedReader) read(ctx context.Context, query logs.Query, emit func([]Graded) error) error {
	return r.store.Read(ctx, query, func(entries []logs.Entry) error {
		var lines []Graded
		for _, entry := range entries {
			if entry.Dropped {
				lines = append(lines, Graded{Entry: entry})
				continue
			}
			grade := r.grade(ctx, query, entry)
			if r.level.Takes(grade) && (r.match == nil || r.match.MatchString(entry.Message)) {
				lines = append(lines, Graded{entry, grade})
			}
		}
		if len(lines) == 0 {
			return nil
		}
		return emit(lines)
	})
}

// readTail emits any gaps, and then the last lines.
func (r *gradedReader) readTail(ctx context.Context, query logs.Query, emit func([]Graded) error) error {
	most := query.Tail
	query.Tail = -1
	var gaps, tail []Graded
	err := r.read(ctx, query, func(lines []Graded) error {
		for _, line := range lines {
			if line.Entry.Dropped {
				gaps = append(gaps, line)
				continue
			}
			// A message shares the memory of its whole batch.
			line.Entry.Message = strings.Clone(line.Entry.Message)
			tail = append(tail, line)
		}
		tail = tail[max(len(tail)-most, 0):]
		return nil
	})
	if err != nil {
		return err
	}
	for lines := range slices.Chunk(append(gaps, tail...), tailChunk) {
		if err := emit(lines); err != nil {
			return err
		}
	}
	return nil
}

func (r *gradedReader) grade(ctx context.Context, query logs.Query, entry logs.Entry) Grade {
	if query.Match != "" {
		// The lines between the store's matches are not seen, so each stands alone.
		return gradeOf(entry.Message)
	}
	if r.graders[entry.ID] == nil {
		r.graders[entry.ID] = r.graderBefore(ctx, query, entry)
	}
	return r.graders[entry.ID].Next(entry.Message)
}

// graderBefore returns a grader that has seen what the first line read of a resource may belong to.
func (r *gradedReader) graderBefore(ctx context.Context, query logs.Query, first logs.Entry) *Grader {
	grader := &Grader{}
	if !mayBeOfStack(first.Message) {
		return grader
	}
	above := logs.Query{Project: query.Project, IDs: []string{first.ID}, Stream: query.Stream, BeforeSeq: first.Seq, Tail: longestStack}
	// If they cannot be read, the line is graded by itself.
	_ = r.store.Read(ctx, above, func(entries []logs.Entry) error {
		for _, entry := range entries {
			grader.Next(entry.Message)
		}
		return nil
	})
	return grader
}
