//go:build unix

package engine

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/runtime/unit"
)

// A Run is one container to start.
type Run struct {
	// PIDFile is for an engine that WritesPIDFiles.
	PIDFile                        string
	Name, Owner, Resource, Network string
	Image                          string
	// Entrypoint is nil for the image's own.
	Entrypoint, Command       []string
	Env                       map[string]string
	Ports                     []Port
	Mounts                    []Mount
	User, Workdir, StopSignal string
	// Gateway, if set, is the address that HostName leads to.
	Gateway string
	TTY     bool
	// Extra goes before the image, as it is.
	Extra []string
}

// A Port is published on loopback.
type Port struct{ Outer, Inner int }

// A Mount is of a volume or, if Source is an absolute path, of that.
type Mount struct {
	Source, Target string
	ReadOnly       bool
}

// Attached returns the command that starts the container, and passes on its output and exit
// code. It writes the variables to envFile, so that no value is on a command line.
func (e Engine) Attached(run Run, envFile string) (unit.Command, error) {
	command := e.Command("run", "--rm", "--pull", "never", "--name", run.Name, "--env-file", envFile,
		"--label", ownerLabel+"="+run.Owner, "--label", resourceLabel+"="+run.Resource, "--network", run.Network, "--network-alias", run.Resource)
	add := func(args ...string) { command.Args = append(command.Args, args...) }
	addIfSet := func(flag, value string) {
		if value != "" {
			add(flag + "=" + value)
		}
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(run.Env)) {
		if entry := name + "=" + run.Env[name]; fitsEnvFile(entry) {
			lines.WriteString(entry + "\n")
		} else {
			// Given only a name, the engine takes the value from its own environment.
			add("--env", name)
			command.Env = append(slices.Clip(command.Env), entry)
		}
	}
	for _, port := range run.Ports {
		add("--publish", fmt.Sprintf("127.0.0.1:%d:%d", port.Outer, port.Inner))
	}
	for _, mount := range run.Mounts {
		add("--mount", mount.String())
	}
	addIfSet("--user", run.User)
	addIfSet("--workdir", run.Workdir)
	addIfSet("--stop-signal", run.StopSignal)
	if run.Gateway != "" {
		add("--add-host", HostName+":"+run.Gateway)
	}
	if run.TTY {
		add("--interactive", "--tty")
	}
	if e.IsPodman {
		// It would pass the caller's proxy variables in.
		add("--http-proxy=false")
	}
	if run.PIDFile != "" {
		ForgetStart(run.PIDFile)
		add("--pidfile", run.PIDFile, "--cidfile", run.PIDFile+idSuffix)
	}
	// The flag takes one word, so the rest of an entrypoint goes before the command.
	first := min(1, len(run.Entrypoint))
	if run.Entrypoint != nil {
		add("--entrypoint=" + strings.Join(run.Entrypoint[:first], ""))
	}
	add(slices.Concat(run.Extra, []string{"--", run.Image}, run.Entrypoint[first:], run.Command)...)
	return command, os.WriteFile(envFile, []byte(lines.String()), 0o600)
}

// fitsEnvFile goes by the engines' readers, which take lines of UTF-8 under 64 KiB, with no quoting.
func fitsEnvFile(entry string) bool {
	return len(entry) < 60<<10 && utf8.ValidString(entry) && !strings.ContainsAny(entry, "\r\n")
}

// String is the value of --mount, which is a line of CSV.
func (m Mount) String() string {
	cells := []string{"type=volume", "source=" + m.Source, "target=" + m.Target}
	if strings.HasPrefix(m.Source, "/") {
		cells[0] = "type=bind"
	}
	if m.ReadOnly {
		cells = append(cells, "readonly")
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{cells})
	return strings.TrimSuffix(line.String(), "\n")
}

// Exec returns the command that runs another inside a container, after these flags.
func (e Engine) Exec(container string, flags []string, args ...string) unit.Command {
	return e.Command(slices.Concat([]string{"exec"}, flags, []string{container}, args)...)
}
