package supervisor

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

// Detach sheds what the process has inherited from whoever started it, and
// would otherwise pass on to every unit.
func Detach() {
	unit.StandApart()
	// A limit that was meant for one command must not end the supervisor of every project.
	for _, resource := range []int{unix.RLIMIT_CPU, unix.RLIMIT_FSIZE, unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: limit.Max, Max: limit.Max})
		}
	}
	// An ignored signal stays ignored across exec, while a handled one gets its
	// default back. A script's `&` ignores SIGINT, and nohup SIGHUP.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGPIPE)

	// A test runner or make waits until its descriptors are closed. Go opens
	// its own with close-on-exec, so any without it were inherited.
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	// On macOS, ReadDir stops at a descriptor that cannot be examined, such as a kqueue.
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
