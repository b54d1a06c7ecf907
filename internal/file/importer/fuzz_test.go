package importer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

// FuzzProcfile holds that a Procfile is refused for what it is, or gives a valid file.
func FuzzProcfile(f *testing.F) {
	for _, seed := range []string{"web: rails s -p $PORT\n# the queue\nwatch:css: a \\\n  b\nrelease: migrate", "env: x\nENV: y\n\u00e9: '${{'", "a:b:c\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := folder(t, "Procfile", text)
		result, err := Convert([]string{filepath.Join(dir, "Procfile")}, Options{OutputDir: dir})
		if err != nil {
			if strings.Contains(err.Error(), "does not convert to a valid file") {
				t.Fatal(err)
			}
			return
		}
		if project, diagnostics := spec.Parse("paddock.yaml", result.Text); project == nil || len(project.Resources) == 0 {
			t.Fatalf("%v in:\n%s", diagnostics, result.Text)
		}
	})
}
