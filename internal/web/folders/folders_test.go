package folders

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAPathIsWrittenRelativeWhenItIsNear(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	const base = "/home/me/src/org/shop"
	for path, want := range map[string]string{
		base: ".", base + "/web": "web", "/home/me/src/api": "../../api", "/home/me/pg": "~/pg", "/srv/api": "/srv/api",
		base + "/~": "./~", base + "/${{ x }}": "$${{ x }}",
	} {
		written := Written(base, path)
		if back, err := Resolve(base, written); written != want || back != path {
			t.Errorf("%s is written %q, want %q, and reads as %q, %v", path, written, want, back, err)
		}
	}
	if got := Written("/app", "/srv/api"); got != "/srv/api" {
		t.Errorf("got %s for a path that shares only the root", got)
	}
}

func TestAFolderOffersItsScriptsAndTheNamesInItsEnvFiles(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"pnpm-lock.yaml": "", "web/package.json": `{"scripts": {"dev": "vite", "a b": "x", "//": []}}`, "web/src/x": "",
		"web/.env": "KEY=hunter2\nhunter2==\n", "web/.env.local": "BAD='hunter2", "web/.env.example": "KEY=",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(root, "web", "pipe.env"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"web": `"written":"web","folders":["src"],"cut":false,"has_project":false,` +
			`"scripts":[{"name":"dev","text":"vite","command":"pnpm run dev"},{"name":"a b","text":"x","command":"pnpm run 'a b'"}],` +
			`"env_files":[{"written":"web/.env","names":["KEY"]},{"written":"web/.env.local","names":[]}]`,
		"${{ env.WEB || 'web' }}": `"written":"web"`,
		"${{ env.WEB }}":          "depends on env.WEB",
		"web/.env":                "not a directory",
		"web/pipe.env":            "not a directory",
		"gone":                    "no such file",
	} {
		got, _ := json.Marshal(Look(Request{Base: []string{root}, Path: path}))
		if !strings.Contains(string(got), want) || strings.Contains(string(got), "hunter2") {
			t.Errorf("%s: want %s in %s", path, want, got)
		}
	}
}
