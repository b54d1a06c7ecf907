package resolve

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/spec"
)

// A Worktree is what a Scope needs to know of a linked worktree.
type Worktree struct {
	// Holds reports whether a path lies in it.
	Holds func(path string) bool
	// Borrowed returns the main checkout's copy of an ignored file that is absent here, or "".
	Borrowed func(path string) string
	// Foreign names the port or data of another checkout that a variable holds, or returns "".
	// With dataOnly, the port of a server that keeps no data does not count.
	Foreign func(name, value string, dataOnly bool) string
}

// locate returns where an env file is read from, and whether that is the main checkout.
func (s *Scope) locate(file spec.EnvFile) (path string, borrowed bool, err error) {
	path, err = s.Path(file.Repo, file.Path.Path)
	if err != nil || s.Worktree == nil {
		return path, false, err
	}
	if theirs := s.Worktree.Borrowed(path); theirs != "" {
		return theirs, true, nil
	}
	// It may be named there outright, or be a link to there.
	real, _ := filepath.EvalSymlinks(path)
	return path, real != "" && !s.Worktree.Holds(real), nil
}

// BorrowedFiles returns the env files that are absent here, and so are read from the main checkout.
func (s *Scope) BorrowedFiles(declared spec.Environment) (names []string) {
	for _, file := range declared.Files {
		if path, err := s.Path(file.Repo, file.Path.Path); err == nil && s.Worktree != nil && s.Worktree.Borrowed(path) != "" {
			name, _ := filepath.Rel(s.Location.Dir, path)
			names = append(names, name)
		}
	}
	return names
}

// checkOwn refuses a value that would lead a process to another checkout. lender is the main
// checkout's file that it comes from, or "" for one of this checkout's, which may name what keeps no data.
func (s *Scope) checkOwn(name, value, lender string) error {
	if s.Worktree == nil {
		return nil
	}
	switch foreign := s.Worktree.Foreign(name, value, lender == ""); {
	case foreign == "":
		return nil
	case lender == "":
		return fmt.Errorf("%s holds %s; set it under `env` with a reference, such as ${{ ID.url }}, or add that server to `worktrees.share`", name, foreign)
	default:
		return fmt.Errorf("%s in the main checkout's %s holds %s; set %[1]s under `env` with a reference, such as ${{ ID.url }}", name, lender, foreign)
	}
}

var (
	loopback      = `(?:localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1?\]|host\.docker\.internal)`
	addressedPort = lazy.Regexp(`(?i)(?:` + loopback + `:|\bport=)(\d+)`)
	bareURL       = lazy.Regexp(`(?i)^(?:jdbc:)?([a-z]+)[a-z0-9+]*://(?:[^/@]*@)?` + loopback + `?(?:[/?]|$)`)
	defaultPorts  = map[string]int{"postgres": 5432, "postgresql": 5432, "postgis": 5432, "mysql": 3306, "mariadb": 3306, "redis": 6379, "nats": 4222, "amqp": 5672, "mongodb": 27017}
)

// PortsIn returns the ports of this machine that a variable leads to.
func PortsIn(name, value string) (ports []int) {
	// A plain PORT is the process's own.
	if number, err := strconv.Atoi(value); err == nil && name != "PORT" && strings.HasSuffix(name, "PORT") {
		return []int{number}
	}
	for _, match := range addressedPort().FindAllStringSubmatch(value, -1) {
		number, _ := strconv.Atoi(match[1])
		ports = append(ports, number)
	}
	if match := bareURL().FindStringSubmatch(value); match != nil && len(ports) == 0 && defaultPorts[strings.ToLower(match[1])] != 0 {
		ports = append(ports, defaultPorts[strings.ToLower(match[1])])
	}
	return ports
}
