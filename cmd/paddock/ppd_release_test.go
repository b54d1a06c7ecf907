package main

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

const publicPackage = "{\"name\": \"@ann/notes\", \"version\": \"1.2.3\"}\n"

func (w *world) wantPluginReleased() {
	w.t.Helper()
	equal(w.t, "origin's last commits, tags and their kind, then the notes and what is left locally", w.shell(`cd ../hub/Ann/Notes.git
		git log --format=%s main | grep chore; git tag; git cat-file -t v1.3.0; git log -1 --format=%s v1.3.0
		cd "$WORLD/project"; tail -1 ../release-*; git status --porcelain; ls .git/paddock`),
		"chore: release 1.3.0\nv1.2.3\nv1.3.0\ntag\nchore: release 1.3.0\n- Add $(tags)\nrelease.lock")
}

func TestPluginReleaseNeedsConsent(t *testing.T) {
	w := newPluginRepository(t, "")
	before := w.repositoryState()
	contains(t, w.run("ppd", "release", "minor", "--dry-run").all(), "- Add $(tags)", "'chore: release 1.3.0'", "git push", "gh release create v1.3.0")
	contains(t, w.exits(1, "ppd", "release", "minor").stderr, "add --yes")
	contains(t, w.exits(1, "ppd", "release", "1.2.3", "--yes").stderr, "not above")
	answer := func(text string) int {
		cmd := w.command(t.Context(), "paddock", "ppd", "release", "v1.3.0", "--dir", "project")
		cmd.Dir = w.root
		terminal, err := pty.Start(cmd)
		must(t, err)
		defer terminal.Close()
		_, _ = io.WriteString(terminal, text+"\n")
		_, _ = io.Copy(io.Discard, terminal)
		return codeOf(cmd.Wait())
	}
	equal(t, "exit code after no", answer("n"), 1)
	equal(t, "the repository", w.repositoryState(), before)
	equal(t, "exit code after yes", answer("y"), 0)
	w.wantPluginReleased()
	equal(t, "the files of the commit", w.shell("git show --format= --name-only"), "CHANGELOG.md\npackage.json")
	lacks(t, w.calls(), "npm")
	contains(t, w.run("ppd", "release", "patch", "--dry-run").stderr, "Releasing v1.3.1")
}

func TestPluginReleaseBlockers(t *testing.T) {
	w := newPluginRepository(t, "not: valid")
	w.write("OVERVIEW.md", "Run npm install.")
	w.shell("git push -q origin HEAD:refs/tags/v1.3.0")
	contains(t, w.exits(1, "ppd", "release", "minor", "--dry-run").stderr, "not clean", "v1.3.0 already exists on origin", "registry precheck: OVERVIEW.md:1")
	w.shell("git commit -qam Comment")
	before := w.repositoryState()
	contains(t, w.exits(1, "ppd", "release", "patch", "--yes").stderr, "registry precheck")
	equal(t, "the repository", w.repositoryState(), before)
	contains(t, w.with("FAULT_AT=gh auth").run("ppd", "release", "patch", "--yes", "--skip-precheck").all(), "`gh auth status` fails", "Released v1.2.4")
	contains(t, w.exits(1, "ppd", "release", "patch", "--dir", "../bin").stderr, "there is no package.json")
}

func TestPluginReleaseResumes(t *testing.T) {
	w := newPluginRepository(t, "")
	w.shell(`mkdir -p .git/hooks; ln -s "$WORLD/bin/gh" .git/hooks/pre-push`)
	before, rejected := w.repositoryState(), w.with("FAULT_AT=pre-push")
	contains(t, rejected.exits(1, "ppd", "release", "minor", "--yes").stderr, "ppd release --abort")
	w.run("ppd", "release", "--abort")
	equal(t, "the repository", w.repositoryState(), before)

	rejected.exits(1, "ppd", "release", "minor", "--yes")
	contains(t, rejected.exits(1, "ppd", "release", "3.0.0", "--yes").stderr, "Resuming the release of v1.3.0 from git/push")
	// The commit and the tag are enough, both before the push and after it.
	w.shell("rm .git/paddock/release.json")
	w.with("FAULT_AT=gh release create").exits(1, "ppd", "release", "major", "--yes")
	w.shell("rm .git/paddock/release.json")
	contains(t, w.run("ppd", "release", "patch", "--yes").stderr, `"patch" is ignored`)
	w.wantPluginReleased()
}

func TestPluginReleaseWaitsForNPM(t *testing.T) {
	w := newPluginRepository(t, "release: [{uses: npm/wait, timeout: 300ms}]")
	w.write("package.json", publicPackage)
	w.shell("git commit -qa --amend --no-edit; git push -qf origin main")
	contains(t, w.with("FAULT_AT=npm").exits(1, "release", "minor").all(), "timed out")
	// The folder's own release is another one, which this must not finish.
	contains(t, w.exits(3, "ppd", "release", "minor", "--yes").stderr, "is unfinished")
	w.run("release", "--abort")

	w.run("ppd", "release", "minor", "--yes")
	calls, _, _ := strings.Cut(w.calls(), "gh release view")
	contains(t, calls, "gh auth status\n"+strings.Repeat("npm view @ann/notes@1.3.0 version --prefer-online\n", 2))
	w.wantPluginReleased()
}
