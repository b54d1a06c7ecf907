package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-connections/nat"
)

// mostPorts bounds what a range of ports is written out as.
const mostPorts = 32

type publishedPort struct{ Container, Prefer int }

// MarshalYAML keeps each to one line.
func (p publishedPort) MarshalYAML() ([]byte, error) {
	if p.Prefer == 0 {
		return fmt.Appendf(nil, "{container: %d}", p.Container), nil
	}
	return fmt.Appendf(nil, "{container: %d, prefer: %d}", p.Container, p.Prefer), nil
}

// schemes are those of the usual ports that no browser opens.
var schemes = map[int]string{
	22: "ssh", 25: "smtp", 443: "https", 1025: "smtp", 1433: "mssql", 3306: "mysql", 4222: "nats", 4317: "grpc", 5432: "postgres",
	5672: "amqp", 6379: "redis", 9092: "kafka", 11211: "memcached", 27017: "mongodb",
}

func (s *service) readPorts() {
	// Ports that are only exposed need no key: the others reach every port.
	s.take("expose")
	for _, entry := range listOf(s.take("ports")) {
		written := textOf(entry)
		if long, isLong := entry.(map[string]any); isLong {
			written = textOf(long["published"]) + ":" + textOf(long["target"]) + "/" + cmp.Or(textOf(long["protocol"]), "tcp")
		}
		ports, err := nat.ParsePortSpec(strings.TrimPrefix(s.fixed(written), ":"))
		switch {
		case err != nil || len(ports) == 0:
			s.notef("the port %q is left out: it has no number; add it as {container: NUMBER}", written)
		case ports[0].Port.Proto() != "tcp":
			s.notef("the port %q is left out: paddock leases only TCP ports; publish it under \"engine_args\"", written)
		case len(ports) > mostPorts:
			s.notef("the ports %q are left out: they are more than %d; publish them under \"engine_args\"", written, mostPorts)
		default:
			for _, port := range ports {
				s.addPort(port.Port.Int(), portNumber(port.Binding.HostPort))
			}
		}
	}
}

func (s *service) addPort(inner, outer int) {
	if outer == paseoPort {
		outer = 0
	}
	if i := s.portIndex(inner); i >= 0 {
		s.ports[i].Prefer = outer
	} else {
		s.ports = append(s.ports, publishedPort{inner, outer})
	}
}

func (s *service) portIndex(inner int) int {
	return slices.IndexFunc(s.ports, func(port publishedPort) bool { return port.Container == inner })
}

func portName(inner int) string { return "p" + strconv.Itoa(inner) }

// portReference is empty for a port that a container does not publish, which is reached by its number.
func (s *service) portReference(inner int) string {
	switch i := s.portIndex(inner); {
	case s.native != "" || i == 0:
		return s.reference("port")
	case i > 0:
		return s.reference("ports." + portName(inner))
	}
	return ""
}

func (s *service) reference(field string) string { return "${{ " + s.name + "." + field + " }}" }
