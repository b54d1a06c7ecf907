package watch

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestGlobsReports(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sandbox)
		want   string
	}{
		"an edit":    {func(b *sandbox) { b.write("src/deep/a.go") }, "src/deep/a.go"},
		"a new file": {func(b *sandbox) { b.write("src/b.go") }, "src/b.go"},
		"a removal":  {func(b *sandbox) { b.must(os.Remove(b.path("src/deep/a.go"))) }, "src/deep/a.go"},
		"a save by rename": {func(b *sandbox) {
			b.write("src/deep/a.tmp")
			b.rename("src/deep/a.tmp", "src/deep/a.go")
		}, "src/deep/a.go"},
		"a file in new folders": {func(b *sandbox) { b.write("src/x/y/z/c.go") }, "src/x/y/z/c.go"},
		"a folder moved in":     {func(b *sandbox) { b.rename("other", "src/other") }, "src/other/o.go"},
		"a folder moved out":    {func(b *sandbox) { b.rename("src", "../gone") }, "src/deep/a.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newSandbox(t, "src/deep/a.go", "other/o.go")
			b.globs("src/**/*.go")
			c.change(b)
			b.expectFirst(c.want)
		})
	}
}

func TestGlobsIgnoresWhatIsNotSelected(t *testing.T) {
	b := newSandbox(t, "a.go", "gen/g.go", "docs/a.md", ".git/x.go", "web/node_modules/m.go")
	b.globs("**/*.go", "!gen", "!**/*_test.go")
	b.write("a.md", "a_test.go", "gen/g.go", ".git/x.go", "web/node_modules/m.go", "node_modules/new/n.go", "new/a.md")
	b.must(os.Chmod(b.path("a.go"), 0o600))
	b.must(os.Chtimes(b.path("a.go"), time.Unix(1, 0), time.Unix(1, 0)))
	b.must(os.RemoveAll(b.path("docs")))
	b.write("last.go")
	b.expectFirst("last.go")
}

func TestOnlyFoldersThatCanMatchAreWatched(t *testing.T) {
	b := newSandbox(t, "src/a/f", "src/gen/f", "src/node_modules/f", "cmd/x/deep/f", "docs/f")
	cancel := b.globs("src", "!src/gen", "cmd/*/main.go", "*.mod")
	b.awaitFolders(".", "cmd", "cmd/x", "src", "src/a")
	cancel()
	b.awaitFolders()
}

func TestRenamedFolderReportsItsNewName(t *testing.T) {
	b := newSandbox(t, "old/deep/a.md")
	b.globs("**/*.go")
	b.rename("old", "new")
	b.awaitFolders(".", "new", "new/deep")
	b.write("new/deep/a.go")
	b.expectFirst("new/deep/a.go")
}

func TestRecreatedFoldersAreWatchedAgain(t *testing.T) {
	for _, folder := range []string{"src", "."} {
		b := newSandbox(t, "src/a.go")
		b.globs("src/*.go")
		b.must(os.RemoveAll(b.path(folder)))
		b.await("src/a.go")
		b.must(os.MkdirAll(b.path("src"), 0o755))
		b.awaitFolders(".", "src")
		b.write("src/b.go")
		b.await("src/b.go")
	}
}

func TestPatternsReachOutsideTheRoot(t *testing.T) {
	b := newSandbox(t, "../lib/a.go", "../v1/a.md", "../v2/a.md")
	b.link("current", "../v1")
	b.globs("../lib", "current/*.go", "!.*")
	b.write("../lib/a.go")
	b.expectFirst("../lib/a.go")
	b.write("../v1/one.go")
	b.await("current/one.go")
	b.link("current", "../v2")
	b.awaitFolders("..", "../lib", ".", "../v2")
	b.await("current")
	b.write("../v2/two.go")
	b.await("current/two.go")
}

func TestWatchesShareAFolder(t *testing.T) {
	b := newSandbox(t)
	cancelFirst := b.globs("first")
	b.globs("second")
	cancelFirst()
	cancelFirst()
	b.write("first", "second")
	b.expectFirst("second")
}

func TestCallbackMayCancelItsWatch(t *testing.T) {
	b := newSandbox(t)
	cancels := make(chan func(), 1)
	cancel, err := b.watcher.Globs(b.root, []string{"."}, func(path string) {
		(<-cancels)()
		b.record(path)
	})
	b.must(err)
	cancels <- cancel
	b.write("a")
	b.expectFirst("a")
	b.awaitFolders()
}

func TestUnreadableFolderIsSkipped(t *testing.T) {
	b := newSandbox(t)
	b.must(os.Mkdir(b.path("private"), 0))
	b.globs(".")
	b.write("a")
	b.expectFirst("a")
}

func TestAnOverflowReportsOnlyWhatChanged(t *testing.T) {
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || queue > 1<<16 {
		t.Skip("needs an inotify queue that is quick to fill")
	}
	b := newSandbox(t, "a", "edited.go", "same.md", "removed.txt")
	b.globs("**/*.go")
	others, removals := make(chan string, 10), make(chan string, 10)
	_, err = b.watcher.Globs(b.root, []string{"**/*.md"}, func(path string) { others <- path })
	b.must(err)
	_, err = b.watcher.Globs(b.root, []string{"*.txt"}, func(path string) { removals <- path })
	b.must(err)
	func() {
		resume := b.stall()
		defer resume()
		// Each round is four events, and fsnotify takes up to 4,096 off the queue.
		for range (queue + 4096) / 4 {
			b.must(errors.Join(os.Rename(b.path("a"), b.path("b")), os.Rename(b.path("b"), b.path("a"))))
		}
		b.must(errors.Join(os.Mkdir(b.path("unseen"), 0o755), os.Remove(b.path("removed.txt"))))
		b.write("edited.go")
	}()
	b.expectFirst("edited.go")
	b.write("unseen/a.go")
	b.await("unseen/a.go")
	b.write("last.md")
	for want, reports := range map[string]chan string{"last.md": others, ".": removals} {
		(&sandbox{T: t, changes: reports}).expectFirst(want)
	}
}

func TestGlobsRefuses(t *testing.T) {
	b := newSandbox(t, "file")
	refuses := func(root, pattern, want string) {
		t.Helper()
		if _, err := b.watcher.Globs(root, []string{pattern}, b.record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	refuses(b.root, "src/[", `"src/[" is not a valid pattern`)
	refuses(b.root, "!", `"!" is not a valid pattern`)
	refuses(b.path("missing"), "*", "no such file")
	refuses(b.path("file"), "*", "is not a folder")
	b.watcher.Close()
	refuses(b.root, "*", "the watcher is closed")
}

func TestLimitErrorNamesTheSysctl(t *testing.T) {
	want := "sysctl fs.inotify.max_user_watches=9"
	if runtime.GOOS != "linux" {
		want = "kern.maxfilesperproc"
	}
	if err := explainLimit(syscall.ENOSPC, "max_user_watches", 9); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
