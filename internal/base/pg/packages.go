package pg

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// InstallCommand returns how to install a major version here. Zero means any.
func InstallCommand(major int) string {
	versioned := func(separator string) string {
		if major == 0 {
			return "postgresql"
		}
		return "postgresql" + separator + strconv.Itoa(major)
	}
	if runtime.GOOS == "darwin" {
		return "brew install " + versioned("@")
	}
	if _, err := exec.LookPath("dnf"); err == nil {
		return "sudo dnf install " + versioned("") + "-server"
	}
	if major == 0 {
		return "sudo apt install postgresql"
	}
	return aptInstall(versioned("-"))
}

// inApt remembers whether apt has a package, which is slow to ask.
var inApt sync.Map

// aptInstall adds PostgreSQL's own repository for a package that the distribution lacks.
func aptInstall(name string) string {
	has, known := inApt.Load(name)
	if !known {
		description, _ := exec.Command("apt-cache", "show", name).Output()
		has = len(description) > 0
		inApt.Store(name, has)
	}
	if has.(bool) {
		return "sudo apt install " + name
	}
	return "sudo apt install postgresql-common && sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh && sudo apt install " + name
}

// Lacks reports whether an extension is known not to be installed.
func (i Install) Lacks(extension string) bool {
	if i.Dir == "" {
		return false
	}
	// Debian's server comes without pg_config at times.
	share := fmt.Sprintf("/usr/share/postgresql/%d", i.Major)
	if said, err := exec.Command(i.Program("pg_config"), "--sharedir").Output(); err == nil {
		share = strings.TrimSpace(string(said))
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(share, "extension", name+".control"))
		return err == nil
	}
	return has("plpgsql") && !has(extension)
}

// ExtensionRemedy says how to install an extension for a major version.
func ExtensionRemedy(extension string, major int) string {
	known := map[string]struct{ apt, brew string }{
		"vector": {"pgvector", "pgvector"}, "postgis": {"postgis-3", "postgis"}, "pg_cron": {"cron", "pg_cron"}, "pg_partman": {"partman", "pg_partman"},
	}
	packages, isKnown := known[extension]
	_, noApt := exec.LookPath("apt-get")
	switch {
	case isKnown && runtime.GOOS == "darwin":
		return "brew install " + packages.brew
	case isKnown && noApt == nil:
		return aptInstall(fmt.Sprintf("postgresql-%d-%s", major, packages.apt))
	default:
		return fmt.Sprintf("install the package that has it for PostgreSQL %d, or correct `extensions`", major)
	}
}
