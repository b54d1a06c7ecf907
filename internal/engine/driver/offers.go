package driver

import (
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
)

// offerLasts is short, since a later start must read its env files again.
const offerLasts = time.Second

// offers holds the definitions that an apply has just resolved, for the starts that follow it at once.
type offers struct {
	mu       sync.Mutex
	revision int
	byID     map[string]kind.Definition
}

// Offer spares the starts of this revision from resolving again. It takes over the map, which
// must hold only definitions that nothing else in the apply can change.
func (d *Driver) Offer(revision int, definitions map[string]kind.Definition) {
	o := &d.offers
	o.mu.Lock()
	defer o.mu.Unlock()
	o.revision, o.byID = revision, definitions
	time.AfterFunc(offerLasts, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		clear(definitions)
	})
}

// take gives each definition out once.
func (o *offers) take(id string, revision int) (kind.Definition, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	definition, found := o.byID[id]
	delete(o.byID, id)
	return definition, found && revision == o.revision
}
