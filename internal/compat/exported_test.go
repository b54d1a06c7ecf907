package compat

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/paddock-run/paddock"

// checkExportedGo compares the public packages with each release's, which are stored as compiler export data.
func checkExportedGo(t *testing.T, built build) {
	current := loadPublicPackages(t, built.source)
	if *newRelease != "" {
		writePackages(t, current)
		must(t, os.WriteFile(recordPath(*newRelease, "go-results.txt"), []byte(fieldsOfInternalResults(current).String()), 0o644))
		return
	}
	for _, release := range releases(t) {
		found := breaks(readFacts(t, release, "go-results"), fieldsOfInternalResults(current))
		for _, old := range readPackages(t, release) {
			found = append(found, packageBreaks(old, current)...)
		}
		reportBreaks(t, release, found)
	}
}

func packageBreaks(old *types.Package, current []*types.Package) (found []string) {
	i := slices.IndexFunc(current, func(p *types.Package) bool { return p.Path() == old.Path() })
	if i < 0 {
		return []string{"Go package " + old.Path() + " is gone"}
	}
	for _, change := range apidiff.Changes(old, current[i]).Changes {
		if !change.Compatible && !onlyInternalTypesDiffer(change.Message) {
			found = append(found, "Go package "+old.Path()+": "+change.Message)
		}
	}
	return found
}

var (
	typeChange   = regexp.MustCompile(`: changed from (.+) to (.+)$`)
	internalType = regexp.MustCompile(regexp.QuoteMeta(module) + `(/\w+)*/internal(/[\w-]+)*\.\w+`)
)

// onlyInternalTypesDiffer excuses a signature in which an internal type has moved or been renamed.
// No outside program can name such a type.
func onlyInternalTypesDiffer(message string) bool {
	sides := typeChange.FindStringSubmatch(message)
	return sides != nil && internalType.MatchString(message) &&
		internalType.ReplaceAllString(sides[1], "_") == internalType.ReplaceAllString(sides[2], "_")
}

// fieldsOfInternalResults finds what apidiff does not look at: a program that is handed
// an internal struct can read its fields without naming its type.
func fieldsOfInternalResults(public []*types.Package) facts {
	found := facts{}
	for _, function := range exportedFunctions(public) {
		for result := range function.Signature().Results().Variables() {
			resultType := elementOf(result.Type())
			structure, isStruct := resultType.Underlying().(*types.Struct)
			if !isStruct || !internalType.MatchString(resultType.String()) {
				continue
			}
			for field := range structure.Fields() {
				if field.Exported() {
					found.add(subject{goField, "the result of " + function.FullName(), field.Name()}, internalType.ReplaceAllString(field.Type().String(), "_"))
				}
			}
		}
	}
	return found
}

// elementOf looks through pointers, slices and maps.
func elementOf(t types.Type) types.Type {
	if container, ok := types.Unalias(t).(interface{ Elem() types.Type }); ok {
		return elementOf(container.Elem())
	}
	return types.Unalias(t)
}

// exportedFunctions includes the methods of exported types.
func exportedFunctions(public []*types.Package) (functions []*types.Func) {
	for _, p := range public {
		for _, name := range p.Scope().Names() {
			if !token.IsExported(name) {
				continue
			}
			switch declared := p.Scope().Lookup(name).(type) {
			case *types.Func:
				functions = append(functions, declared)
			case *types.TypeName:
				if named, ok := declared.Type().(*types.Named); ok {
					functions = slices.AppendSeq(functions, named.Methods())
				}
			}
		}
	}
	return slices.DeleteFunc(functions, func(f *types.Func) bool { return !f.Exported() })
}

// loadPublicPackages loads for Linux on any machine, so that one record serves all.
func loadPublicPackages(t *testing.T, source string) (public []*types.Package) {
	var paths []string
	for name := range strings.FieldsSeq(runIn(t, source, "go", "list", "-f", `{{if and (ne .Name "main") .GoFiles}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(name+"/", "/internal/") {
			paths = append(paths, name)
		}
	}
	config := &packages.Config{Dir: source, Mode: packages.NeedName | packages.NeedTypes, Env: append(os.Environ(), "GOOS=linux")}
	loaded, err := packages.Load(config, paths...)
	must(t, err)
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatalf("cannot load %s: %v", p.PkgPath, p.Errors)
		}
		public = append(public, p.Types)
	}
	return public
}

// writePackages stores each package as go/FOLDER/export, as the apidiff command would.
func writePackages(t *testing.T, public []*types.Package) {
	for _, p := range public {
		var data bytes.Buffer
		// With an empty file set, no path of this machine is stored.
		must(t, gcexportdata.Write(&data, token.NewFileSet(), p))
		file := recordPath(*newRelease, "go", strings.TrimPrefix(p.Path(), module), "export")
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, data.Bytes(), 0o644))
	}
}

func readPackages(t *testing.T, release string) (public []*types.Package) {
	stored := os.DirFS(recordPath(release, "go"))
	must(t, fs.WalkDir(stored, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "export" {
			return err
		}
		data, err := fs.ReadFile(stored, name)
		must(t, err)
		p, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, path.Join(module, path.Dir(name)))
		if err != nil {
			return fmt.Errorf("cannot read the exported Go of %s: %w; if the format has changed, record that release again", release, err)
		}
		public = append(public, p)
		return nil
	}))
	return public
}

func TestOnlyInternalTypesMayMove(t *testing.T) {
	for message, excused := range map[string]bool{
		"Open: changed from func(@/internal/a.Host) error to func(@/internal/b/c.Site) error":    true,
		"Open: changed from func(@/internal/a.Host) error to func(@/internal/b.Host, int) error": false,
		"Load: changed from func(string) to func(@/internal/a.Path)":                             false,
		"Load: changed from func(@/spec.Step) to func(@/internal/a.Step)":                        false,
		"Load: removed": false,
	} {
		if got := onlyInternalTypesDiffer(strings.ReplaceAll(message, "@", module)); got != excused {
			t.Errorf("%s: excused is %v, want %v", message, got, excused)
		}
	}
}
