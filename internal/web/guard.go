package web

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/web/dashboard"
	"github.com/paddock-run/paddock/internal/web/ticket"
	"github.com/paddock-run/paddock/probes"
)

// A peer is the other end of one connection.
type peer struct {
	loopback bool
	// isOwn looks up, once, whether its socket is this user's.
	isOwn func() bool
}

type peerKey struct{}

func withPeer(ctx context.Context, conn net.Conn) context.Context {
	from, to := conn.RemoteAddr().(*net.TCPAddr).AddrPort(), conn.LocalAddr().(*net.TCPAddr).AddrPort()
	return context.WithValue(ctx, peerKey{}, peer{from.Addr().IsLoopback(), sync.OnceValue(func() bool { return probes.IsOwnConnection(from, to) })})
}

// refusal returns why a request may not come in, or a zero status.
func (s *Server) refusal(r *http.Request) (status int, message string) {
	from, _ := r.Context().Value(peerKey{}).(peer)
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	// A page can give a WebSocket no header but this one.
	bearer = cmp.Or(bearer, r.Header.Get("Sec-WebSocket-Protocol"))
	is := func(secret string) bool {
		return secret != "" && subtle.ConstantTimeCompare([]byte(bearer), []byte(secret)) == 1
	}
	switch origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site"); {
	case !from.loopback:
		return http.StatusForbidden, "only this machine may connect"
	case !isLoopbackHost(r.Host):
		// A page can point a DNS name of its own at 127.0.0.1.
		return http.StatusForbidden, "the Host must be localhost, 127.0.0.1 or [::1]"
	case origin != "" && origin != "http://"+r.Host, site != "" && site != "none" && site != "same-origin" && !s.isLinkToPage(r):
		// A page on another port of localhost, such as the app in development, is still another page.
		return http.StatusForbidden, "no other web page may use paddock"
	case s.comesBeforeSession(r), is(s.token), is(s.tickets.Session), from.isOwn():
		return 0, ""
	default:
		return http.StatusUnauthorized, "this paddock is another user's; send its token as `Authorization: Bearer TOKEN`"
	}
}

// comesBeforeSession is true of what a browser under WSL must fetch before it can say who it is. None of it holds any data.
func (s *Server) comesBeforeSession(r *http.Request) bool {
	_, pattern := s.routes().Handler(r)
	return ticket.IsNeeded() && (pattern == sessionRoute || pattern == assetRoute || slices.Contains(dashboard.Paths, strings.TrimPrefix(pattern, "GET ")))
}

const sessionRoute, assetRoute = "POST /ui/session", "GET /assets/{file}"

func (s *Server) openSession(w http.ResponseWriter, r *http.Request) {
	if !s.tickets.Admit(s.token, r.URL.Query().Get("ticket")) {
		writeJSON(w, http.StatusUnauthorized, problem{"this link has been used, or is too old; run `paddock open` again"})
		return
	}
	writeJSON(w, http.StatusOK, s.tickets.Session)
}

func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || address.IsLoopback()
}
