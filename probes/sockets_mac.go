//go:build darwin || maclike

package probes

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/paddock-run/paddock/probes/internal/macformat"
)

// ListenersAreUnique is false here, since a later socket on the same address gives an equal Listener.
const ListenersAreUnique = false

// A socketName is its address and port.
type socketName = netip.AddrPort

var (
	listening, connected sharedLook[[]macformat.OpenFile]
	socketTable          sharedLook[[]netip.AddrPort]
)

func listeningFiles() ([]macformat.OpenFile, error) {
	return listening.take(func() ([]macformat.OpenFile, error) { return lsof("-iTCP", "-sTCP:LISTEN") })
}

func fromNetstat() ([]netip.AddrPort, error) {
	return socketTable.take(func() ([]netip.AddrPort, error) {
		output, err := askTool("netstat", "-anW", "-p", "tcp")
		return macformat.Netstat(output), err
	})
}

func fromLsof() (ends []netip.AddrPort, _ error) {
	files, err := listeningFiles()
	for _, file := range files {
		if near, _ := file.Ends(); !slices.Contains(ends, near) {
			ends = append(ends, near)
		}
	}
	return ends, err
}

var proven struct {
	sync.Mutex
	source func() ([]netip.AddrPort, error)
}

// provenSource returns a tool that has listed a listener of our own, since netstat can succeed and list nothing.
// netstat comes first, as it also sees the sockets of other users.
func provenSource() (func() ([]netip.AddrPort, error), error) {
	proven.Lock()
	defer proven.Unlock()
	if proven.source != nil {
		return proven.source, nil
	}
	own, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer own.Close()
	for _, source := range []func() ([]netip.AddrPort, error){fromNetstat, fromLsof} {
		if ends, _ := source(); slices.Contains(ends, netip.MustParseAddrPort(own.Addr().String())) {
			proven.source = source
			return source, nil
		}
	}
	return nil, errors.New("neither netstat nor lsof lists a port that paddock has just opened")
}

func listListeners(port int) (found []Listener, _ error) {
	source, err := provenSource()
	var ends []netip.AddrPort
	if err == nil {
		ends, err = source()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the socket table: %w", err)
	}
	for _, end := range ends {
		if port == 0 || int(end.Port()) == port {
			found = append(found, Listener{Address: end.Addr(), Port: int(end.Port()), socket: end})
		}
	}
	return found, nil
}

func findHolders(listeners []Listener, among []Process) [][]Process {
	holders := make([][]Process, len(listeners))
	if len(listeners) == 0 || len(among) == 0 {
		return holders
	}
	files, _ := listeningFiles()
	pids := map[socketName][]int{}
	for _, file := range files {
		near, _ := file.Ends()
		pids[near] = append(pids[near], file.PID)
	}
	for i, listener := range listeners {
		holders[i] = slices.DeleteFunc(slices.Clone(among), func(p Process) bool { return !slices.Contains(pids[listener.socket], p.PID) })
	}
	return holders
}

func ownConnections() ([]macformat.OpenFile, error) {
	return connected.take(func() ([]macformat.OpenFile, error) {
		return lsof("-a", "-u", strconv.Itoa(os.Geteuid()), "-iTCP", "-sTCP:ESTABLISHED")
	})
}

// IsOwnConnection reports whether the socket that connects from one loopback
// address to another belongs to this process's user.
func IsOwnConnection(from, to netip.AddrPort) bool {
	plain := func(end netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(end.Addr().Unmap(), end.Port()) }
	files, _ := ownConnections()
	return slices.ContainsFunc(files, func(file macformat.OpenFile) bool {
		near, far := file.Ends()
		return near == plain(from) && far == plain(to)
	})
}

// IsConnectedTo reports whether a connection to one of this machine's ports is
// open from anywhere but the processes that own returns.
func IsConnectedTo(ports []int, own func() ([]Process, error)) (bool, error) {
	among, ownErr := own()
	files, err := ownConnections()
	return slices.ContainsFunc(files, func(file macformat.OpenFile) bool {
		near, far := file.Ends()
		isOwn := slices.ContainsFunc(among, func(p Process) bool { return p.PID == file.PID })
		return fromAfar(near, far, ports) || toHere(near, far, ports) && !isOwn
	}), errors.Join(ownErr, err)
}
