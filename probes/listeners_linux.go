//go:build !maclike

package probes

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ListenersAreUnique is true here: equal Listeners are the very same socket.
const ListenersAreUnique = true

// A socketName is the inode by which a socket shows among open descriptors.
type socketName = uint64

const tcpListen = 10

func listListeners(port int) ([]Listener, error) {
	if found, err := diagListeners(port); err == nil {
		return found, nil
	}
	// Sandboxes and small kernels lack sock_diag. The text tables say the
	// same, slowly, since they walk every connection.
	return procListeners(port)
}

func diagListeners(port int) ([]Listener, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var found []Listener
	buffer := make([]byte, 32<<10)
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		if err := unix.Sendto(fd, diagRequest(family, port), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
			return nil, err
		}
		if found, err = readDiagReply(fd, buffer, port, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// diagRequest lays out nlmsghdr and inet_diag_req_v2; see sock_diag(7).
func diagRequest(family byte, port int) []byte {
	request := make([]byte, unix.SizeofNlMsghdr+56)
	binary.NativeEndian.PutUint32(request, uint32(len(request)))
	binary.NativeEndian.PutUint16(request[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	body := request[unix.SizeofNlMsghdr:]
	body[0], body[1] = family, unix.IPPROTO_TCP
	binary.NativeEndian.PutUint32(body[4:], 1<<tcpListen)
	binary.BigEndian.PutUint16(body[8:], uint16(port))
	return request
}

func readDiagReply(fd int, buffer []byte, port int, found []Listener) ([]Listener, error) {
	const diagMessageSize = 72
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			data := message.Data
			if message.Header.Type == unix.NLMSG_DONE && (len(data) < 4 || binary.NativeEndian.Uint32(data) == 0) {
				return found, nil
			}
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY || len(data) < diagMessageSize {
				return nil, errors.ErrUnsupported
			}
			listener := Listener{
				Address: netip.AddrFrom16([16]byte(data[8:24])),
				Port:    int(binary.BigEndian.Uint16(data[4:])),
				socket:  uint64(binary.NativeEndian.Uint32(data[68:])),
			}
			if data[0] == unix.AF_INET {
				listener.Address = netip.AddrFrom4([4]byte(data[8:12]))
			}
			if port == 0 || listener.Port == port {
				found = append(found, listener)
			}
		}
	}
}

func procListeners(port int) ([]Listener, error) {
	var found []Listener
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read the socket table: %w", err)
		}
		for line := range strings.Lines(string(table)) {
			if listener, ok := parseProcSocket(line); ok && (port == 0 || listener.Port == port) {
				found = append(found, listener)
			}
		}
	}
	return found, nil
}

func parseProcSocket(line string) (Listener, bool) {
	fields := strings.Fields(line)
	if len(fields) < 10 || fields[3] != "0A" {
		return Listener{}, false
	}
	local := parseProcAddress(fields[1])
	inode, _ := strconv.ParseUint(fields[9], 10, 64)
	return Listener{Address: local.Addr(), Port: int(local.Port()), socket: inode}, local.IsValid()
}

func parseProcAddress(field string) netip.AddrPort {
	host, portText, _ := strings.Cut(field, ":")
	raw, _ := hex.DecodeString(host)
	// The address is printed as 32-bit words in the machine's byte order.
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}

func findHolders(listeners []Listener, among []Process) [][]Process {
	holders := make([][]Process, len(listeners))
	position := map[string]int{}
	for i, listener := range listeners {
		position["socket:["+strconv.FormatUint(listener.socket, 10)+"]"] = i
	}
	for _, p := range among {
		descriptors, _ := readNames(procPath(p.PID, "fd"))
		for _, fd := range descriptors {
			target, _ := os.Readlink(procPath(p.PID, "fd/"+fd))
			if i, ok := position[target]; ok && (len(holders[i]) == 0 || holders[i][len(holders[i])-1].PID != p.PID) {
				holders[i] = append(holders[i], p)
			}
		}
	}
	return holders
}
