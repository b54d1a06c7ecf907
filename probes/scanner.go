package probes

import (
	"math"
	"slices"
	"sync"
)

// A Scanner takes snapshots of the processes that are newer than some moment. While nothing on the
// machine forks, it reads only those, however many others there are. It is safe to share.
type Scanner struct {
	// Omit is true for a pid that is to be left out, and so is never read.
	Omit func(pid int) bool

	looks sharedLook[scan]

	mu sync.Mutex
	// wanted holds the moments that callers have asked for since the last look began.
	wanted []uint64

	// known is from the last listing, before which the machine had forked forks times. Only a look uses them.
	known []Process
	forks uint64
}

type scan struct {
	table *Table
	since uint64
}

// Snapshot is the package's Snapshot, but may lack the processes that started before since.
func (s *Scanner) Snapshot(since uint64) (*Table, error) {
	for {
		s.mu.Lock()
		s.wanted = append(s.wanted, since)
		s.mu.Unlock()
		// An earlier look than the one that this call joined may have taken its wish.
		if found, err := s.looks.take(s.look); err != nil || found.since <= since {
			return found.table, err
		}
	}
}

func (s *Scanner) look() (scan, error) {
	s.mu.Lock()
	since := slices.Min(append(s.wanted, math.MaxUint64))
	s.wanted = nil
	s.mu.Unlock()

	rows, isWhole := s.reread(since)
	if !isWhole {
		forks := forkCount()
		listed, _, err := listProcesses(s.Omit)
		if err != nil {
			return scan{}, err
		}
		s.known, s.forks = listed, forks
		if forks == 0 {
			// Nothing is gained by leaving any out, and on macOS a start time follows the clock, which can be set back.
			since = 0
		}
		rows = slices.DeleteFunc(slices.Clone(listed), func(p Process) bool { return p.Start < since })
	}
	return scan{tableOf(rows), since}, nil
}

// reread reads the known processes again. That is all of them, if nothing has forked since they were listed.
func (s *Scanner) reread(since uint64) (rows []Process, isWhole bool) {
	if s.forks == 0 || forkCount() != s.forks {
		return nil, false
	}
	for _, known := range s.known {
		if known.Start < since || s.Omit(known.PID) {
			continue
		}
		p, err := lookUp(known.PID)
		if isShortage(err) {
			return nil, false
		} else if err == nil {
			rows = append(rows, p)
		}
	}
	return rows, forkCount() == s.forks
}
