package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNothingShippedLacksItsLicence(t *testing.T) {
	notices, err := collect("../..", "./cmd/paddock")
	if err != nil {
		t.Fatal(err)
	}
	all := ""
	for _, n := range notices {
		all += n.title + "\n" + n.text + "\n"
	}
	// purego is linked only on macOS.
	for _, want := range []string{"Go: LICENSE", "cuelang.org/go v", "github.com/ebitengine/purego v", "==> preact/LICENSE", "==> @xterm/xterm/LICENSE", "lucide.txt\nISC License"} {
		if !strings.Contains(all, want) {
			t.Errorf("no notice has %q", want)
		}
	}

	packages, err := list("../..", "./cmd/paddock", platforms[0])
	if err != nil {
		t.Fatal(err)
	}
	copyright := regexp.MustCompile(`(?i)copyright (?:\(c\) |© )?\d{4}[-\d, ]* ([\pL. ]*\pL)`)
	for _, p := range packages {
		if p.Module == nil || !p.Module.Main {
			continue
		}
		for _, name := range p.EmbedFiles {
			text, _ := os.ReadFile(filepath.Join(p.Dir, name))
			for _, match := range copyright.FindAllStringSubmatch(string(text), -1) {
				if holder, _, _ := strings.Cut(match[1], ". "); !strings.Contains(all, holder) {
					t.Errorf("%s in %s says %q, and no notice does; embed its licence beside it", name, p.Dir, match[0])
				}
			}
		}
	}
}

func TestAModuleWithNoLicenceIsAnError(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":         {Data: []byte("module shop\ngo 1.26\nrequire example.com/lib v1.0.0\nreplace example.com/lib => ./lib\n")},
		"LICENSE":        {Data: []byte("This covers only the shop.")},
		"main.go":        {Data: []byte("package main\nimport _ \"example.com/lib\"\nfunc main() {}\n")},
		"lib/go.mod":     {Data: []byte("module example.com/lib\n")},
		"lib/license.go": {Data: []byte("package lib\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := collect(dir, "."); err == nil || !strings.Contains(err.Error(), "example.com/lib v1.0.0 has no licence file") {
		t.Errorf("got %v", err)
	}
}
