package probes

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Postmaster is what a data directory's postmaster.pid says, checked against
// the process table.
type Postmaster struct {
	// Present is true if the file exists, and Running if it names this cluster's live server.
	Present, Running bool
	// Process is whatever has the pid now, and zero if nothing has.
	Process   Process
	DataDir   string
	StartedAt time.Time
	Port      int
	SocketDir string
	// Accepting is true once recovery is over and until a shutdown begins.
	Accepting bool
}

// ReadPostmaster reads the pid file of a data directory. See pidfile.h in PostgreSQL.
func ReadPostmaster(dataDir string) (Postmaster, error) {
	text, err := patiently(func() ([]byte, error) { return os.ReadFile(filepath.Join(dataDir, "postmaster.pid")) })
	if errors.Is(err, fs.ErrNotExist) {
		return Postmaster{}, nil
	} else if err != nil {
		return Postmaster{}, err
	}
	// The server adds lines as it starts.
	lines := append(strings.Split(string(text), "\n"), make([]string, 8)...)
	// The sign is dropped because a single-user server writes its pid negated.
	number := func(line int, most int64) int64 {
		if n, _ := strconv.ParseInt(strings.TrimSpace(lines[line-1]), 10, 64); -most <= n && n <= most {
			return max(n, -n)
		}
		return 0
	}
	status := strings.TrimSpace(lines[7])
	p := Postmaster{
		Present: true, DataDir: lines[1], StartedAt: time.Unix(number(3, math.MaxUint32), 0), Port: int(number(4, math.MaxUint16)), SocketDir: lines[4],
		Accepting: status == "ready" || status == "standby",
	}
	if p.Process, err = lookUp(int(number(1, math.MaxInt32))); isShortage(err) {
		return Postmaster{}, err
	}
	if isPostgres(p.Process) {
		dir := WorkingDir(p.Process.PID)
		p.Running = SameFile(dir, dataDir) || dir == "" && SameFile(p.DataDir, dataDir)
	}
	return p, nil
}

func isPostgres(p Process) bool {
	return !p.Zombie && (p.Name == "postgres" || p.Name == "postmaster")
}

// Postgres returns the server processes of a data directory, with or without their postmaster.
func (t *Table) Postgres(dataDir string) []Process {
	return slices.DeleteFunc(slices.Clone(t.all), func(p Process) bool {
		return !isPostgres(p) || !SameFile(WorkingDir(p.PID), dataDir)
	})
}

// SameFile reports whether two paths exist and lead to one file.
func SameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
