// Package logs keeps the output of resources: a plain text file for each, and
// beside it a small index that gives every line a sequence number, a time and
// a stream. Readers work from the files, so none can hold up a writer.
package logs

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	defaultFileBytes   = 5 << 20
	defaultLineBytes   = 64 << 10
	defaultMemoryLines = 2000
	// maxBatchBytes bounds what a reader must load to get at one line. It has
	// room for a full pipe and the partial line before it.
	maxBatchBytes = 68 << 10
)

var errReadOnly = errors.New("the log store is not open for writing")

// Options sets the limits of a Store. A limit of zero or less takes its default.
type Options struct {
	// MaxFileBytes is the size at which a file rotates. The default is 5 MiB.
	MaxFileBytes int64
	// MemoryLines is how many lines of each resource are kept without Persist. The default is 2000.
	MemoryLines int
	// Persist keeps output in files rather than in memory.
	Persist bool

	// maxLineBytes lets a test split lines sooner than at 64 KiB.
	maxLineBytes int
}

// A backend holds the lines of every resource. The store's lock guards it.
type backend interface {
	// append stores the first of some lines, at least one, under the next
	// sequence numbers, and returns how many bytes those are.
	append(r resource, lines batch) (stored int, err error)
	view(r resource) (view, error)
	ids(project string) ([]string, error)
	// release gives up whatever is held for a project, short of its files.
	release(project string)
	close()
}

// A Store holds the logs of all projects. It is safe for concurrent use.
type Store struct {
	root         string
	maxLineBytes int
	readOnly     bool

	// mu is held from numbering a batch until it is stored, so a reader that
	// sees a number can also see every line before it.
	mu        sync.Mutex
	backend   backend
	sequence  *sequence
	writers   map[*Writer]struct{}
	followers map[*follower]struct{}
	lostLines map[resource]bool
	failure   error
	closed    chan struct{}
}

// Open opens the store at root for writing, and repairs what a crash left
// there. The caller ensures that only one process does so at a time.
func Open(root string, o Options) (*Store, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("cannot open the logs: %w", err)
	}
	seq, err := loadSequence(root)
	if err != nil {
		return nil, fmt.Errorf("cannot open the logs: %w", err)
	}
	s := newStore(root, seq)
	s.maxLineBytes = max(positiveOr(o.maxLineBytes, defaultLineBytes), len(maskText))
	files := newDisk(root, positiveOr(o.MaxFileBytes, defaultFileBytes), seq, &s.mu)
	// Damaged logs are no reason to keep processes from running.
	s.failure = files.repairAll()
	s.backend = files
	if !o.Persist {
		s.backend = newMemory(positiveOr(o.MemoryLines, defaultMemoryLines), seq)
	}
	return s, nil
}

// OpenReadOnly opens the store at root for Read, whether or not another
// process is writing to it. It creates and changes nothing, and cannot follow.
func OpenReadOnly(root string) *Store {
	s := newStore(root, &sequence{})
	s.readOnly = true
	s.backend = newDisk(root, 0, s.sequence, &s.mu)
	close(s.closed)
	return s
}

func newStore(root string, seq *sequence) *Store {
	return &Store{
		root:         root,
		maxLineBytes: defaultLineBytes,
		sequence:     seq,
		writers:      map[*Writer]struct{}{},
		followers:    map[*follower]struct{}{},
		lostLines:    map[resource]bool{},
		closed:       make(chan struct{}),
	}
}

func positiveOr[N int | int64](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}

// Close flushes partial lines and ends every follower. Later output is dropped.
func (s *Store) Close() error {
	s.mu.Lock()
	writers := slices.Collect(maps.Keys(s.writers))
	s.mu.Unlock()
	for _, w := range writers {
		w.Close()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed() {
		return nil
	}
	close(s.closed)
	s.backend.close()
	return s.sequence.returnUnused()
}

func (s *Store) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// Err returns why the latest write failed, such as a full disk, or nil if it did not.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// NextSeq returns a number above that of every line so far, and no higher than that of the next.
func (s *Store) NextSeq() uint64 {
	if s.readOnly {
		seq, err := readSequence(s.root)
		if err != nil {
			return firstSeq
		}
		return seq.next
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sequence.next
}

// Remove deletes the logs of a project. A writer that is still open starts afresh.
func (s *Store) Remove(project string) error {
	if err := checkProject(project); err != nil {
		return fmt.Errorf("cannot remove logs: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed() {
		return fmt.Errorf("cannot remove the logs of %q: %w", project, errReadOnly)
	}
	s.backend.release(project)
	maps.DeleteFunc(s.lostLines, func(r resource, _ bool) bool { return r.project == project })
	if err := os.RemoveAll(filepath.Join(s.root, project)); err != nil {
		return fmt.Errorf("cannot remove the logs of %q: %w", project, err)
	}
	return nil
}

// Note adds a line of paddock's own to a resource's log. It begins with "[paddock]", and counts as stdout.
func (s *Store) Note(project, id, text string) {
	line := "[paddock] " + strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ") + "\n"
	s.append(resource{project, id}, batch{record: record{note: true}, text: []byte(strings.ToValidUTF8(line, "\uFFFD"))})
}

// append stores whole lines. What cannot be stored is dropped and leaves a gap.
func (s *Store) append(r resource, lines batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed() {
		return
	}
	defer s.wakeFollowers(r)
	lines.time = time.Now().UnixNano()
	for start := 0; start < len(lines.text); {
		lines.afterGap = s.lostLines[r]
		stored, err := s.backend.append(r, lines.part(start, len(lines.text)))
		if err != nil {
			s.lostLines[r] = true
			s.failure = fmt.Errorf("cannot write the log of %q, so its output is dropped: %w", r.id, err)
			return
		}
		delete(s.lostLines, r)
		s.failure = s.sequence.failure
		start += stored
	}
}

// firstLines returns as many whole lines of text as fit in limit, and at least one.
func firstLines(text []byte, limit int64) []byte {
	if int64(len(text)) <= limit {
		return text
	}
	end := bytes.LastIndexByte(text[:max(limit, 0)], '\n')
	if end < 0 {
		end = bytes.IndexByte(text, '\n')
	}
	return text[:end+1]
}

func countLines(text []byte) uint32 {
	return uint32(bytes.Count(text, []byte{'\n'}))
}
