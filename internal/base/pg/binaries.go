// Package pg holds what the cluster kind and the database tools share: finding
// PostgreSQL's programs, and describing a server and its logins.
package pg

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An Install is a folder of server programs.
type Install struct {
	Dir   string
	Major int
}

// Program returns the path of one of its programs.
func (i Install) Program(name string) string { return filepath.Join(i.Dir, name) }

// Where Debian, Fedora and the PGDG packages, a source build, Homebrew and Postgres.app put them.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/lib64/pgsql/postgresql-*/bin", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// Installs returns every install on a PATH and in the usual places: the newest
// first, and among equals the one on the PATH.
func Installs(path string) []Install {
	dirs := filepath.SplitList(path)
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	var found []Install
	for _, dir := range dirs {
		if install, ok := installIn(dir); ok && !slices.Contains(found, install) {
			found = append(found, install)
		}
	}
	slices.SortStableFunc(found, func(a, b Install) int { return cmp.Compare(b.Major, a.Major) })
	return found
}

// majors remembers each binary's version, which costs a run of it to learn.
var majors sync.Map

func installIn(dir string) (Install, bool) {
	// A link on the PATH leads to where initdb and psql are too.
	program, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
	if err != nil || !filepath.IsAbs(program) {
		return Install{}, false
	}
	info, err := os.Stat(program)
	if err != nil {
		return Install{}, false
	}
	key := program + info.ModTime().String()
	major, known := majors.Load(key)
	if !known {
		output, _ := exec.Command(program, "--version").Output()
		// A version manager's shim answers with a version of its own.
		_, version, _ := strings.Cut(string(output), "(PostgreSQL) ")
		major, _ = strconv.Atoi(regexp.MustCompile(`^\d+`).FindString(version))
		majors.Store(key, major)
	}
	return Install{filepath.Dir(program), major.(int)}, major != 0
}

// Find returns the programs in binDir or, without one, those of a major version. Zero means the newest.
func Find(binDir string, major int, path string) (Install, error) {
	if binDir != "" {
		install, ok := installIn(binDir)
		if !ok {
			return Install{}, fmt.Errorf("its bin_dir %s holds no `postgres` that runs; correct or remove bin_dir", binDir)
		} else if major != 0 && install.Major != major {
			return Install{}, fmt.Errorf("its bin_dir %s holds PostgreSQL %d, but it needs %d; point bin_dir at PostgreSQL %[3]d, or remove it", binDir, install.Major, major)
		}
		return install, nil
	}
	var others []string
	for _, install := range Installs(path) {
		if major == 0 || install.Major == major {
			return install, nil
		}
		others = append(others, strconv.Itoa(install.Major))
	}
	if len(others) == 0 {
		return Install{}, fmt.Errorf("PostgreSQL is not installed; run `%s`, or set bin_dir", InstallCommand(major))
	}
	return Install{}, fmt.Errorf("it needs PostgreSQL %d, and only %s is installed; run `%s`, or set bin_dir", major, strings.Join(slices.Compact(others), " and "), InstallCommand(major))
}

// BehindShims returns a PATH with each folder of a version manager's shims replaced by
// the programs that they lead to from dir, since that depends on where they are run.
func BehindShims(path, dir string) string {
	dirs := filepath.SplitList(path)
	for i, shims := range dirs {
		if filepath.Base(shims) != "shims" {
			continue
		}
		cmd := exec.Command(filepath.Join(shims, "pg_config"), "--bindir")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+path)
		real, _ := cmd.Output()
		dirs[i] = strings.TrimSpace(string(real))
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// DataMajor returns the major version that made a data directory.
func DataMajor(dataDir string) (int, error) {
	text, err := os.ReadFile(filepath.Join(dataDir, "PG_VERSION"))
	if err != nil {
		return 0, err
	}
	major, _, _ := strings.Cut(strings.TrimSpace(string(text)), ".")
	return strconv.Atoi(major)
}
