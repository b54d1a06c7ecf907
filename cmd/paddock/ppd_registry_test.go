package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/internal/ppd/registry"
)

// publishTools stands in for gh, npm and the Node that runs the validator. A call that starts with $FAULT_AT fails.
const publishTools = `#!/bin/sh
call="${0##*/} $*"
echo "$call" >> "$WORLD/calls"
case $call in "${FAULT_AT:-none}"*) echo "it went wrong" >&2; exit 1;; esac
case $call in
"gh pr create"*) printf '%s\n' "$@" > "$WORLD/pull"; echo https://github.com/getpaseo/plugins/pull/7;;
"gh release view"*) [ -e "$WORLD/release-$3" ] && echo '{}';;
"gh release create"*) cp "$7" "$WORLD/release-$3";;
"npm view"*) if [ -e "$WORLD/asked" ]; then echo "${2##*@}"; else : > "$WORLD/asked"; fi;;
"node --version") echo v20.19.0;;
node*) echo "$(git branch --show-current) in $TMPDIR"; eval "$VALIDATOR";;
esac
`

const listedManifest = `{"id": "notes", "name": "Notes & more", "description": "Keeps notes.", "requirements": {"paseo": ">=0.11.2"}, "media": ["https://example.com/a.png"]}`

const listing = `{
  "id": "ann/notes",
  "artifact": {
    "kind": "git",
    "remote": "https://github.com/ann/notes.git",
    "commit": "0000000000000000000000000000000000000000",
    "tag": "v1.0.0"
  },
  "categories": ["utils"],
  "future": {"commit": "caf\u00e9 <1.0>"}
}
`

