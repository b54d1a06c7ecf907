package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
)

// withStore has data that is cheap to make and to copy.
const withStore = `
processes:
  store:
    command: exec fixture serve
    port: auto
    data: true
    setup: echo new > "$DATA_DIR/rows"
    copy: cp "$SOURCE_DATA_DIR/rows" "$DATA_DIR"
`

func (w *world) runGit(args ...string) {
	w.t.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"}
	if output, err := w.command(w.t.Context(), "git", append(identity, args...)...).CombinedOutput(); err != nil {
		w.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
}

// commitAll makes the folder a repository, if it is none, that ignores env and override files.
func (w *world) commitAll() {
	w.t.Helper()
	need(w.t, "git")
	w.write(".gitignore", ".env\n*.override.yaml\n.trees\n")
	w.runGit("init", "-q")
	w.runGit("add", "-A")
	w.runGit("commit", "-qm", "Commit")
}

// addWorktree takes a path from the world's root, and names the branch after it.
func (w *world) addWorktree(path string) *world {
	w.t.Helper()
	w.runGit("worktree", "add", "-q", "-B", filepath.Base(path), filepath.Join(w.root, path))
	return w.in(path)
}

// movedTo renames the folder to a path from the world's root.
func (w *world) movedTo(path string) *world {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.root, path)), 0o755))
	must(w.t, os.Rename(w.dir, filepath.Join(w.root, path)))
	return w.in(path)
}

// rows reads what the store holds, and setRows replaces it.
func (w *world) rows() string {
	w.t.Helper()
	return strings.TrimSpace(w.run("exec", "store", "--", "sh", "-c", `cat "$DATA_DIR/rows"`).stdout)
}

func (w *world) setRows(text string) {
	w.t.Helper()
	w.run("exec", "store", "--", "sh", "-c", `echo "$0" > "$DATA_DIR/rows"`, text)
}

func (w *world) checkouts() []api.CheckoutSummary {
	w.t.Helper()
	return jsonOf[struct{ Checkouts []api.CheckoutSummary }](w, "checkouts").Checkouts
}

// runningAndStopped tries a case in both states. It gets a store that holds "mine".
func runningAndStopped(t *testing.T, file string, prepare func(*world) *world, try func(t *testing.T, w *world)) {
	t.Parallel()
	for _, state := range []string{"running", "stopped"} {
		t.Run(state, func(t *testing.T) {
			w := prepare(newWorld(t, file))
			w.run("up", "-d")
			w.setRows("mine")
			if state == "stopped" {
				w.run("down")
			}
			try(t, w)
		})
	}
}

func outsideGit(w *world) *world { return w }

func inGit(w *world) *world {
	w.commitAll()
	return w
}

func inWorktree(w *world) *world { return inGit(w).addWorktree("feature") }
