// Package program finds a server's program where installers put it, and says how to install one.
package program

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Find returns the folder of a program: the first on a PATH that has it, or else the last
// match of a pattern, which is usually the newest. A link to one of except does not count.
func Find(name, path string, patterns, except []string) (dir string, found bool) {
	dirs := filepath.SplitList(path)
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	for _, dir := range dirs {
		real, err := filepath.EvalSymlinks(filepath.Join(dir, name))
		if err != nil || !filepath.IsAbs(dir) || slices.Contains(except, filepath.Base(real)) {
			continue
		}
		if info, err := os.Stat(real); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return dir, true
		}
	}
	return "", false
}

// InstallCommand returns the command that installs a program here, given its package under
// each of apt, dnf, brew and conda. It is empty if there is none to suggest.
func InstallCommand(packages map[string]string) string {
	managers := []struct{ key, program, command string }{
		{"apt", "apt-get", "sudo apt install "}, {"dnf", "dnf", "sudo dnf install "},
		{"brew", "brew", "brew install "}, {"conda", "conda", "conda install -c conda-forge "},
	}
	fallback := ""
	for _, manager := range managers {
		name := packages[manager.key]
		if name == "" || runtime.GOOS == "darwin" && manager.key != "brew" {
			continue
		}
		if _, err := exec.LookPath(manager.program); err == nil {
			return manager.command + name
		}
		fallback = manager.command + name
	}
	return fallback
}
