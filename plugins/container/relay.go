//go:build unix

package container

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"sync"

	"github.com/paddock-run/paddock/plugins/container/internal/engine"
)

// relayPort is where a container finds a port of this machine. With the same number, the relay would
// keep a server from binding every address. These lie above the ports that Linux gives to connections.
func relayPort(port int) int {
	const lowest, count = 61000, 4536
	return lowest + port%count
}

// relays carry connections from the project's network to loopback, which a container cannot reach.
type relays struct {
	mu   sync.Mutex
	open map[relay]net.Listener
}

type relay struct {
	engine.Subnet
	port int
}

// keep opens these, and closes every other.
func (r *relays) keep(needed func() map[relay]bool) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := needed()
	for key, listener := range r.open {
		if !wanted[key] {
			_ = listener.Close()
			delete(r.open, key)
		}
	}
	for key := range wanted {
		if r.open[key] != nil {
			continue
		}
		address := netip.AddrPortFrom(key.Gateway, uint16(relayPort(key.port)))
		listener, failure := (&net.ListenConfig{Control: bindAhead}).Listen(context.Background(), "tcp4", address.String())
		if failure != nil {
			err = fmt.Errorf("cannot relay port %d into its network: %w; give that resource another port", key.port, failure)
			continue
		}
		if r.open == nil {
			r.open = map[relay]net.Listener{}
		}
		r.open[key] = listener
		go key.serve(listener)
	}
	return err
}

func (r relay) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go r.carry(conn.(*net.TCPConn))
	}
}

func (r relay) carry(inner *net.TCPConn) {
	defer inner.Close()
	// Linux takes a packet for any of its addresses from any network.
	if from := inner.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap(); !r.Subnet.Subnet.Contains(from) {
		return
	}
	conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(r.port))
	if err != nil {
		if conn, err = net.Dial("tcp", "[::1]:"+strconv.Itoa(r.port)); err != nil {
			return
		}
	}
	defer conn.Close()
	pass := func(to, from *net.TCPConn) {
		_, _ = io.Copy(to, from)
		_ = to.CloseWrite()
	}
	var both sync.WaitGroup
	both.Go(func() { pass(conn.(*net.TCPConn), inner) })
	pass(inner, conn.(*net.TCPConn))
	both.Wait()
}

// updateRelays opens those that the project's containers need.
func (r *runner) updateRelays() error {
	return r.relays.keep(func() map[relay]bool {
		needed := map[relay]bool{}
		for _, in := range r.all() {
			rec := in.record.Get()
			for _, port := range rec.Relays {
				needed[relay{rec.Subnet, port}] = true
			}
		}
		return needed
	})
}
