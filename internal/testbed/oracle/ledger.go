package oracle

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// lastNumber is shared by all ledgers, so that a write which lands in the wrong store is seen.
var lastNumber atomic.Int64

// A Ledger writes numbers to a store, and remembers which of them the store has acknowledged.
type Ledger struct {
	Store Store
	// acknowledged has every number that was sent, and is false for one that got no answer.
	acknowledged map[int64]bool
}

// NewLedger takes a store that is empty.
func NewLedger(store Store) *Ledger { return &Ledger{store, map[int64]bool{}} }

// Copy returns the ledger of a copy of the store that is begun after this call.
func (l *Ledger) Copy() *Ledger { return &Ledger{acknowledged: maps.Clone(l.acknowledged)} }

// Allow accepts, without requiring it, whatever has been sent to the original by now.
func (l *Ledger) Allow(original *Ledger) {
	for n := range original.acknowledged {
		if !l.acknowledged[n] {
			l.acknowledged[n] = false
		}
	}
}

func (l *Ledger) add(s *session) error {
	n := lastNumber.Add(1)
	l.acknowledged[n] = false
	err := s.add(n)
	l.acknowledged[n] = err == nil
	return err
}

// Write adds one number.
func (l *Ledger) Write() error {
	s, err := l.Store.open()
	if err != nil {
		return err
	}
	defer s.close()
	return l.add(s)
}

// KeepWriting writes, and connects again as need be, until stop is called, which returns how many writes were
// acknowledged. Nothing else may use the ledger meanwhile.
func (l *Ledger) KeepWriting() (stop func() int) {
	stopping, written := make(chan struct{}), make(chan int)
	goesOnAfter := func(pause time.Duration) bool {
		select {
		case <-stopping:
			return false
		case <-time.After(pause):
			return true
		}
	}
	go func() {
		n := 0
		for pause := time.Duration(0); goesOnAfter(pause); pause = 50 * time.Millisecond {
			if s, err := l.Store.open(); err == nil {
				for goesOnAfter(5*time.Millisecond) && l.add(s) == nil {
					n++
				}
				s.close()
			}
		}
		written <- n
	}()
	return func() int {
		close(stopping)
		return <-written
	}
}

// Check holds if the store has each acknowledged number once, and none that was not sent to it.
func (l *Ledger) Check() error {
	s, err := l.Store.open()
	if err != nil {
		return broken(readyMeansOurs, "cannot reach the store: %v", err)
	}
	defer s.close()
	text, err := s.all()
	if err != nil {
		return broken(readyMeansOurs, "cannot read the store: %v", err)
	}
	return l.compare(text)
}

func (l *Ledger) compare(stored string) error {
	seen := map[int64]bool{}
	for word := range strings.FieldsSeq(stored) {
		n, _ := strconv.ParseInt(word, 10, 64)
		if _, wasSent := l.acknowledged[n]; !wasSent {
			return broken(noHarm, "the store has %s, which was not sent to it", word)
		} else if seen[n] {
			return broken(nothingLost, "the store has %d twice", n)
		}
		seen[n] = true
	}
	var lost []int64
	for n, isAcknowledged := range l.acknowledged {
		if isAcknowledged && !seen[n] {
			lost = append(lost, n)
		}
	}
	if len(lost) > 0 {
		return broken(nothingLost, "%d acknowledged writes are missing, from %d to %d", len(lost), slices.Min(lost), slices.Max(lost))
	}
	return nil
}
