package reconcile

import (
	"slices"
	"time"
)

// A SpotDriver can also look at one resource. With it, a link in a chain of
// needs costs the same however large the project is.
type SpotDriver interface {
	Driver
	// ObserveOne is Observe for one id.
	ObserveOne(id string) (got Observed, traced bool)
	// Edition changes whenever Desired does.
	Edition() uint64
}

// A queue holds the changes that a pass held back for the sake of order, so
// that they can begin without another. It only ever begins what that pass planned.
type queue struct {
	*schedule
	driver  SpotDriver
	edition uint64
	// held holds the changes that are yet to begin.
	held map[string]Change
	// behind maps an id to those whose change waits for it.
	behind map[string][]string
	// ahead holds the ids that are under way and have others behind them.
	ahead map[string]bool
}

func newQueue(s *schedule, driver SpotDriver, edition uint64) *queue {
	q := &queue{schedule: s, driver: driver, edition: edition, held: map[string]Change{}, behind: map[string][]string{}, ahead: map[string]bool{}}
	for _, change := range s.plan {
		if s.running[change.ID] != nil {
			continue
		}
		q.held[change.ID] = change
		for _, id := range q.waitsFor(change.ID) {
			q.behind[id] = append(q.behind[id], change.ID)
			if s.running[id] != nil || s.have[id].State == Starting {
				q.ahead[id] = true
			}
		}
	}
	return q
}

// waitsFor returns the resources whose state decides when a change may begin.
func (q *queue) waitsFor(id string) []string {
	if dependents := q.leavingDependents[id]; len(dependents) > 0 {
		return dependents
	}
	return q.needsOf(id)
}

func (q *queue) needsOf(id string) []string {
	if target, wanted := q.targets[id]; wanted {
		return target.Needs
	}
	return nil
}

// advance begins the changes whose turn has come since the pass.
func (q *queue) advance(begin func(Change, Action)) {
	if q.driver.Edition() != q.edition {
		return
	}
	q.now = time.Now()
	for id := range q.ahead {
		if !q.hasArrived(id) {
			continue
		}
		delete(q.ahead, id)
		for _, follower := range q.behind[id] {
			// One that ended out of its turn still stands for those that need it.
			if !q.have[id].Live && len(q.leavingDependents[id]) == 0 {
				q.leavingDependents[follower] = slices.DeleteFunc(q.leavingDependents[follower], func(dependent string) bool { return dependent == id })
			}
			if action := q.turnOf(follower); action != "" {
				begin(q.changes[follower], action)
				delete(q.held, follower)
				if len(q.behind[follower]) > 0 {
					q.ahead[follower] = true
				}
			}
		}
	}
}

// hasArrived reports whether a resource has got as far as it will without another pass.
func (q *queue) hasArrived(id string) bool {
	if op := q.running[id]; op != nil {
		// A failure is for the next pass to collect.
		if !op.finished || op.err != nil {
			return false
		}
		delete(q.running, id)
		delete(q.failures, id)
	}
	q.lookAgain(id)
	return q.have[id].State != Starting
}

// turnOf returns the operation that a held-back change calls for now, judged by a fresh look.
func (q *queue) turnOf(id string) Action {
	planned, isHeld := q.held[id]
	if !isHeld || q.changes[id].Action != planned.Action || q.next(planned) == "" {
		return ""
	}
	wasLive := q.have[id].Live
	q.lookAgain(id)
	if q.changes[id].Action != planned.Action || q.have[id].Live != wasLive {
		return ""
	}
	for _, need := range q.needsOf(id) {
		q.lookAgain(need)
	}
	return q.next(q.changes[id])
}

// lookAgain observes one resource and plans for it anew.
func (q *queue) lookAgain(id string) {
	got, traced := q.driver.ObserveOne(id)
	q.have[id] = got
	var change Change
	if target, wanted := q.targets[id]; wanted {
		change = changeFor(target, got)
	} else if traced {
		change = removalOf(id, got, q.want)
	}
	if change.Action == "" {
		delete(q.changes, id)
	} else {
		q.changes[id] = change
	}
}
