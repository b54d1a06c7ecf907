package board

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/service"
)

type owner struct{ project, id string }

// A scan holds the listeners that are known to be a resource's own.
type scan struct {
	ttl, interval time.Duration
	at            time.Time
	// states is how things stood at the time.
	states    string
	listeners map[owner][]netip.AddrPort
}

// refresh scans when the interval is up or, once the last scan has expired, when a state has changed.
func (s *scan) refresh(ctx context.Context, running *service.Service, overviews []api.Overview) {
	var states strings.Builder
	for _, overview := range overviews {
		for _, resource := range overview.Resources {
			fmt.Fprint(&states, resource.State, api.Value(resource.PID))
		}
	}
	age := time.Since(s.at)
	if isDue := s.interval > 0 && age >= s.interval || states.String() != s.states; !isDue || age < s.ttl {
		return
	}
	s.at, s.states, s.listeners = time.Now(), states.String(), map[owner][]netip.AddrPort{}
	ports, _ := running.Ports(ctx, 0)
	for _, port := range ports {
		if address, err := netip.ParseAddr(port.Address); err == nil && port.Ownership == api.Managed {
			key := owner{port.Candidates[0].Project, port.Candidates[0].ID}
			s.listeners[key] = append(s.listeners[key], netip.AddrPortFrom(address, uint16(port.Port)))
		}
	}
}