// newPluginRepository has a plugin tagged v1.2.3, and one commit since. What looks like GitHub is the folder hub.
func newPluginRepository(t *testing.T, file string) *world {
	t.Helper()
	need(t, "git")
	w := newWorld(t, file)
	if file == "" {
		must(t, os.Remove(w.path("paddock.yaml")))
	}
	bin := w.in("bin")
	bin.write("tools.txt", publishTools)
	w.in(".home").write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n[url \""+w.root+"/hub/\"]\n"+
		"insteadOf = https://github.com/\ninsteadOf = git@github.com:\n")
	w = w.with("GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	w.write("paseo-plugin.json", listedManifest)
	w.write("package.json", releasePackage)
	w.write("OVERVIEW.md", "Keeps notes.\n")
	w.shell(`for name in gh npm node; do cp ../bin/tools.txt ../bin/$name; done; chmod +x ../bin/*
		git init -q --bare ../hub/Ann/Notes.git; git init -q; git remote add origin git@github.com:Ann/Notes.git
		git add .; git commit -qm Begin; git tag -am v1.2.3 v1.2.3; git commit -q --allow-empty -m 'Add $(tags)'; git push -q origin main v1.2.3`)
	return w.with("PATH=" + bin.dir + string(filepath.ListSeparator) + os.Getenv("PATH"))
}

// cloneRegistry returns a fork, on the branch mine, that has not fetched the records yet.
func (w *world) cloneRegistry(records map[string]string) *world {
	w.t.Helper()
	upstream := w.in("hub/getpaseo/plugins")
	upstream.write("scripts/validate.ts", "const checked: number = 1;\nconsole.log(checked);\n")
	upstream.shell(`git init -q; git add .; git commit -qm Begin; git clone -q --bare . ../../bo/plugins.git
		git clone -q https://github.com/bo/plugins.git "$WORLD/my fork"`)
	for id, text := range records {
		upstream.write("plugins/"+id+".json", text)
	}
	upstream.shell("git add .; git commit -qm List")
	fork := w.in("my fork")
	fork.shell("git remote add upstream https://github.com/getpaseo/plugins; git switch -qc mine")
	return fork
}

func (w *world) update(code int, flags ...string) string {
	w.t.Helper()
	checkout := func() string { return w.in("my fork").shell("git status --porcelain --branch; git rev-parse HEAD") }
	before := checkout()
	result := w.exits(code, append([]string{"ppd", "registry", "update", "--registry", "../my fork"}, flags...)...)
	equal(w.t, "the fork's checkout", checkout(), before)
	return result.all()
}

func (w *world) calls() string { return w.shell(`cat "$WORLD/calls" 2>/dev/null || true`) }

func TestPrecheckLooksAtGit(t *testing.T) {
	w := newPluginRepository(t, "check: [{uses: ppd/precheck, with: {dir: sub}}]\nrelease: [{uses: ppd/precheck, dir: sub}, {uses: git/tag}]")
	findings := jsonOf[registry.Findings](w, "ppd", "registry", "precheck")
	equal(t, "levels of a plugin in order", len(findings), len(findings.At(registry.OK)))

	w.write("sub/paseo-plugin.json", listedManifest)
	contains(t, w.exits(1, "ppd", "registry", "precheck", "sub").stdout, "FAIL  git       paseo-plugin.json is not committed", "1 error(s), 1 warning(s)")
	contains(t, w.exits(1, "check").all(), "is not committed", "would send the plugin back")
	w.write("sub/OVERVIEW.md", "npm install it")
	w.shell("git add .; git commit -qm Sub; git push -q origin main")
	contains(t, w.exits(1, "release", "patch").all(), "OVERVIEW.md:1: the registry takes")
	w.write("sub/OVERVIEW.md", "Fine.")
	w.shell("git remote set-url origin https://ann:secret@example.com/notes")
	text := w.run("check").all()
	contains(t, text, "uncommitted changes to OVERVIEW.md", "origin (https://example.com/notes) is not GitHub")
	w.shell("git commit -qam Fix; git remote remove origin")
	// A failed precheck has left nothing to resume.
	contains(t, w.run("release", "major").all(), "no remote named origin", "Released v2.0.0")
	w.shell("rm -rf .git")
	contains(t, w.with("GIT_CEILING_DIRECTORIES="+w.root).run("ppd", "registry", "precheck").stdout, "not a Git repository", "no errors, 1 warning(s)")
}

func TestSubmitPrintsTheForm(t *testing.T) {
	w := newPluginRepository(t, "")
	const form = "https://github.com/getpaseo/plugins/issues/new?template=submit-plugin.yml&title=Notes+%26+more&source=https%3A%2F%2Fgithub.com%2Fann%2Fnotes"
	contains(t, w.run("ppd", "registry", "submit").stdout, form+"\n", `"submission" label`)
	w.write("My Plugin/paseo-plugin.json", listedManifest)
	contains(t, w.exits(1, "ppd", "registry", "submit", "My Plugin").all(), form+"%2Ftree%2Fmain%2FMy%2520Plugin\n", "not committed")
	commit := w.shell("git switch -qc a/b; git add .; git commit -qm More; git rev-parse HEAD")
	contains(t, w.run("ppd", "registry", "submit", "My Plugin").stdout, form+"%2Ftree%2F"+commit+"%2F")
	equal(t, "calls", w.calls(), "")
}

func TestUpdatePushesOnlyWithYes(t *testing.T) {
	w := newPluginRepository(t, "")
	other := strings.Replace(listing, `"kind"`, `"pluginPath": "sub", "kind"`, 1)
	fork := w.cloneRegistry(map[string]string{"ann/notes": listing, "ann/sub": other, "cy/notes": "notes"})
	w.in("temp")
	w.shell("ln -s temp ../link")
	const branch = "update-ann-notes-v1.2.3"
	text := w.with("TMPDIR=" + w.root + "/link").update(0)
	contains(t, text, branch+" in "+w.root+"/temp/ppd-registry-", "Nothing is pushed", "cannot read the registry's plugins/cy/notes.json")
	equal(t, "calls", w.calls(), "node scripts/validate.ts --online --changed --base upstream/main")
	equal(t, "pushed branches", fork.shell("git ls-remote origin 'update*'; ls ../temp"), "")
	pinned := strings.NewReplacer(strings.Repeat("0", 40), w.shell("git rev-parse v1.2.3^{}"), "v1.0.0", "v1.2.3").Replace(listing)
	equal(t, "the branch", fork.shell("git show "+branch+":plugins/ann/notes.json; git log --format=%s upstream/main.."+branch), pinned+"Update ann/notes to v1.2.3")

	made := fork.shell("git switch -q --detach; git rev-parse " + branch)
	contains(t, w.with("FAULT_AT=gh pr").update(1, "--yes"), "it went wrong", "is kept")
	contains(t, w.update(0, "--yes"), "is reused", "plugins/pull/7")
	contains(t, fork.shell("git ls-remote origin "+branch), made)
	contains(t, w.read("../pull"), "--repo\ngetpaseo/plugins\n--head\nbo:"+branch+"\n--base\nmain\n--title\nUpdate ann/notes to v1.2.3\n")

	w.in("hub/getpaseo/plugins").shell("git pull -q --ff-only ../../bo/plugins.git " + branch)
	contains(t, w.update(0, "--yes"), "already pinned")

	// The printed commands do the same as --yes, whatever a tag is called.
	const tag = `v2'$(id)";`
	w.write("sub/paseo-plugin.json", listedManifest)
	w.with("TAG=" + tag).shell(`git add .; git commit -qm Sub; git tag "$TAG"; git push -q origin "$TAG"`)
	_, commands, _ := strings.Cut(w.run("ppd", "registry", "update", "sub", "--registry", "../my fork", "--tag", tag).stdout, "or run:\n")
	w.shell(commands)
	contains(t, w.read("../pull"), "\nbo:update-ann-sub-"+tag+"\n", "\nUpdate ann/sub to "+tag+"\n")
	contains(t, fork.shell("git ls-remote origin"), "update-ann-sub-"+tag)
}

func TestUpdateSaysWhatIsInItsWay(t *testing.T) {
	w := newPluginRepository(t, "")
	fork := w.cloneRegistry(map[string]string{"ann/notes": listing, "ann/twin": listing, "ann/npm": `{"artifact": {"kind": "npm"}}`})
	w.shell("git tag v2; git tag v3; git push -q origin v1.2.3:refs/tags/v3")
	for want, flags := range map[string][]string{
		"ann/notes, ann/twin": nil, "no record plugins/ann/gone.json": {"--id", "ann/gone"}, "not a Git listing": {"--id", "ann/npm"},
		"owner/slug": {"--id", "../x"}, "no tag": {"--tag", "v1.2.3~0"}, "not on origin": {"--tag", "v2"}, "another commit on origin": {"--tag", "v3"},
	} {
		contains(t, w.update(1, flags...), want)
	}
	contains(t, w.exits(1, "ppd", "registry", "update").stderr, "give --registry")
	contains(t, w.exits(1, "ppd", "registry", "update", "--registry", ".").stderr, "not a checkout of getpaseo/plugins")
	fork.write("stray", "")
	contains(t, w.update(1), "uncommitted changes")
	w.write("OVERVIEW.md", "Run npm install.")
	contains(t, w.update(1), "FAIL  overview")
	w.shell("git checkout -q .")

	fork.shell("rm stray; mkdir -p .git/hooks; ln -s \"$WORLD/bin/gh\" .git/hooks/pre-commit")
	contains(t, w.with("FAULT_AT=pre-commit").update(1, "--id", "ann/notes"), "cannot commit")
	equal(t, "branches", fork.shell("git branch --list 'update*'"), "")
	fork.shell("git branch update-ann-twin-v1.2.3 upstream/main")
	contains(t, w.update(1, "--id", "ann/twin"), "with another record")
	lacks(t, w.calls(), "node")
}

func TestUpdateStopsAtTheValidator(t *testing.T) {
	w := newPluginRepository(t, "")
	fork := w.cloneRegistry(map[string]string{"ann/notes": listing})
	fork.shell("git remote remove upstream; git pull -q ../hub/getpaseo/plugins main; git push -q origin HEAD:main")
	text := w.with("VALIDATOR=echo bad media; echo >> plugins/ann/notes.json; exit 1").update(1, "--yes")
	contains(t, text, "--base origin/main", "no remote named upstream", "bad media", "update-ann-notes-v1.2.3 is kept", "git stash pop")
	contains(t, w.with("VALIDATOR=echo ERR_UNKNOWN_FILE_EXTENSION; exit 1").update(1, "--yes"), "needs Node 22.18 or later", "is v20.19.0")

	running := w.with("VALIDATOR=sleep 601").start("paddock", "ppd", "registry", "update", "--registry", fork.dir, "--yes")
	w.awaitProcess("sleep 601")
	running.signal(syscall.SIGINT)
	equal(t, "exit code", running.wait(), 1)
	equal(t, "the checkout, and pushed branches", fork.shell("git branch --show-current; git ls-remote origin 'update*'"), "mine")
	lacks(t, w.calls(), "gh ")
}
