package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestReleaseRefusesAPartOfTheHistory(t *testing.T) {
	t.Parallel()
	for flags, fetch := range map[string]string{"--depth 1": "git fetch --unshallow --tags origin", "--no-tags": "git fetch --tags origin"} {
		t.Run(flags, func(t *testing.T) {
			w := newReleaseWorld(t, "release: [{uses: git/tag}, {uses: git/push}]")
			w.shell(`git rm -q package.json; git commit -qm Drop; git push -q origin main; git clone -q ` + flags + ` "file://$WORLD/origin.git" ../clone`)
			clone := w.in("clone")
			contains(t, clone.exits(1, "release", "patch", "--yes").stderr, "run `"+fetch+"`")
			clone.shell(fetch)
			clone.run("release", "patch", "--yes")
			equal(t, "origin's tags", w.shell("git -C ../origin.git tag"), "v1.2.3\nv1.2.4")
		})
	}
}

func TestReleaseFromAShallowCloneNeedsOnlyWhatItReads(t *testing.T) {
	w := newReleaseWorld(t, "release: [{uses: version}, {uses: git/tag}]")
	w.shell(`git clone -q --depth 1 "file://$WORLD/origin.git" ../clone`)
	clone := w.in("clone")
	clone.run("release", "patch", "--dry-run")
	clone.edit("{uses: git/tag}", "{uses: changelog}")
	clone.shell("git commit -qam Notes")
	contains(t, clone.exits(1, "release", "patch").stderr, "shallow")
	clone.shell("git fetch -q --deepen 1 --tags")
	contains(t, clone.run("release", "patch").stdout, "Released v1.2.4")
}

func (w *world) gitHook(name, script string) {
	w.t.Helper()
	w.with("HOOK=.git/hooks/"+name, "SCRIPT="+script).shell(`mkdir -p .git/hooks; printf '#!/bin/sh\n%s\n' "$SCRIPT" > $HOOK; chmod +x $HOOK`)
}

const rewordingHook = `echo "SHOP-1 ship it" > "$1"`

func TestReleaseKnowsACommitThatAHookRewrote(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ hook, script, call, fault string }{
		{"commit-msg", rewordingHook, "git commit", "kill-after"},
		{"commit-msg", rewordingHook, "git tag", "kill-after"},
		{"commit-msg", rewordingHook, "git push", "fail"},
		{"post-commit", `[ -n "$AGAIN" ] || AGAIN=1 "$REAL_GIT" commit -q --amend -m "SHOP-1 ship it"`, "git commit", "kill-after"},
	} {
		t.Run(c.hook+" "+c.call, func(t *testing.T) {
			w := newReleaseWorld(t, releaseFile)
			w.gitHook(c.hook, c.script)
			before := w.repositoryState()
			w.releaseUntil(c.call, c.fault)
			equal(t, "warnings", w.run("release", "--abort").stderr, "")
			equal(t, "after the abort", w.repositoryState(), before)
			w.shell("rm -r ../armed dist")
			w.releaseUntil(c.call, c.fault)
			w.run("release", "minor", "--yes")
			equal(t, "origin", w.shell("cd ../origin.git; git log --format=%s main; git describe main"), "SHOP-1 ship it\nAdd a cart\nBegin\nv1.3.0")
		})
	}
}

func TestReleaseResumesFromAJournalWithoutTheCommit(t *testing.T) {
	w := newReleaseWorld(t, releaseFile)
	w.gitHook("commit-msg", rewordingHook)
	w.releaseUntil("git push", "fail")
	const journal = ".git/paddock/release.json"
	w.write(journal, regexp.MustCompile(`"commit":.*?"begun"`).ReplaceAllString(w.read(journal), `"begun"`))
	w.shell("git push -q origin $(git commit-tree -p HEAD^ -m Theirs HEAD^^{tree}):main; git pull -q --rebase origin main")
	w.run("release", "minor", "--yes")
	equal(t, "origin", w.shell("cd ../origin.git; git log -2 --format=%s main; git describe main"), "SHOP-1 ship it\nTheirs\nv1.3.0")
}

func TestReleaseTagsNoCommitWithAnotherVersion(t *testing.T) {
	w := newReleaseWorld(t, "release: [{uses: version}, {uses: git/tag}]")
	w.gitHook("pre-commit", `echo '{"version": "9.0.0"}' > package.json; git add package.json`)
	for range 2 {
		contains(t, w.exits(1, "release", "minor").all(), "package.json no longer has the version 1.3.0")
	}
	equal(t, "tags", w.shell("git tag"), "v1.2.3")
}

func TestReleaseWaitsForTheStepOfOneThatWasKilled(t *testing.T) {
	w := newReleaseWorld(t, `release: [{uses: git/tag}, {name: publish, public: true, run: sh ../publish}]`)
	w.write("../publish", `trap '' TERM; exec 2>/dev/null; echo start >> ../log; echo publishing; [ -z "$SLOW" ] || sleep 0.7; echo end >> ../log`)
	killInPublish := func() {
		first := w.with("SLOW=1").start("paddock", "release", "minor", "--yes")
		first.await("publishing\n")
		first.signal(os.Kill)
		first.wait()
	}
	killInPublish()
	w.run("release", "minor", "--yes")
	equal(t, "the two runs", w.read("../log"), "start\nend\nstart\nend\n")

	killInPublish()
	contains(t, w.exits(3, "release", "--abort").stderr, "v1.4.0 may be public, since publish was started")
	contains(t, w.run("release", "--abort", "--force").stderr, "stays public")
	equal(t, "tags", w.shell("git tag"), "v1.2.3\nv1.3.0")
}

func TestReleaseAbortRestoresLinksAndModes(t *testing.T) {
	w := newReleaseWorld(t, `release: [{run: "ln -sfn generated.txt latest; rm -r scripts; rm copy; echo x > copy; false"}]`)
	w.shell("ln -s notes.txt latest; ln -s notes.txt copy; mkdir scripts; echo : > scripts/go; chmod +x scripts/go; git add .; git commit -qm Link")
	before := w.repositoryState()
	w.exits(1, "release", "minor")
	w.run("release", "--abort")
	equal(t, "after the abort", w.repositoryState(), before)
}

func TestReleaseNamesOriginToGH(t *testing.T) {
	w := newReleaseWorld(t, "release: [{uses: github/release}]")
	const url = "https://git.invalid/ann/shop.git"
	w.shell("git remote add upstream ../other.git; git remote set-url origin " + url + "; git config url.../origin.git.insteadOf " + url)
	w.try("release", "minor", "--yes")
	equal(t, "calls to view and create with --repo", strings.Count(w.read("../calls"), " --repo git.invalid/ann/shop\n"), 2)
}
