package paddock_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/paddock-run/paddock"

// mayImport says what of this module each folder may import, besides what lies in it.
// A package goes by the longest key that it lies under.
var mayImport = map[string][]string{
	".":         {},
	"examples":  {},
	"npm":       {},
	"packaging": {},
	"spec":      {"."},
	"probes":    {},
	"reconcile": {"spec"},
	"runtime":   {"probes"},

	"internal/base":    {"probes", "runtime"},
	"internal/core":    belowCore,
	"internal/dbtools": upToCore,
	"internal/ppd":     slices.Concat(upToCore, []string{"examples", "npm"}),
	"internal/file":    upToCore,
	"internal/engine":  upToFile,

	"internal/web":     belowAdapters,
	"internal/mcp":     belowAdapters,
	"internal/proxy":   belowAdapters,
	"internal/cli":     belowAdapters,
	"internal/desktop": belowAdapters,

	"internal/supervisor": everything,
	"internal/compat":     everything,
	"internal/testbed":    {},
	"cmd":                 everything,
	"bench":               everything,

	// The fault test's judge shares no code with what it judges.
	"internal/testbed/oracle": {},

	// A kind knows the engine only through internal/core/kind. Steps are clients of the supervisor.
	"plugins/process":   upToCore,
	"plugins/postgres":  upToCore,
	"plugins/container": slices.Concat(upToCore, []string{"plugins/process"}),
	"plugins/ppd":       slices.Concat(upToCore, []string{"internal/ppd"}),
	"plugins/pipeline":  upToCore,
	"plugins/release":   slices.Concat(upToCore, []string{"plugins/pipeline", "internal/ppd/manifest"}),
}

var (
	belowCore     = []string{".", "spec", "probes", "reconcile", "runtime", "internal/base"}
	upToCore      = slices.Concat(belowCore, []string{"internal/core"})
	upToFile      = slices.Concat(upToCore, []string{"internal/file"})
	belowAdapters = slices.Concat(upToFile, []string{"internal/engine", "internal/dbtools", "internal/ppd"})
	everything    = slices.Concat(belowCore, []string{"internal", "plugins"})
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

func liesUnder(dir, folder string) bool { return dir == folder || strings.HasPrefix(dir, folder+"/") }

func TestImportsPointOneWay(t *testing.T) {
	for _, name := range files(t, ".go") {
		layer := ""
		for folder := range mayImport {
			if liesUnder(path.Dir(name), folder) && len(folder) > len(layer) {
				layer = folder
			}
		}
		if layer == "" {
			t.Errorf("%s is in a folder that has no place in the layout", name)
		}
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			rest, isOurs := strings.CutPrefix(imported, module)
			holdsIt := func(folder string) bool { return liesUnder(path.Clean("./"+rest), folder) }
			if isOurs && !holdsIt(layer) && !slices.ContainsFunc(mayImport[layer], holdsIt) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	const most = 15
	if folders, err := os.ReadDir("internal"); err != nil || len(folders) > most {
		t.Errorf("internal/ has %d folders, and may have %d: %v", len(folders), most, err)
	}
}

func TestTheEngineNamesNoKind(t *testing.T) {
	namesAKind := regexp.MustCompile(`(?i:postgres|dev_?daemon|redis|docker)|spec\.Kind[A-Z]|spec\.Process\b|[a-z]\.Container\b|resource\.Process\b|"process"`)
	for _, name := range files(t, ".go") {
		if !liesUnder(name, "internal/engine") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := os.ReadFile(name)
		if found := namesAKind.Find(text); found != nil || err != nil {
			t.Errorf("%s names a kind: %s %v", name, found, err)
		}
	}
}

func TestTheTrayLinksNoKind(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", "./cmd/paddock-tray").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"/pgx", "/esbuild", module + "/plugins/", module + "/internal/engine/service"} {
		if strings.Contains(string(linked), heavy) {
			t.Errorf("the tray links %s", heavy)
		}
	}
}
