// Package proxy serves the hostnames of every project, on loopback.
package proxy

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/base/authority"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/probes"
)

const (
	// mostConnections leaves the supervisor the descriptors for its own work.
	mostConnections = 1000
	headerLimit     = 10 * time.Second
	idleLimit       = 2 * time.Minute
)

// A Server implements service.Proxy.
type Server struct {
	service *service.Service
	dataDir string
	forward *httputil.ReverseProxy

	mu            sync.Mutex
	plain, secure door
	closed        bool

	connections atomic.Int64
	// certificates maps a host to its *tls.Certificate.
	certificates sync.Map
}

// A door is one port. The zero value is shut.
type door struct {
	port      int
	server    *http.Server
	listeners []net.Listener
}

// New returns a server that does not listen yet.
func New(running *service.Service, dataDir string) *Server {
	s := &Server{service: running, dataDir: dataDir}
	s.forward = s.newForwarder()
	return s
}

// Listen implements service.Proxy.
func (s *Server) Listen(plain, secure int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	return failures.Join(s.move(&s.plain, plain, "PADDOCK_PROXY_PORT"), s.move(&s.secure, secure, "PADDOCK_PROXY_TLS_PORT"))
}

// Close ends every connection.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.plain.shut()
	s.secure.shut()
	s.closed = true
}

func (d *door) shut() {
	if d.server != nil {
		_ = d.server.Close()
	}
	// The server knows of them only once it has begun to serve.
	for _, listener := range d.listeners {
		_ = listener.Close()
	}
	*d = door{}
}

func (s *Server) move(d *door, port int, setting string) error {
	if d.port == port {
		return nil
	}
	if d.shut(); port == 0 {
		return nil
	}
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: headerLimit, IdleTimeout: idleLimit, ConnContext: withPeer,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	serve := server.Serve
	if d == &s.secure {
		signer, err := authority.Open(s.dataDir)
		if err != nil {
			return err
		}
		server.TLSConfig = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return s.certificateFor(signer, strings.ToLower(hello.ServerName))
		}}
		serve = func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
	}
	listeners, err := listenOnLoopback(port)
	if err != nil {
		remedy := fmt.Sprintf("free it and run `paddock up -d` again, or set %s and run `paddock down --all`", setting)
		return api.WithRemedy(fmt.Errorf("hostnames are not served, since %w", err), "", remedy)
	}
	*d = door{port, server, listeners}
	for _, listener := range listeners {
		go func() { _ = serve(limitedListener{listener, &s.connections}) }()
	}
	return nil
}

// listenOnLoopback takes both families, since a browser tries either, and must not meet a stranger on one.
func listenOnLoopback(port int) (listeners []net.Listener, err error) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			listeners = append(listeners, listener)
			continue
		} else if len(listeners) > 0 && !errors.Is(err, syscall.EADDRINUSE) {
			// This machine has no IPv6.
			break
		}
		for _, opened := range listeners {
			_ = opened.Close()
		}
		if holders, _ := probes.Listeners(port); len(holders) > 0 {
			return nil, fmt.Errorf("port %d is held by %s", port, probes.DescribeHolder(holders))
		}
		return nil, fmt.Errorf("port %d cannot be opened (%w)", port, err)
	}
	return listeners, nil
}

// certificateFor keeps only those of leased names, so that no client can fill the memory with others.
func (s *Server) certificateFor(signer *authority.Authority, host string) (*tls.Certificate, error) {
	if known, found := s.certificates.Load(host); found && time.Until(known.(*tls.Certificate).Leaf.NotAfter) > 24*time.Hour {
		return known.(*tls.Certificate), nil
	}
	if !isLocal(host) {
		return nil, errors.New("the name is outside .localhost")
	}
	certificate, err := signer.Sign(host)
	if err == nil && s.service.Serves(host) {
		s.certificates.Store(host, certificate)
	}
	return certificate, err
}

// A limitedListener hangs up on whoever comes while too many connections are open.
type limitedListener struct {
	net.Listener
	open *atomic.Int64
}

func (l limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		counted := countedConn{conn.(*net.TCPConn), sync.OnceFunc(func() { l.open.Add(-1) })}
		if l.open.Add(1) <= mostConnections {
			return &counted, nil
		}
		_ = counted.Close()
	}
}

type countedConn struct {
	*net.TCPConn
	uncount func()
}

func (c *countedConn) Close() error {
	c.uncount()
	return c.TCPConn.Close()
}
