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

// FuzzCompose holds the same of a compose file.
func FuzzCompose(f *testing.F) {
	f.Add("services:\n  db: {image: 'postgres:15', ports: ['5432:5432']}\n  web: {image: a, depends_on: [db], volumes: ['./a:/b'], environment: {U: 'postgres://db:5432/${X:-y}'}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		dir := folder(t, "compose.yaml", text)
		result, err := Convert([]string{filepath.Join(dir, "compose.yaml")}, Options{OutputDir: dir})
		if err != nil && strings.Contains(err.Error(), "does not convert to a valid file") {
			t.Fatal(err)
		}
		if project, diagnostics := spec.Parse("paddock.yaml", result.Text); err == nil && project == nil {
			t.Fatalf("%v in:\n%s", diagnostics, result.Text)
		}
	})
}
