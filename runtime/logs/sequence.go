package logs

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const (
	sequenceFile = ".sequence"
	firstSeq     = 1
	// reservation is large because each one costs a sync.
	reservation = 1 << 24
)

// A sequence hands out line numbers. It stores a mark ahead of those in use,
// so the next process starts above them however this one ends.
type sequence struct {
	path     string
	next     uint64
	reserved uint64
	failure  error
}

type storedSequence struct {
	Version int    `json:"version"`
	Next    uint64 `json:"next"`
}

// readSequence returns a usable sequence together with errDamaged.
func readSequence(root string) (*sequence, error) {
	s := &sequence{path: filepath.Join(root, sequenceFile), next: firstSeq}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return s, ignoreMissing(err)
	}
	var stored storedSequence
	err = json.Unmarshal(data, &stored)
	if stored.Version > formatVersion {
		return nil, newerFormat(s.path, stored.Version)
	}
	if err != nil || stored.Version < 1 {
		return s, errDamaged
	}
	s.advanceTo(stored.Next)
	return s, nil
}

func loadSequence(root string) (*sequence, error) {
	s, err := readSequence(root)
	if errors.Is(err, errDamaged) {
		// The indexes still say how far the sequence got.
		return s, os.Rename(s.path, s.path+damagedSuffix)
	}
	return s, err
}

func (s *sequence) advanceTo(next uint64) {
	s.next = max(s.next, next)
}

// take returns the first of count numbers. A mark that cannot be stored does
// not stop it, since the indexes record the numbers too.
func (s *sequence) take(count uint32) uint64 {
	first := s.next
	s.next += uint64(count)
	if s.next > s.reserved {
		s.failure = s.storeMark(s.next + reservation)
	}
	return first
}

// returnUnused spares the next process a jump in the numbers.
func (s *sequence) returnUnused() error {
	if s.reserved <= s.next {
		return nil
	}
	return s.storeMark(s.next)
}

func (s *sequence) storeMark(next uint64) error {
	data, err := json.Marshal(storedSequence{Version: formatVersion, Next: next})
	if err == nil {
		err = writeAtomically(s.path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot store the log sequence: %w", err)
	}
	s.reserved = next
	return nil
}

func writeAtomically(path string, data []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(folder))
}
