//go:build unix

// Package testbed sets up the outside programs that both the tests and the benchmarks use.
package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Image is busybox, with its commands in /bin.
const Image = "localhost/box:1"

const insideVariable = "PADDOCK_TEST_OWN_NETWORK"

// InOwnNetwork runs this program again with these arguments, in a network namespace that ends with it.
// There it returns true, and here the output. So an engine's bridges and firewall rules touch nothing else.
func InOwnNetwork(tb testing.TB, args ...string) (isInside bool, output string) {
	tb.Helper()
	if os.Getenv(insideVariable) != "" {
		return true, ""
	}
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		tb.Skip("a network namespace takes root on Linux")
	}
	for _, program := range []string{"podman", "runc", "iptables", "busybox", "unshare"} {
		if _, err := exec.LookPath(program); err != nil {
			tb.Skipf("missing program: %s", program)
		}
	}
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	// Root's podman keeps its locks and its resolver's files in these two folders, whatever its storage.
	const script = `busybox ip link set lo up; mount -t tmpfs none /run; mount -t tmpfs none /dev/shm; exec "$@"`
	cmd := exec.Command("unshare", append([]string{"--net", "--mount", "sh", "-ec", script, "sh", self}, args...)...)
	cmd.Env = append(os.Environ(), insideVariable+"=1")
	text, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%v\n%s", err, text)
	}
	return false, string(text)
}

const containersConf = `
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
exit_command_delay = 1
tmp_dir = "%[1]s/tmp"
[network]
network_backend = "netavark"
network_config_dir = "%[1]s/networks"
`

const storageConf = `
[storage]
driver = "vfs"
graphroot = "%[1]s/graph"
runroot = "%[1]s/run"
`

// Podman makes an engine with storage of its own that holds Image, and returns the variables that lead to it.
func Podman(tb testing.TB) (env []string) {
	tb.Helper()
	// Podman limits the length of these paths.
	dir, err := os.MkdirTemp("", "podman")
	if err != nil {
		tb.Fatal(err)
	}
	for variable, text := range map[string]string{"CONTAINERS_CONF": containersConf, "CONTAINERS_STORAGE_CONF": storageConf} {
		path := filepath.Join(dir, variable)
		if err := os.WriteFile(path, fmt.Appendf(nil, text, dir), 0o600); err != nil {
			tb.Fatal(err)
		}
		env = append(env, variable+"="+path)
	}
	shell := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			tb.Errorf("%s: %v\n%s", script, err, strings.TrimSpace(string(output)))
		}
	}
	tb.Cleanup(func() {
		shell("podman rm --all --force --time 0")
		_ = os.RemoveAll(dir)
	})
	shell(`mkdir -p root/bin; cp "$(command -v busybox)" root/bin
		for name in sh httpd wget cat env sleep echo test ls chown stat; do ln -s busybox root/bin/$name; done
		tar -C root -c . | podman import - ` + Image)
	return append(env, "PADDOCK_CONTAINER_ENGINE=podman")
}
