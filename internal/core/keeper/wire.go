//go:build unix

// Package keeper is the small process that holds the master of each unit's
// terminal, so that none hangs up when the supervisor dies. It never reads or
// writes a terminal: it only hands copies of the masters to the next supervisor.
package keeper

import (
	"encoding/json"
	"net"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

// Command is the hidden command of paddock that calls Run.
const Command = "keep-terminals"

const (
	callLimit    = 5 * time.Second
	noDescriptor = -1
)

// The verbs of a request. A keeper outlives upgrades, so requests and replies may only be added to.
const (
	verbHold  = "hold"
	verbList  = "list"
	verbFetch = "fetch"
	verbDrop  = "drop"
)

// Each connection carries one request and its reply.
type request struct {
	Verb string `json:"verb"`
	// Dir is the folder of the unit's record, and so stands for its project.
	Dir    string      `json:"dir,omitempty"`
	Handle unit.Handle `json:"handle,omitzero"`
}

type reply struct {
	Keeper  probes.Identity `json:"keeper"`
	Handles []unit.Handle   `json:"handles,omitempty"`
}

// socketPath is as long as the supervisor's, so it fits wherever that does.
func socketPath(dataDir string) string {
	return strings.TrimSuffix(api.SocketPath(dataDir), ".sock") + ".ttys"
}

// send writes one byte, which carries the descriptor if there is one, and then the message.
func send(conn *net.UnixConn, message any, fd int) error {
	var rights []byte
	if fd != noDescriptor {
		rights = unix.UnixRights(fd)
	}
	if _, _, err := conn.WriteMsgUnix([]byte{0}, rights, nil); err != nil {
		return err
	}
	return json.NewEncoder(conn).Encode(message)
}

// receive reads what send wrote. The caller owns the descriptor.
func receive(conn *net.UnixConn, message any) (fd int, err error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return noDescriptor, err
	}
	fd = noDescriptor
	if parts, _ := unix.ParseSocketControlMessage(control[:size]); len(parts) > 0 {
		if fds, _ := unix.ParseUnixRights(&parts[0]); len(fds) > 0 {
			fd = fds[0]
		}
	}
	if err := json.NewDecoder(conn).Decode(message); err != nil {
		_ = unix.Close(fd)
		return noDescriptor, err
	}
	return fd, nil
}
