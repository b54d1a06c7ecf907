package registry

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
)

const maxLockfileBytes = 64 << 20

// lockfileNames is in npm's order of preference.
func lockfileNames() []string { return []string{"npm-shrinkwrap.json", "package-lock.json"} }

func (p *precheck) checkBuild() {
	if _, present := p.manifest.Fields["build"]; !present && len(p.pkg.Dependencies) > 0 {
		p.add(Error, "build", `there are dependencies but no build to install them; add "build": [["npm", "ci", "--omit=dev", "--ignore-scripts"]]`)
	}
	for _, argv := range p.manifest.Build {
		if len(argv) == 0 {
			continue
		}
		warn := func(advice string) { p.add(Warn, "build", "%s: %s", tool.CommandLine(argv), advice) }
		switch strings.Join(argv[:min(2, len(argv))], " ") {
		case "npm install", "npm i":
			warn("use npm ci, which installs what the lockfile says")
		case "npm ci":
			if line := strings.Join(argv, " ") + " "; !strings.Contains(line, " --omit=dev ") && !strings.Contains(line, " --omit dev ") {
				warn("add --omit=dev, or every user gets your development tools")
			}
			if !slices.Contains(argv, "--ignore-scripts") && !slices.Contains(argv, "--ignore-scripts=true") {
				warn("add --ignore-scripts, or the dependencies' install scripts run")
			}
		}
		if slices.Contains([]string{"sh", "bash", "zsh"}, path.Base(argv[0])) || slices.Contains(argv, "-c") {
			warn("a shell command is hard to review; give each program its own argv array")
		}
	}
}

func (p *precheck) checkLockfile() {
	if len(p.pkg.Dependencies) == 0 {
		return
	}
	const relock = "run `npm install --package-lock-only --ignore-scripts`"
	needed := slices.Sorted(maps.Keys(p.pkg.Dependencies))
	at := slices.IndexFunc(lockfileNames(), p.exists)
	if at < 0 {
		p.add(Error, "lockfile", "there are dependencies (%s) but no package-lock.json or npm-shrinkwrap.json; %s", strings.Join(needed, ", "), relock)
		return
	}
	name := lockfileNames()[at]
	var lock struct {
		Packages map[string]struct {
			Version      string
			Dependencies map[string]string
		}
	}
	text, err := p.read(name, maxLockfileBytes)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &lock)
	}
	root, hasRoot := lock.Packages[""]
	stale := slices.DeleteFunc(needed, func(dependency string) bool {
		locked, present := root.Dependencies[dependency]
		return present && locked == p.pkg.Dependencies[dependency]
	})
	switch {
	case err != nil:
		p.add(Error, "lockfile", "cannot parse %s (%v); %s", name, err, relock)
	case !hasRoot:
		p.add(Warn, "lockfile", `%s has no packages[""] to compare with; with npm 7 or later, %s`, name, relock)
	case len(stale) > 0:
		p.add(Error, "lockfile", "%s is out of sync for %s; %s", name, strings.Join(stale, ", "), relock)
	case root.Version != "" && p.pkg.Version != "" && root.Version != p.pkg.Version:
		p.add(Warn, "lockfile", "%s has the version %s, and package.json %s; %s", name, root.Version, p.pkg.Version, relock)
	default:
		p.add(OK, "lockfile", "%s matches the dependencies of package.json", name)
	}
}
