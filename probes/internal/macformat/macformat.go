// Package macformat reads what macOS and its tools print. It makes no system call, so it is tested everywhere.
package macformat

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

// An OpenFile is a descriptor that lsof lists.
type OpenFile struct {
	PID int
	// Type is such as IPv4, IPv6 or FIFO.
	Type, Name string
}

// Lsof reads the output of `lsof -Fptn`: a field on each line, after the letter that says which.
func Lsof(output string) (files []OpenFile) {
	var file OpenFile
	for line := range strings.SplitSeq(output, "\n") {
		if line == "" {
			continue
		}
		switch value := line[1:]; line[0] {
		case 'p':
			file.PID, _ = strconv.Atoi(value)
		case 't':
			file.Type = value
		case 'n':
			file.Name = value
			files = append(files, file)
		}
	}
	return files
}

// Ends returns a socket's own address, and its peer's if it has one.
func (f OpenFile) Ends() (near, far netip.AddrPort) {
	own, peer, _ := strings.Cut(f.Name, "->")
	return endOf(own, ':', f.Type == "IPv4"), endOf(peer, ':', f.Type == "IPv4")
}

// Netstat returns the listeners in the output of `netstat -anW -p tcp`, whose lines are such as "tcp4 0 0 127.0.0.1.5432 *.* LISTEN".
func Netstat(output string) (listeners []netip.AddrPort) {
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); len(fields) >= 6 && fields[5] == "LISTEN" {
			if end := endOf(fields[3], '.', fields[0] == "tcp4"); end.IsValid() {
				listeners = append(listeners, end)
			}
		}
	}
	return listeners
}

// endOf leaves out a zone, which the two tools spell differently.
func endOf(text string, separator byte, isIPv4 bool) netip.AddrPort {
	at := strings.LastIndexByte(text, separator)
	port, err := strconv.ParseUint(text[at+1:], 10, 16)
	if at < 0 || err != nil {
		return netip.AddrPort{}
	}
	address, _ := netip.ParseAddr(strings.Trim(text[:at], "[]"))
	if text[:at] == "*" && isIPv4 {
		address = netip.IPv4Unspecified()
	} else if text[:at] == "*" {
		address = netip.IPv6Unspecified()
	}
	return netip.AddrPortFrom(address.WithZone("").Unmap(), uint16(port))
}

// StartStrings splits kern.procargs2: a count, the program's path, padding, the arguments and then the environment.
// The kernel leaves the environment out for Apple's own programs.
func StartStrings(raw []byte) (args, env []string) {
	if len(raw) < 4 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(raw[4:], []byte{0})
	all := strings.Split(string(bytes.TrimLeft(rest, "\x00")), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(all))
	for _, entry := range all[count:] {
		// What follows an empty entry is for the loader.
		if entry == "" {
			break
		}
		env = append(env, entry)
	}
	return all[:count], env
}
