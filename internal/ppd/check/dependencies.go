package check

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

func (p *plugin) dependenciesRow(uses []use) Row {
	var f findings
	pkg, err := manifest.ReadPackage(p.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.fail("", "%v", err)
	}
	var imported []string
	judged := map[string]bool{}
	for _, u := range uses {
		name := packageOf(u.specifier)
		key := fmt.Sprint(name, u.atRunTime)
		if !u.isPackage() || isHostPackage(name) || barredAs(u.specifier, u.owner) != "" || judged[key] {
			continue
		}
		judged[key] = true
		if !u.atRunTime {
			p.judgeTypes(&f, u)
			continue
		}
		switch declared, devOnly := p.declares(u.from, name); {
		case !declared && u.isCall && u.to == "":
			f.warn(u.place, "%s is not in package.json, so only a guarded require of it can work", name)
			continue
		case !declared:
			f.fail(u.place, "%s is imported but not declared; add it to dependencies in package.json", name)
		case devOnly && p.omitsDev():
			f.fail(u.place, "%s is in devDependencies, which the manifest's build leaves out; move it to dependencies", name)
		}
		imported = append(imported, name)
	}
	slices.Sort(imported)
	if len(imported) > 0 && len(p.manifest.Build) == 0 {
		f.warn(manifest.File, `there is no build, so an install from Git lacks %s; add "build": [["npm", "ci", "--omit=dev", "--ignore-scripts"]]`, listOrNone(imported))
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.Dependencies)) {
		var major int
		wanted := pkg.Dependencies[name]
		_, _ = fmt.Sscanf(strings.TrimLeft(wanted, "^~>=v "), "%d", &major)
		place := manifest.Locate(p.dir, manifest.PackageFile, "dependencies", name)
		if isHostPackage(name) || strings.HasPrefix(name, "@getpaseo/") && !judged[fmt.Sprint(name, true)] && !judged[fmt.Sprint(name, false)] {
			f.warn(place, "Paseo supplies %s; move it to devDependencies", name)
		} else if name == "@types/node" && (major >= 26 || wanted == "*" || wanted == "latest") {
			f.warn(place, `@types/node %q can break Paseo's check of type imports; pin it, as "~22"`, wanted)
		}
	}
	passed := "no runtime packages"
	if len(imported) > 0 {
		passed = "runtime packages declared: " + listOrNone(imported)
	}
	return f.headed("dependencies", passed, fmt.Sprintf("%d finding(s)", len(f.all())))
}

// judgeTypes looks at a package that is imported only for its types, which Paseo's compiler must still find.
func (p *plugin) judgeTypes(f *findings, u use) {
	name := packageOf(u.specifier)
	if !u.typeOnly || strings.HasPrefix(u.specifier, "@getpaseo/protocol/") {
		return
	}
	types := "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
	declared, devOnly := p.declares(u.from, name)
	if typesDeclared, typesDevOnly := p.declares(u.from, types); typesDeclared {
		declared, devOnly = true, typesDevOnly && (devOnly || !declared)
	}
	from := filepath.Dir(filepath.Join(p.dir, u.from))
	installed := u.to != "" || findInstalled(from, name) != "" || findInstalled(from, types) != ""
	switch {
	case !declared && !installed && len(p.manifest.Build) == 0 && !strings.HasPrefix(name, "@getpaseo/"):
		f.fail(u.place, "Could not resolve type dependency %q; Paseo needs it even for a type, so declare and install it", u.specifier)
	case !installed && !declared, devOnly && p.omitsDev(), len(p.manifest.Build) == 0:
		f.warn(u.place, "Paseo must find %s even for a type, and an install from Git may lack it; put it in dependencies, with a build", name)
	}
}

// declares looks in each package.json from a file upwards, as a plugin can be part of a workspace.
func (p *plugin) declares(file, name string) (declared, devOnly bool) {
	for _, dir := range upwards(filepath.Dir(filepath.Join(p.dir, file))) {
		pkg, _ := manifest.ReadPackage(dir)
		for _, section := range []map[string]string{pkg.Dependencies, pkg.OptionalDependencies, pkg.PeerDependencies} {
			if _, ok := section[name]; ok {
				return true, false
			}
		}
		if _, ok := pkg.DevDependencies[name]; ok {
			return true, true
		}
	}
	return false, false
}

func (p *plugin) omitsDev() bool {
	return slices.ContainsFunc(p.manifest.Build, func(argv []string) bool {
		line := strings.Join(argv, " ") + " "
		// What is pruned afterwards is gone as well.
		return strings.Contains(line, "--omit=dev ") || strings.Contains(line, "--omit dev ") || strings.Contains(line, "--production ")
	})
}

// generatesFiles reports whether the manifest's build does more than install packages.
func (p *plugin) generatesFiles() bool {
	return slices.ContainsFunc(p.manifest.Build, func(argv []string) bool {
		return len(argv) < 2 || !slices.Contains([]string{"ci", "install", "i"}, argv[1])
	})
}

func upwards(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, upwards(parent)...)
	}
	return []string{dir}
}

// findInstalled returns a path below the nearest node_modules that has it, or "".
func findInstalled(from, path string) string {
	for _, dir := range upwards(from) {
		if candidate := filepath.Join(dir, "node_modules", path); exists(candidate) {
			return candidate
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
