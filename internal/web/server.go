// Package web serves the service on loopback: the dashboard, REST and events under /api, and MCP at /mcp.
package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/internal/web/board"
	"github.com/paddock-run/paddock/internal/web/dashboard"
	"github.com/paddock-run/paddock/internal/web/shells"
	"github.com/paddock-run/paddock/internal/web/ticket"
)

const (
	bodyLimit = 1 << 20
	readLimit = 10 * time.Second

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// A Server answers for one service.
type Server struct {
	// URL is where it listens.
	URL string

	service  *service.Service
	settings settings.Settings
	token    string
	tickets  *ticket.Gate
	board    *board.Keeper
	routes   func() *http.ServeMux
	http     *http.Server
	shells   *shells.Pool
	// attend tells the supervisor of a request, and returns how to tell of its end.
	attend func() (leave func(), admitted bool)
}

// Listen starts serving, with mcp at /mcp behind the same guard as the rest.
// A taken port is an error that the caller can live with.
func Listen(running *service.Service, config settings.Settings, mcp http.Handler, attend func() (leave func(), admitted bool)) (*Server, error) {
	listener, err := listen(config)
	if err != nil {
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errno
		}
		return nil, fmt.Errorf("the dashboard, REST and MCP over HTTP are off: %s: %w; set PADDOCK_PORT to another port, or to 0", config.Address, err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), service: running, settings: config, token: loadToken(config), attend: attend}
	s.tickets, s.board = ticket.Open(), board.NewKeeper(running, config)
	s.shells = shells.NewPool(config.Terminal, attend)
	// Most supervisors never get a request, and a first `up` is waiting for this one.
	s.routes = sync.OnceValue(func() *http.ServeMux { return s.newRoutes(mcp) })
	s.http = &http.Server{Handler: s, ConnContext: withPeer, ReadHeaderTimeout: readLimit, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

func (s *Server) newRoutes(mcp http.Handler) *http.ServeMux {
	routes := http.NewServeMux()
	for _, route := range append(s.table(), s.pageRoutes()...) {
		routes.HandleFunc(route.method+" "+route.path, route.handle)
	}
	routes.Handle("/mcp", mcp)
	routes.HandleFunc(sessionRoute, s.openSession)
	routes.HandleFunc(assetRoute, dashboard.ServeAsset)
	for _, path := range dashboard.Paths {
		routes.HandleFunc("GET "+path, dashboard.ServePage)
	}
	return routes
}

// listen takes,  where any port will do, that of the last supervisor, so that open pages find this one.
func listen(config settings.Settings) (net.Listener, error) {
	if config.Address.Port() != 0 {
		return net.Listen("tcp", config.Address.String())
	}
	path := filepath.Join(config.DataDir, "run", "port")
	last, _ := os.ReadFile(path)
	listener, err := net.Listen("tcp", net.JoinHostPort(config.Address.Addr().String(), cmp.Or(string(last), "0")))
	if err != nil {
		listener, err = net.Listen("tcp", config.Address.String())
	}
	if err == nil {
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		_ = os.WriteFile(path, []byte(port), 0o600)
	}
	return listener, err
}

// Close ends every connection, and every terminal.
func (s *Server) Close() {
	_ = s.http.Close()
	s.shells.Close()
}

// loadToken keeps one token for a data directory, so that a client's configuration
// outlasts the supervisor. If it cannot be stored there is none, and only this user gets in.
func loadToken(config settings.Settings) string {
	path, fresh := filepath.Join(config.DataDir, "run", "token"), rand.Text()
	if stored, _ := os.ReadFile(path); len(bytes.TrimSpace(stored)) >= len(fresh) {
		return string(bytes.TrimSpace(stored))
	}
	if os.WriteFile(path, []byte(fresh+"\n"), 0o600) != nil {
		return ""
	}
	return fresh
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Referrer-Policy", "same-origin")
	// The deadline also bounds how long a refused body is read and thrown away.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readLimit))
	if status, message := s.refusal(r); status != 0 {
		w.Header().Set("Connection", "close")
		writeJSON(w, status, problem{message})
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeJSON(w, http.StatusRequestEntityTooLarge, problem{"the body is larger than 1 MiB"})
		return
	} else if err != nil {
		writeJSON(w, http.StatusRequestTimeout, problem{"the body did not arrive within 10 s"})
		return
	}
	_ = control.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(bytes.NewReader(body))
	leave, admitted := s.attend()
	if !admitted {
		writeJSON(w, http.StatusServiceUnavailable, problem{"the supervisor is leaving; `paddock serve` runs one that stays"})
		return
	}
	defer leave()
	if _, pattern := s.routes().Handler(r); pattern == "" && strings.HasPrefix(r.URL.Path+"/", "/api/") {
		w = noRoute{w}
	}
	s.routes().ServeHTTP(w, r)
}

// isLinkToPage is true when the user has followed a link, from anywhere, to one of the
// dashboard's pages. Loading one does nothing, and the page that linked cannot read it.
func (s *Server) isLinkToPage(r *http.Request) bool {
	_, pattern := s.routes().Handler(r)
	return r.Header.Get("Sec-Fetch-Dest") == "document" && slices.Contains(dashboard.Paths, strings.TrimPrefix(pattern, "GET "))
}

type problem struct {
	Error string `json:"error"`
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
