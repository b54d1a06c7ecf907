package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// platforms are those that .goreleaser.yaml builds for.
var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}

var licenceFile = regexp.MustCompile(`(?i)^(licen[sc]es?|copying|copyright|notice|patents|unlicense)([-._].*)?$`)

// dataHeading ends the licence at the top of an embedded file of someone else's data.
const dataHeading = "\n== Names ==\n"

// A notice is one licence, and what it covers.
type notice struct{ title, text string }

// A linked is a package as `go list` describes it. Module is nil in the standard library.
type linked struct {
	Dir        string
	EmbedFiles []string
	Module     *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// collect returns the notices of a program, sorted by title.
func collect(dir, program string) ([]notice, error) {
	texts := map[string]string{}
	for _, platform := range platforms {
		packages, err := list(dir, program, platform)
		if err != nil {
			return nil, err
		}
		for _, p := range packages {
			if err := add(texts, p); err != nil {
				return nil, err
			}
		}
	}
	var notices []notice
	for _, title := range slices.Sorted(maps.Keys(texts)) {
		notices = append(notices, notice{title, strings.TrimRight(texts[title], "\r\n")})
	}
	return notices, nil
}

func list(dir, program, platform string) (packages []linked, err error) {
	system, architecture, _ := strings.Cut(platform, "/")
	cmd := exec.Command("go", "list", "-deps", "-json=Dir,EmbedFiles,Module", program)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list what %s links on %s: %w", program, platform, err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p linked
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func add(texts map[string]string, p linked) error {
	if p.Module == nil {
		return nil
	}
	if p.Module.Main {
		return addEmbedded(texts, p)
	}
	// Debian and Homebrew move the licence out of GOROOT. This module of the Go project has the same files.
	if p.Module.Path == "golang.org/x/sys" {
		if err := addLicences(texts, "Go", p.Module.Dir, p.Module.Dir); err != nil {
			return err
		}
	}
	return addLicences(texts, p.Module.Path+" "+p.Module.Version, p.Module.Dir, p.Dir)
}

// addLicences looks in each folder from a package up to its module's root, since a part may have a licence of its own.
func addLicences(texts map[string]string, owner, root, dir string) error {
	found := false
	for ; strings.HasPrefix(dir, root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			texts[owner+": "+strings.TrimPrefix(path, root+"/")] = string(text)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file in %s, so it cannot be shipped; use a version or a build of it that has one", owner, root)
	}
	return nil
}

// addEmbedded takes the licences that lie among the files which paddock embeds.
func addEmbedded(texts map[string]string, p linked) error {
	for _, name := range p.EmbedFiles {
		path := filepath.Join(p.Dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		licence, _, isData := strings.Cut(string(text), dataHeading)
		if isData || licenceFile.MatchString(filepath.Base(name)) {
			texts["bundled: "+strings.TrimPrefix(path, p.Module.Dir+"/")] = licence
		}
	}
	return nil
}
