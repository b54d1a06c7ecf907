package spec

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// paseoPort is where the user's real Paseo daemon listens.
const paseoPort = 6767

// A portClaim is a port number that the file gives to a resource.
type portClaim struct {
	Port
	owner *declaration
	at    yamltree.Position
}

func (b *builder) ports(d *declaration) []Port {
	var ports []Port
	hasOwnPort := d.kind.hasOwnPort != nil && d.kind.hasOwnPort(d.Value)
	if main := d.Value.Get("port"); main.Written() || (main != nil && !hasOwnPort) {
		ports = append(ports, b.port(d, "", main))
		b.warnAboutOverwrittenVariable(d, "PORT")
	}
	nameOfVariable := map[string]string{}
	for _, entry := range sortedByKey(d.Value.Get("ports")) {
		variable := "PORT_" + strings.ToUpper(strings.ReplaceAll(entry.Key, "-", "_"))
		if other, clash := nameOfVariable[variable]; clash {
			b.Errorf(entry.KeyAt, "the ports %q and %q would both set %s; rename one", other, entry.Key, variable)
		}
		nameOfVariable[variable] = entry.Key
		ports = append(ports, b.port(d, entry.Key, entry.Value))
		b.warnAboutOverwrittenVariable(d, variable)
	}
	return ports
}

func (b *builder) port(d *declaration, name string, node *yamltree.Node) Port {
	port := Port{Name: name, Fixed: cmp.Or(node.Get("host"), node).Int(), Prefer: node.Get("prefer").Int()}
	at := cmp.Or(node.Get("prefer"), node.Get("host"), node).Position
	number := port.Fixed + port.Prefer
	var unfit error
	if d.kind.checkPort != nil {
		unfit = d.kind.checkPort(number)
	}
	switch {
	// A fixed port of replicas is refused once, as such.
	case number == 0, d.replica > 1 && port.Fixed != 0:
	case number == paseoPort:
		b.Errorf(at, "port %d belongs to the real Paseo daemon, and paddock never uses it; choose another, or auto", paseoPort)
	case unfit != nil:
		b.Errorf(at, "%v", unfit)
	default:
		b.portClaims = append(b.portClaims, portClaim{Port: port, owner: d, at: at})
	}
	return port
}

func (b *builder) warnAboutOverwrittenVariable(d *declaration, variable string) {
	if entry := d.Value.Get("env").Entry(variable); entry.Value != nil && !d.kind.setsNoVariables {
		b.Warnf(entry.KeyAt, "this has no effect, as the declared port of %q sets %s; remove it", d.id, variable)
	}
}

// checkPortClaims refuses a fixed port that a plain `up` would use twice.
func (b *builder) checkPortClaims(project *Project) {
	runs := map[string]bool{}
	for _, id := range project.WithNeeds(project.idsWhere(func(r *Resource) bool { return r.Enabled })) {
		runs[id] = true
	}
	type use struct {
		port int
		// only is empty for the ports of everything that runs together.
		only string
	}
	holders := map[use]portClaim{}
	for _, claim := range b.portClaims {
		key := use{port: claim.Fixed}
		if !runs[claim.owner.id] {
			key.only = claim.owner.id
		}
		if first, taken := holders[key]; taken {
			b.Errorf(claim.at, "%q wants port %d, which %q has on %s; choose another, or write {prefer: %[2]d}",
				claim.owner.id, claim.Fixed, first.owner.id, first.at.From(claim.at))
		} else if claim.Fixed != 0 {
			holders[key] = claim
		}
	}
}

var localAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)`)
})

// warnAboutLocalAddresses finds addresses that hold only until a lease moves.
func (b *builder) warnAboutLocalAddresses() {
	preferred := map[string]portClaim{}
	for _, claim := range b.portClaims {
		if claim.Prefer != 0 {
			preferred[strconv.Itoa(claim.Prefer)] = claim
		}
	}
	for _, node := range b.localAddresses {
		for _, match := range localAddress().FindAllStringSubmatch(node.Text, 8) {
			if claim, leased := preferred[match[1]]; leased {
				reference := Reference{Resource: claim.owner.id, Field: "port"}
				if claim.Name != "" {
					reference.Field, reference.Name = "ports", claim.Name
				}
				b.Warnf(node.Find(match[0]), "%q only prefers port %s and may get another; write %s", claim.owner.id, match[1], reference.canonical())
			}
		}
	}
}
