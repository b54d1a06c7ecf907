//go:build unix

package process

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// forwarders listen on behalf of containers, which no unit can hold.
var forwarders = []string{"docker-proxy", "dockerd", "com.docker", "vpnkit", "rootless", "slirp4netns", "pasta", "conmon", "gvproxy", "limactl", "OrbStack"}

// A strangerError says that something else holds one of the unit's ports.
type strangerError struct {
	port   int
	holder string
}

func (e strangerError) Error() string {
	return fmt.Sprintf("port %d is held by %s, which is not part of it", e.port, e.holder)
}

// A portProof is the sockets that were last found to be no stranger's. While
// they stay the same, a probe need not look at any process.
type portProof struct {
	listeners []probes.Listener
	// holders stand in on macOS, where a new socket on the same address looks like the old.
	holders []probes.Process
}

func (p portProof) covers(listeners []probes.Listener) bool {
	return slices.Equal(p.listeners, listeners) && !slices.ContainsFunc(p.holders, func(holder probes.Process) bool { return !holder.Alive() })
}

// ownsPorts is false for a job too, whose server is meant to outlast it.
func (in *instance) ownsPorts(l launch) bool {
	return in.unit != nil && !l.Job && !l.livesElsewhere()
}

// checkPortsAreOurs reads the listeners of each port, but for those that are known.
func (in *instance) checkPortsAreOurs(l launch, known map[int][]probes.Listener) error {
	if !in.ownsPorts(l) {
		return nil
	}
	for _, port := range l.Ports {
		listeners, isKnown := known[port]
		if !isKnown {
			var err error
			if listeners, err = probes.Listeners(port); err != nil {
				return err
			}
		}
		if err := in.checkListenersAreOurs(port, listeners); err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) checkListenersAreOurs(port int, listeners []probes.Listener) error {
	if len(listeners) == 0 || in.proofs[port].covers(listeners) {
		return nil
	}
	if err := in.findStranger(port, listeners); err != nil {
		return err
	}
	proof := portProof{listeners: listeners}
	if !probes.ListenersAreUnique {
		proof.holders = probes.Owners(listeners)
	}
	if in.proofs == nil {
		in.proofs = map[int]portProof{}
	}
	in.proofs[port] = proof
	return nil
}

func (in *instance) findStranger(port int, listeners []probes.Listener) error {
	outsiders, err := in.unit.Outsiders(listeners)
	if err == nil && len(outsiders) > 0 && slices.ContainsFunc(probes.Owners(outsiders), isStranger) {
		return strangerError{port, probes.DescribeHolder(outsiders)}
	}
	return err
}

// Vouch implements kind.Vouching. Unlike a probe, it takes no listener whose holder cannot be seen.
func (r *runner) Vouch(id string, port int, listeners []probes.Listener) error {
	in := r.Get(id)
	if in == nil {
		return strangerError{port, probes.DescribeHolder(listeners)}
	} else if !in.ownsPorts(in.record.Get().Launch) {
		return nil
	}
	outsiders, err := in.unit.Outsiders(listeners)
	if err != nil || len(outsiders) == 0 {
		return err
	}
	if owners := probes.Owners(outsiders); len(owners) == 0 || slices.ContainsFunc(owners, isStranger) {
		return strangerError{port, probes.DescribeHolder(outsiders)}
	}
	return nil
}

func isStranger(p probes.Process) bool {
	// Lima and Colima forward through ssh.
	return p.Name != "ssh" && !slices.ContainsFunc(forwarders, func(name string) bool { return strings.HasPrefix(p.Name, name) })
}

// A portHint says where a unit listens instead. Finding that reads the process
// table, so it is done seldom, and not at all for a quick start.
type portHint struct {
	text     string
	lookedAt time.Time
}

// explain returns the reason to show for a probe that has been failing since a time.
func (in *instance) explain(err error, l launch, hint *portHint, since time.Time) string {
	if _, named := errors.AsType[strangerError](err); named || !in.ownsPorts(l) || len(l.Ports) == 0 {
		return err.Error()
	}
	waited := time.Since(since)
	if waited > time.Second && time.Since(hint.lookedAt) > min(max(waited/4, time.Second), slowestPace) {
		*hint = portHint{describeWrongPort(l.Ports, in.listeners()), time.Now()}
	}
	if hint.text == "" {
		return err.Error()
	}
	return hint.text + " (" + err.Error() + ")"
}

// listeners returns all that the unit holds, or none if the look fails.
func (in *instance) listeners() (ours []probes.Listener) {
	all, _ := probes.Listeners(0)
	table, err := probes.Snapshot()
	if err != nil {
		return nil
	}
	for i, holders := range probes.Holders(all, in.unit.Members(table)) {
		if len(holders) > 0 {
			ours = append(ours, all[i])
		}
	}
	return ours
}

// describeWrongPort returns "" unless a declared port is missing and the unit listens somewhere else.
func describeWrongPort(declared map[string]int, ours []probes.Listener) string {
	ports := slices.Sorted(maps.Values(declared))
	missing := slices.Clone(ports)
	var others []string
	for _, listener := range ours {
		address := listener.Address.Unmap()
		switch {
		case !slices.Contains(ports, listener.Port):
			others = append(others, strconv.Itoa(listener.Port))
		case address.IsUnspecified() || address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}):
			missing = slices.DeleteFunc(missing, func(port int) bool { return port == listener.Port })
		default:
			others = append(others, netip.AddrPortFrom(address, uint16(listener.Port)).String())
		}
	}
	if len(missing) == 0 || len(others) == 0 {
		return ""
	}
	wanted := strconv.Itoa(missing[0])
	if slices.ContainsFunc(ours, func(listener probes.Listener) bool { return listener.Port == missing[0] }) {
		wanted = host + ":" + wanted
	}
	return fmt.Sprintf("it listens on %s, not %s", strings.Join(slices.Compact(others), " and "), wanted)
}
