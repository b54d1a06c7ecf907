package checkout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAnyGitFilesLeaveAFolderInItsOwnCheckout(f *testing.F) {
	f.Add("ref: refs/heads/main\r\n", "[core]\n\tbare = true\n\tworktree = ../x")
	f.Fuzz(func(t *testing.T, head, config string) {
		root, _ := filepath.EvalSymlinks(t.TempDir())
		for name, text := range map[string]string{
			"tree/.git": "gitdir: ../.git/worktrees/tree", ".git/HEAD": head, ".git/config": config,
			".git/worktrees/tree/commondir": "../..", ".git/worktrees/tree/HEAD": head, ".git/worktrees/tree/gitdir": root + "/tree/.git",
		} {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		c := Of(filepath.Join(root, "tree"))
		if main := c.Main(); !c.IsLinked() || strings.Contains(c.Branch(), "\n") || main.Root != "" && main.Repository != c.Repository {
			t.Fatalf("%+v is on %q, and its main checkout is %+v", c, c.Branch(), main)
		}
	})
}
