package web

import (
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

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
func refusal(r *http.Request, token string, fromAnySite bool) (status int, message string) {
	from, _ := r.Context().Value(peerKey{}).(peer)
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site"); {
	case !from.loopback:
		return http.StatusForbidden, "only this machine may connect"
	case !isLoopbackHost(r.Host):
		// A page can point a DNS name of its own at 127.0.0.1.
		return http.StatusForbidden, "the Host must be localhost, 127.0.0.1 or [::1]"
	case origin != "" && origin != "http://"+r.Host, site != "" && site != "none" && site != "same-origin" && !fromAnySite:
		// A page on another port of localhost, such as the app in development, is still another page.
		return http.StatusForbidden, "no other web page may use paddock"
	case token != "" && subtle.ConstantTimeCompare([]byte(bearer), []byte(token)) == 1, from.isOwn():
		return 0, ""
	default:
		return http.StatusUnauthorized, "this paddock is another user's; send its token as `Authorization: Bearer TOKEN`"
	}
}

func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || address.IsLoopback()
}
