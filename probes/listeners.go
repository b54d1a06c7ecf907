package probes

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

// A Listener is one listening TCP socket.
type Listener struct {
	Address netip.Addr
	Port    int

	socket socketName
}

// Listeners returns the TCP listeners on a port, of both address families, or
// all of them when port is 0. They are sorted by port and address.
func Listeners(port int) ([]Listener, error) {
	found, err := patiently(func() ([]Listener, error) { return listListeners(port) })
	slices.SortFunc(found, func(a, b Listener) int {
		return cmp.Or(cmp.Compare(a.Port, b.Port), a.Address.Compare(b.Address))
	})
	return found, err
}

// Holders returns, for each listener, those of the given processes that have
// it open, oldest first. The OS hides the sockets of other users.
func Holders(listeners []Listener, among []Process) [][]Process {
	holders := findHolders(listeners, among)
	for _, group := range holders {
		slices.SortFunc(group, func(a, b Process) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.PID, b.PID))
		})
	}
	return holders
}

// Owners returns the processes that hold any of the listeners, as far as the OS tells.
func Owners(listeners []Listener) []Process {
	table, err := Snapshot()
	if err != nil {
		return nil
	}
	return slices.Concat(Holders(listeners, table.All())...)
}

// DescribeHolder names the holder of a port for a message: "node (pid 12) in /src/app".
// It leaves out the command line, which may hold a secret.
func DescribeHolder(listeners []Listener) string {
	owners := Owners(listeners)
	if len(owners) == 0 {
		return "a process that the OS will not name, probably another user's"
	}
	name := fmt.Sprintf("%s (pid %d)", owners[0].Name, owners[0].PID)
	if dir := WorkingDir(owners[0].PID); dir != "" && dir != "/" {
		name += " in " + dir
	}
	return name
}
