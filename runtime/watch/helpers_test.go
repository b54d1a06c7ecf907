package watch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

const patience = 20 * time.Second

// A sandbox is a real folder, and the changes that its watches report.
type sandbox struct {
	*testing.T
	root    string
	watcher *Watcher
	changes chan string
}

func newSandbox(t *testing.T, files ...string) *sandbox {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	b := &sandbox{T: t, root: filepath.Join(root, "repo"), watcher: New(), changes: make(chan string, 1000)}
	b.must(err)
	b.must(os.Mkdir(b.root, 0o755))
	t.Cleanup(b.watcher.Close)
	b.write(files...)
	return b
}

func (b *sandbox) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *sandbox) path(name string) string { return filepath.Join(b.root, name) }

func (b *sandbox) write(names ...string) {
	b.Helper()
	for _, name := range names {
		b.must(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
		b.must(os.WriteFile(b.path(name), []byte(name), 0o644))
	}
}

func (b *sandbox) rename(from, to string) {
	b.Helper()
	b.must(os.Rename(b.path(from), b.path(to)))
}

// link points name at target, replacing any link that is there.
func (b *sandbox) link(name, target string) {
	b.Helper()
	b.must(os.Symlink(target, b.path("../new-link")))
	b.rename("../new-link", name)
}

func (b *sandbox) record(path string) { b.changes <- path }

func (b *sandbox) globs(patterns ...string) func() {
	b.Helper()
	cancel, err := b.watcher.Globs(b.root, patterns, b.record)
	b.must(err)
	return cancel
}

func (b *sandbox) next() string {
	b.Helper()
	select {
	case path := <-b.changes:
		return path
	case <-time.After(patience):
		b.Fatal("no change was reported")
		return ""
	}
}

// expectFirst shows that nothing done before the change to want was reported.
func (b *sandbox) expectFirst(want string) {
	b.Helper()
	if got := b.next(); got != want {
		b.Fatalf("reported %q, want %q", got, want)
	}
}

// await skips other reports: on a busy machine one earlier step can cause two.
func (b *sandbox) await(want string) {
	b.Helper()
	for got := b.next(); got != want; got = b.next() {
		b.Logf("skipping %q", got)
	}
}

// stall holds up the instance of the root, as a long scan does.
func (b *sandbox) stall() (resume func()) {
	b.watcher.mu.Lock()
	in := b.watcher.instances[b.root]
	b.watcher.mu.Unlock()
	in.mu.Lock()
	return in.mu.Unlock
}

func (b *sandbox) watchedFolders() []string {
	b.watcher.mu.Lock()
	instances := maps.Clone(b.watcher.instances)
	b.watcher.mu.Unlock()
	var folders []string
	for _, in := range instances {
		in.mu.Lock()
		folders = slices.AppendSeq(folders, maps.Keys(in.folders))
		in.mu.Unlock()
	}
	slices.Sort(folders)
	for i, folder := range folders {
		folders[i], _ = filepath.Rel(b.root, folder)
	}
	return folders
}

func (b *sandbox) awaitFolders(want ...string) {
	b.Helper()
	for deadline := time.Now().Add(patience); !slices.Equal(b.watchedFolders(), want); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("watching %q, want %q", b.watchedFolders(), want)
		}
	}
}
