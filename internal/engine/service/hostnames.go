package service

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/names"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/runtime/leases"
)

// A Proxy serves the hostnames.
type Proxy interface {
	// Listen has it listen on these ports, and on no others. A port of 0 is none.
	Listen(plain, tls int) error
}

// SetProxy gives the service its proxy, which listens from then on while some project has a hostname.
func (s *Service) SetProxy(proxy Proxy) {
	s.proxying.Lock()
	s.proxy = proxy
	s.proxying.Unlock()
	s.warnOf(s.updateProxy(nil))
}

// updateProxy also counts a project that may still be opening.
func (s *Service) updateProxy(asking *project.Project) error {
	s.proxying.Lock()
	defer s.proxying.Unlock()
	if asking != nil {
		if needed, tls := asking.NeedsProxy(); needed {
			s.proxyUsers[asking.ID] = tls
		} else if _, had := s.proxyUsers[asking.ID]; had {
			delete(s.proxyUsers, asking.ID)
		} else {
			return nil
		}
	}
	if s.proxy == nil {
		return nil
	}
	plain, secure := 0, 0
	for _, tls := range s.proxyUsers {
		plain = s.shared.Names.Port(false)
		if tls {
			secure = s.shared.Names.Port(true)
		}
	}
	err := s.proxy.Listen(plain, secure)
	s.shared.ProxyServes.Store(err == nil)
	if err != nil && !s.retriesProxy {
		// What sleeps cannot be woken until the port is had.
		const pause = 3 * time.Second
		s.retriesProxy = true
		time.AfterFunc(pause, s.retryProxy)
	}
	s.proxyPorts.Store([2]int{plain, secure})
	return err
}

func (s *Service) retryProxy() {
	s.proxying.Lock()
	s.retriesProxy = false
	s.proxying.Unlock()
	// The user has been told of the first failure.
	_ = s.updateProxy(nil)
}

// isOwnPort is true of the dashboard's, whose guard a proxy would get past, of the proxy's, and of Paseo's.
func (s *Service) isOwnPort(port int) bool {
	proxy, _ := s.proxyPorts.Load().([2]int)
	return port == leases.PaseoPort || port == proxy[0] || port == proxy[1] || strings.HasSuffix(s.shared.URL, ":"+strconv.Itoa(port))
}

// ErrUnknownName is for a host that no project has leased.
var ErrUnknownName = errors.New("no project has this name")

// route takes a lower-case host with no port.
func (s *Service) route(host string) (p *project.Project, id string) {
	focus := s.shared.Names.Focus()
	hostname, domain, _ := strings.Cut(strings.TrimSuffix(host, names.Suffix), ".")
	projectID := focus.Project
	if host != "localhost" {
		projectID = s.shared.Names.Owner(domain)
	}
	if p = s.projects.byID(projectID); p == nil {
		return nil, ""
	}
	if focused := p.State().Spec.Resource(focus.ID); host == "localhost" && focused != nil {
		hostname = focused.Hostname
	} else if host == "localhost" {
		return nil, ""
	}
	return p, p.Named(hostname)
}

// Serves reports whether a host leads to a resource.
func (s *Service) Serves(host string) bool {
	_, id := s.route(host)
	return id != ""
}

// Visit returns once the resource that a host names is ready for a request.
func (s *Service) Visit(ctx context.Context, host string, mayWake func() bool) (*project.Visit, error) {
	p, id := s.route(host)
	if id == "" {
		return nil, ErrUnknownName
	}
	return p.Visit(ctx, id, mayWake)
}

// Focus has plain localhost lead to a resource.
func (s *Service) Focus(ctx context.Context, selection api.Selection) (api.Focused, error) {
	return on(ctx, s, selection.Location, selection, (*project.Project).Focus)
}
