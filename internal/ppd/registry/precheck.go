package registry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

// AreaGit is the area of the findings that a commit would put right.
const AreaGit = "git"

const maxOverviewBytes = 1 << 20

type precheck struct {
	Findings
	plugin   tool.Shell
	manifest manifest.Manifest
	// pkg is empty if there is no package.json.
	pkg manifest.Package
}

// Precheck finds what the registry's reviewer would send back. It uses no network.
func Precheck(ctx context.Context, plugin tool.Shell) Findings {
	p := precheck{plugin: plugin}
	var err error
	if p.manifest, err = manifest.Read(plugin.Dir); err != nil {
		return Findings{{Error, "manifest", err.Error()}}
	}
	if p.pkg, err = manifest.ReadPackage(plugin.Dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Findings{{Error, "package", err.Error()}}
	}
	p.checkManifest()
	p.checkMedia()
	p.checkBuild()
	p.checkLockfile()
	p.checkOverview()
	p.checkGit(ctx)
	return p.Findings
}

func (p *precheck) exists(name string) bool {
	_, err := os.Stat(filepath.Join(p.plugin.Dir, name))
	return err == nil
}

// read refuses what would block, or take long.
func (p *precheck) read(name string, limit int64) ([]byte, error) {
	path := filepath.Join(p.plugin.Dir, name)
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return nil, fmt.Errorf("%s must be a plain file of at most %d MiB", name, limit>>20)
	}
	return os.ReadFile(path)
}

func (p *precheck) checkManifest() {
	// What Paseo refuses, the registry does too.
	for _, problem := range p.manifest.Problems {
		area := "manifest"
		if slices.Contains([]string{"media", "icon", "build"}, problem.Key) {
			area = problem.Key
		}
		p.add(Error, area, "%s", problem.Message)
	}
	if p.manifest.Description == "" && p.pkg.Description == "" {
		p.add(Warn, "manifest", "there is no description; give one sentence in %s, or for npm in %s", manifest.File, manifest.PackageFile)
	}
	if p.manifest.Name == "" && !p.manifest.AdmitsStrictPaseo() {
		p.add(Warn, "manifest", "there is no name, so the listing makes one from the id")
	}
}

func (p *precheck) checkOverview() {
	text, err := p.read(overviewName, maxOverviewBytes)
	if errors.Is(err, fs.ErrNotExist) {
		p.add(Warn, "overview", "there is no %s, so the reviewer writes your listing's page", overviewName)
		return
	} else if err != nil {
		p.add(Error, "overview", "%v", err)
		return
	}
	found := lintOverview(string(text))
	p.Findings = append(p.Findings, found...)
	if len(found) == 0 {
		p.add(OK, "overview", "%s keeps to the registry's rules", overviewName)
	}
	p.checkShipped("overview", overviewName)
}

func (p *precheck) checkGit(ctx context.Context) {
	if p.plugin.Ask(ctx, "rev-parse", "--is-inside-work-tree") != "true" {
		p.add(Warn, AreaGit, "this is not a Git repository, and a Git listing pins a commit")
		return
	}
	names := slices.Concat([]string{manifest.File, overviewName, manifest.PackageFile}, lockfileNames())
	tracked := strings.Split(p.plugin.Ask(ctx, append([]string{"ls-files", "--"}, names...)...), "\n")
	for _, name := range names {
		if p.exists(name) && !slices.Contains(tracked, name) {
			p.add(Error, AreaGit, "%s is not committed, so the commit that is listed would lack it", name)
		}
	}
	var dirty []string
	status := p.plugin.Ask(ctx, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--"}, names...)...)
	for entry := range strings.SplitSeq(status, "\x00") {
		if entry != "" {
			dirty = append(dirty, filepath.Base(entry[len("XY "):]))
		}
	}
	if len(dirty) > 0 {
		p.add(Warn, AreaGit, "there are uncommitted changes to %s", strings.Join(dirty, ", "))
	}
	if origin := originOf(ctx, p.plugin); origin == "" {
		p.add(Warn, AreaGit, "there is no remote named origin; add the plugin's repository on GitHub")
	} else if githubOwner(origin) == "" {
		p.add(Warn, AreaGit, "origin (%s) is not GitHub; the registry lists only public GitHub repositories and npm packages", origin)
	}
}

func tagOfPackage(dir string) (string, error) {
	pkg, err := manifest.ReadPackage(dir)
	if err == nil && pkg.Version == "" {
		err = fmt.Errorf("%s has no version", manifest.PackageFile)
	}
	if err != nil {
		return "", fmt.Errorf("%w; name the release with --tag", err)
	}
	return "v" + pkg.Version, nil
}
