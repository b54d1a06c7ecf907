package supervisor

import (
	"encoding/json"
	"os"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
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

// prepareForUp does, while the client still reads its file, what a first `up` would wait for:
// encoding/json studies the large types, and the patterns for secrets are compiled.
func prepareForUp() {
	for name, value := range resolve.Variables(os.Environ()) {
		redact.Masks(name, value)
	}
	for _, value := range []any{api.ApplyRequest{}, desired.State{}, api.Accepted{}, api.Event{}} {
		_, _ = json.Marshal(value)
	}
}
