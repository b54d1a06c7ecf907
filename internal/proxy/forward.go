package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/probes"
)

type (
	peerKey  struct{}
	visitKey struct{}
)

// withPeer keeps a way to look up, once, whether a connection's socket is this user's.
func withPeer(ctx context.Context, conn net.Conn) context.Context {
	from, to := conn.RemoteAddr().(*net.TCPAddr).AddrPort(), conn.LocalAddr().(*net.TCPAddr).AddrPort()
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() bool { return probes.IsOwnConnection(from, to) }))
}

func isLocal(host string) bool { return host == "localhost" || strings.HasSuffix(host, ".localhost") }

func hostOf(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := hostOf(r.Host)
	if !isLocal(host) {
		// A page can point a DNS name of its own at 127.0.0.1.
		refuse(w, r, page{Status: http.StatusForbidden, Title: "The Host must be localhost, or a name under it"})
		return
	}
	visit, err := s.service.Visit(r.Context(), host, func() bool { return mayWake(r, host) })
	if err != nil {
		s.explain(w, r, err)
		return
	}
	defer visit.End()
	if r.ContentLength != 0 {
		// A server may begin its answer before it has read all of the body.
		_ = http.NewResponseController(w).EnableFullDuplex()
	}
	s.forward.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, passage{visit, r.Context()})))
}

// mayWake keeps another user, and another site's page, from starting a stack.
func mayWake(r *http.Request, host string) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	// A browser gives only the origin of a WebSocket.
	if from, err := url.Parse(origin); site == "" && origin != "" && (err != nil || siteOf(hostOf(from.Host)) != siteOf(host)) {
		site = "cross-site"
	}
	isNavigation := r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site != "cross-site" || isNavigation) && r.Context().Value(peerKey{}).(func() bool)()
}

// siteOf returns the last two parts of a name, which is what all the names of one checkout share.
func siteOf(host string) string {
	parts := strings.Split(host, ".")
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}

// A passage is what the transport needs of one request.
type passage struct {
	visit *project.Visit
	// request ends with the client, which the transport's own context does not.
	request context.Context
}

func (s *Server) newForwarder() *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetXForwarded()
			r.Out.Header.Set("X-Forwarded-Port", strconv.Itoa(r.In.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).Port))
			// The transport keeps its connections by this host, and the query is not the proxy's to tidy.
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = "http", r.In.Context().Value(visitKey{}).(passage).visit.Run, r.In.URL.RawQuery
		},
		Transport: &http.Transport{
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				p := ctx.Value(visitKey{}).(passage)
				return p.visit.Dial(p.request)
			},
			DisableCompression: true, MaxIdleConnsPerHost: 256,
			// gunicorn hangs up after 2 s, and a request that crossed that would be lost.
			IdleConnTimeout: time.Second,
		},
		BufferPool:   &buffers{},
		ErrorHandler: s.explain,
		ErrorLog:     log.New(io.Discard, "", 0),
	}
}

const bufferBytes = 32 << 10

type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if buffer, found := b.pool.Get().(*[bufferBytes]byte); found {
		return buffer[:]
	}
	return make([]byte, bufferBytes)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferBytes]byte)(buffer)) }
