package watch

import (
	"os"
	"slices"
	"testing"
	"time"
)

func (b *sandbox) sources(patterns ...string) {
	b.Helper()
	_, err := b.watcher.Sources(b.root, patterns, func(paths []string) {
		for _, path := range paths {
			b.record(path)
		}
	})
	b.must(err)
}

var notSources = []string{
	"src/.a.py.swp", "src/a.py~", "src/4913", "src/.DS_Store", "src/.#a.py", "src/#a.py#", "src/__pycache__/a.pyc",
	"src/env/pyvenv.cfg", "src/env/lib/a.py", "src/conda/conda-meta/history", "src/conda/a.py", "src/worktree/.git", "src/worktree/a.py",
}

func TestSourcesLeavesOutWhatNobodyEdits(t *testing.T) {
	b := newSandbox(t, append([]string{".git/HEAD", "src/a.py"}, notSources...)...)
	b.sources("src")
	b.awaitFolders(".", "src")
	b.write(notSources...)
	b.write("src/a.py", "src/b.py")
	b.expectFirst("src/a.py")
	b.await("src/b.py")
}

func TestANewCheckoutIsLeftOut(t *testing.T) {
	b := newSandbox(t)
	b.sources("**/*.py")
	b.must(os.Mkdir(b.path("worktree"), 0o755))
	b.awaitFolders(".", "worktree")
	b.write("worktree/.git", "worktree/a.py", "last.py")
	b.expectFirst("last.py")
}

func TestAPatternCanNameWhatIsLeftOut(t *testing.T) {
	for pattern, want := range map[string]string{
		"src/env/**/*.py": "src/env/lib/a.py", "*/{worktree,other}/*.py": "src/worktree/a.py",
		"**/__pycache__/*.pyc": "src/__pycache__/a.pyc", "src/4913": "src/4913",
	} {
		b := newSandbox(t, notSources...)
		b.sources(pattern)
		b.write(notSources...)
		b.expectFirst(want)
	}
}

func TestDigestLeavesOutNoDropping(t *testing.T) {
	b := newSandbox(t, notSources...)
	for _, name := range []string{"src/a.py~", "src/env/lib/a.py", "src/worktree/a.py"} {
		before, err := Digest(b.root, []string{"src"})
		b.must(err)
		b.must(os.Remove(b.path(name)))
		if after, _ := Digest(b.root, []string{"src"}); after == before {
			t.Errorf("%s is no part of the digest", name)
		}
	}
}

func TestSourcesSince(t *testing.T) {
	b := newSandbox(t, "edit/a", "mode/a", "move/a", "../old")
	look := func(since time.Time) ([]string, string) {
		written, names, err := SourcesSince(b.root, []string{"."}, since)
		b.must(err)
		return written, names
	}
	since := time.Now()
	_, before := look(time.Time{})
	// The kernel stamps files by a coarser clock.
	for written := []string{}; len(written) == 0; written, _ = look(since) {
		b.write("edit/a", "edit/a~")
	}
	b.must(os.Chmod(b.path("mode/a"), 0o600))
	b.rename("../old", "move/a")
	if written, names := look(since); !slices.Equal(written, []string{"edit/a", "move/a"}) || names != before {
		t.Errorf("got %q and the sum %s, want edit/a, move/a and %s", written, names, before)
	}
	b.must(os.Remove(b.path("mode/a")))
	if _, names := look(since); names == before {
		t.Error("a removal left the sum as it was")
	}
}
