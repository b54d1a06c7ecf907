package watch

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"testing"

	"pgregory.net/rapid"
)

func TestFolderFoundBeforeItsMoveIsHeardOf(t *testing.T) {
	b := newSandbox(t, "old/keep.txt")
	b.globs("**/*.go")
	resume := b.stall()
	b.must(os.Mkdir(b.path("new"), 0o755))
	b.rename("old", "new/moved")
	b.write("last.go")
	resume()
	b.await("last.go")
	b.write("new/moved/main.go")
	b.await("new/moved/main.go")
}

func TestEveryFolderIsWatchedAfterChurn(t *testing.T) {
	type step struct{ action, folder, other string }
	folder := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 3), func(s []string) string { return path.Join(s...) })
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		action := rapid.SampledFrom([]string{"make", "move", "remove"}).Draw(t, "action")
		return step{action, folder.Draw(t, "folder"), folder.Draw(t, "other")}
	}), 200, 200)

	for seed := range 6 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			b := newSandbox(t)
			b.globs("**/*.go")
			for _, s := range steps.Example(seed) {
				switch s.action {
				case "make":
					b.must(os.MkdirAll(b.path(s.folder), 0o755))
				case "move":
					_ = os.Rename(b.path(s.folder), b.path(s.other)) // many drawn moves are impossible
				case "remove":
					b.must(os.RemoveAll(b.path(s.folder)))
				}
			}
			b.must(fs.WalkDir(os.DirFS(b.root), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					b.write(path.Join(name, "new.go"))
					b.await(path.Join(name, "new.go"))
				}
				return err
			}))
		})
	}
}
