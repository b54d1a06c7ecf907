package driver

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/reconcile"
)

// restarts remembers enough to say once, in a resource's log, why it restarts.
type restarts struct {
	mu sync.Mutex
	// asked holds the reasons given to Driver.Restart, which the plan does not know.
	asked map[string]string
	// noted holds when the last run began whose end has been explained.
	noted map[string]time.Time
}

func (r *restarts) ask(id, why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked == nil {
		r.asked = map[string]string{}
	}
	r.asked[id] = why
}

// take returns the reason that was given, if any, and whether this run's end is still to be explained.
func (r *restarts) take(id string, startedAt time.Time) (asked string, due bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.noted == nil {
		r.noted = map[string]time.Time{}
	}
	asked, due = r.asked[id], !startedAt.IsZero() && !r.noted[id].Equal(startedAt)
	delete(r.asked, id)
	r.noted[id] = startedAt
	return asked, due
}

// noteRestart is called before each stop and start, and writes a line if a run is being replaced.
func (d *Driver) noteRestart(id string) {
	status := d.View().Resources[id]
	asked, due := d.restarts.take(id, status.StartedAt)
	if !due || !status.Wanted {
		return
	}
	fields, edited := reconcile.CompareFields(status.Fields, d.Store.Snapshot().Wanted[id].Fields)
	ending, crashed := strings.CutPrefix(status.Why, string(reconcile.Crashed)+": ")
	why := status.Why
	switch {
	case asked != "":
		why = asked
	case edited:
		why = nameFields(fields) + " changed"
	case crashed:
		// The error itself is in the lines above.
		why, _, _ = strings.Cut(ending, ": ")
	case strings.HasPrefix(why, string(reconcile.Done)):
		why = "it had finished"
	}
	d.Note(id, "restarting: "+why)
}

// nameFields leaves the values out, since they may be secret.
func nameFields(fields []reconcile.FieldChange) string {
	const most = 3
	var paths []string
	for _, field := range fields[:min(len(fields), most)] {
		paths = append(paths, field.Path)
	}
	if len(fields) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths, ", "), len(fields)-most)
	}
	return strings.Join(paths, ", ")
}
