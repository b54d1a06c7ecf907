package supervisor

import (
	"encoding/json"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"golang.org/x/sys/unix"
)

// growDescriptorTable does once, and aside, what Linux otherwise does at each doubling
// of the descriptors in use, stalling whoever opens one for some tens of milliseconds.
func growDescriptorTable() {
	for least := 4095; least > 255; least /= 2 {
		if fd, err := unix.FcntlInt(2, unix.F_DUPFD_CLOEXEC, least); err == nil {
			_ = unix.Close(fd)
			return
		}
	}
}

// prepareCodecs has encoding/json study the large types of a first `up`, while the client still reads its file.
func prepareCodecs() {
	for _, value := range []any{api.ApplyRequest{}, desired.State{}, api.Accepted{}, api.Event{}} {
		_, _ = json.Marshal(value)
	}
}
