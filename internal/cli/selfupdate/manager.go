package selfupdate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// A Manager is a package manager. Replacing a file behind its back would leave its records wrong.
type Manager struct {
	Name string
	// Remedy says how to update with it.
	Remedy string

	// folder is part of every path that it installs to. Without one, query is run with the path added.
	folder string
	query  []string
}

var managers = []Manager{
	{Name: "Homebrew", folder: "/Cellar/", Remedy: "run `brew upgrade paddock`"},
	{Name: "Nix", folder: "/nix/store/", Remedy: "update it with Nix"},
	{Name: "mise", folder: "/mise/installs/", Remedy: "run `mise upgrade`"},
	{Name: "asdf", folder: "/.asdf/installs/", Remedy: "run `asdf install paddock latest`"},
	{Name: "dpkg", query: []string{"dpkg-query", "--search"}, Remedy: "run `sudo dpkg -i` on the newer .deb from " + releasesPage},
	{Name: "rpm", query: []string{"rpm", "--query", "--file"}, Remedy: "run `sudo rpm -U` on the newer .rpm from " + releasesPage},
	{Name: "pacman", query: []string{"pacman", "--query", "--owns"}, Remedy: "update its package with pacman, or with your AUR helper"},
}

const queryLimit = time.Minute

// managerOf returns nil for a file that no package manager owns.
func managerOf(ctx context.Context, path string) (*Manager, error) {
	for _, manager := range managers {
		owns, err := manager.owns(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("cannot tell whether %s owns %s: %v; see why `%s` fails on it", manager.Name, path, err, strings.Join(manager.query, " "))
		} else if owns {
			return &manager, nil
		}
	}
	return nil, nil
}

func (m Manager) owns(ctx context.Context, path string) (bool, error) {
	if m.folder != "" {
		return strings.Contains(path, m.folder), nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	query := exec.CommandContext(ctx, m.query[0], m.query[1:]...)
	query.Args = append(query.Args, path)
	err := query.Run()
	// Each exits with 1 for a file that is not its own.
	if errors.Is(err, exec.ErrNotFound) || query.ProcessState.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}
