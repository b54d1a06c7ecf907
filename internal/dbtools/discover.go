package dbtools

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
)

// InstallerPlaces is where Debian, Fedora and the PGDG packages, a source build and Homebrew put a cluster.
var InstallerPlaces = []string{
	"/var/lib/postgresql/*/*", "/var/lib/pgsql/data", "/var/lib/pgsql/*/data", "/usr/local/pgsql/data",
	"/opt/homebrew/var/postgres*", "/usr/local/var/postgres*", "/home/linuxbrew/.linuxbrew/var/postgres*",
}

// macOS asks the user before it lets a program into these.
var guardedFolders = []string{"Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", ".Trash"}

// A Search says where to look for clusters, and which are spoken for.
type Search struct {
	Home string
	// Places holds glob patterns for data directories.
	Places []string
	// PaddockDir is paddock's data directory, and Stored all that it keeps.
	PaddockDir string
	Stored     []api.StoredData
	// Declared holds the project's clusters, and Taken all its top-level names.
	Declared []api.Cluster
	Taken    []string

	// made holds the data directories of paddock's own clusters, of any project.
	made []string
}

// Found is one cluster on this machine. What could not be learnt is nil.
type Found struct {
	DataDir string  `json:"data_dir"`
	Version *int    `json:"version"`
	Running bool    `json:"running"`
	PID     *int    `json:"pid"`
	Port    *int    `json:"port"`
	BinDir  *string `json:"bin_dir"`
	LogFile *string `json:"log_file"`
	// Account owns the data directory.
	Account *string `json:"account"`
	// YAML is an entry for under `postgres:`. Without one, Reason says why it is not offered.
	YAML   *string `json:"yaml"`
	Reason *string `json:"reason"`
}

// Discover finds running clusters in the process table, and stopped ones in a few places. It connects to none.
func Discover(search Search) ([]Found, error) {
	table, err := probes.Snapshot()
	if err != nil {
		return nil, err
	}
	for _, stored := range search.Stored {
		search.made = append(search.made, filepath.Join(stored.Path, "data"))
	}
	found := []Found{}
	add := func(dir string, server probes.Process) {
		known := slices.ContainsFunc(found, func(f Found) bool { return f.DataDir == dir || probes.SameFile(f.DataDir, dir) })
		if known || !filepath.IsAbs(dir) {
			return
		}
		if cluster, ok := examine(dir, server); ok {
			if !cluster.Running && search.isPaddocks(dir) {
				// It is given its port at each start, so its configuration does not have it.
				cluster.Port = nil
			}
			found = append(found, cluster)
		}
	}
	for _, process := range table.All() {
		if isServer(process) {
			if parent, _ := probes.Lookup(process.Parent); !isServer(parent) {
				add(cmp.Or(probes.WorkingDir(process.PID), dataDirArgument(process.PID)), process)
			}
		}
	}
	for _, dir := range search.candidates() {
		add(dir, probes.Process{})
	}
	slices.SortFunc(found, func(a, b Found) int { return strings.Compare(a.DataDir, b.DataDir) })
	search.offer(found)
	return found, nil
}

func isServer(p probes.Process) bool { return p.Name == "postgres" || p.Name == "postmaster" }

// dataDirArgument serves for another account's server, whose working directory is hidden.
func dataDirArgument(pid int) string {
	args := probes.CommandLine(pid)
	if i := slices.Index(args, "-D"); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func (s Search) candidates() (dirs []string) {
	for _, cluster := range s.Declared {
		dirs = append(dirs, cluster.Server.DataDir)
	}
	dirs = append(dirs, s.made...)
	for _, pattern := range s.Places {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	for _, parent := range []string{s.Home, filepath.Join(s.Home, "Library", "Application Support", "Postgres")} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if runtime.GOOS == "darwin" && slices.Contains(guardedFolders, entry.Name()) {
				continue
			}
			// Here a folder that cannot be read is no sign of a cluster.
			dir := filepath.Join(parent, entry.Name())
			if _, err := pg.DataMajor(dir); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// examine reads a data directory. server is the process that seems to run it, if any.
func examine(dir string, server probes.Process) (Found, bool) {
	info, err := os.Stat(dir)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return Found{}, false
	}
	found := Found{DataDir: dir}
	if err == nil {
		if account, err := user.LookupId(strconv.Itoa(int(info.Sys().(*syscall.Stat_t).Uid))); err == nil {
			found.Account = &account.Username
		}
	}
	major, err := pg.DataMajor(dir)
	if errors.Is(err, fs.ErrPermission) {
		found.Running, found.PID = server.PID != 0, optional(server.PID)
		found.Reason = new("only " + cmp.Or(api.Value(found.Account), "its owner") + " may read it")
		return found, true
	} else if err != nil {
		return found, false
	}
	found.Version = &major
	postmaster, _ := probes.ReadPostmaster(dir)
	if !postmaster.Running {
		found.Port = new(configuredPort(dir, major))
		return found, true
	}
	pid := postmaster.Process.PID
	found.Running, found.PID, found.Port, found.BinDir = true, &pid, optional(postmaster.Port), optional(binDirOf(pid))
	if info, err := os.Stat(probes.ErrorFile(pid)); err == nil && info.Mode().IsRegular() {
		found.LogFile = optional(probes.ErrorFile(pid))
	}
	return found, true
}

var (
	portSetting = lazy.Regexp(`(?mi)^\s*port\s*=?\s*'?(\d+)`)
	cellar      = lazy.Regexp(`/Cellar/([^/]+)/[^/]+/bin$`)
)

func configuredPort(dir string, major int) int {
	debian := filepath.Join("/etc/postgresql", strconv.Itoa(major), filepath.Base(dir))
	for _, home := range []string{dir, debian} {
		text, err := os.ReadFile(filepath.Join(home, "postgresql.conf"))
		if err != nil {
			continue
		}
		altered, _ := os.ReadFile(filepath.Join(dir, "postgresql.auto.conf"))
		if settings := portSetting().FindAllStringSubmatch(string(text)+"\n"+string(altered), -1); settings != nil {
			port, _ := strconv.Atoi(settings[len(settings)-1][1])
			return port
		}
		break
	}
	return 5432
}

func binDirOf(pid int) string {
	args := probes.CommandLine(pid)
	if len(args) == 0 || !filepath.IsAbs(args[0]) {
		return ""
	}
	return stableBinDir(filepath.Dir(args[0]))
}

// stableBinDir swaps Homebrew's versioned folder, which an upgrade removes, for its link.
func stableBinDir(dir string) string {
	if link := cellar().ReplaceAllString(dir, "/opt/$1/bin"); probes.SameFile(link, dir) {
		return link
	}
	return dir
}
