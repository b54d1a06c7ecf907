package paddock_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/paddock-run/paddock"

// mayImport says what of this module each folder may import, besides itself and what lies in it.
var mayImport = map[string][]string{
	".":         {},
	"spec":      {"."},
	"probes":    {},
	"reconcile": {"spec"},
	"runtime":   {"probes"},
	"plugins":   {".", "spec", "probes", "reconcile", "runtime", "internal"},
	"internal":  {".", "spec", "probes", "reconcile", "runtime", "plugins", "examples", "npm"},
	"cmd":       {".", "spec", "probes", "reconcile", "runtime", "plugins", "internal"},
	"bench":     {".", "spec", "probes", "reconcile", "runtime", "plugins", "internal"},
	"examples":  {},
	"npm":       {},
}

// kinds know the service only through internal/core/kind, and its adapters not at all.
var (
	kinds      = []string{"plugins/process", "plugins/postgres", "plugins/ppd"}
	aboveKinds = []string{"internal/engine/service", "internal/supervisor", "internal/core/client", "internal/web", "internal/mcp", "internal/cli/render", "internal/cli/console"}
)

// files returns the project's own files with a suffix.
func files(t *testing.T, suffix string) (found []string) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata", "dist"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			found = append(found, name)
		}
		return nil
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("found no %s file: %v", suffix, err)
	}
	return found
}

func TestImportsPointOneWay(t *testing.T) {
	top := func(dir string) string { first, _, _ := strings.Cut(dir, "/"); return first }
	for _, name := range files(t, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		dir := path.Dir(name)
		allowed, known := mayImport[top(dir)]
		if !known || dir == "runtime" {
			t.Errorf("%s is in a folder that has no place in the layout", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			rest, isOurs := strings.CutPrefix(imported, module)
			if imported = path.Clean("./" + rest); !isOurs || strings.HasSuffix(name, "_test.go") {
				continue
			}
			isKind := slices.Contains(kinds, dir)
			if top(imported) != top(dir) && !slices.Contains(allowed, top(imported)) || isKind && (slices.Contains(aboveKinds, imported) || slices.Contains(kinds, imported)) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	}
}
