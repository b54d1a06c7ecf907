// Package checkout knows which checkout a project's folder is: where it stands in
// its git repository, and which stored project it is, wherever it has been moved.
package checkout

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A Checkout is a git working tree. The zero value is a folder outside git.
// It is read from git's own files, as gitrepository-layout(5) has them, since every command asks.
type Checkout struct {
	// Root is the top of the working tree, and GitDir its own git directory.
	Root, GitDir string
	// Repository is the git directory that all its worktrees share.
	Repository string
}

// Of returns the checkout that a folder lies in.
func Of(dir string) Checkout {
	for root := dir; ; root = filepath.Dir(root) {
		if gitDir := gitDirOf(root); gitDir != "" {
			c := Checkout{Root: root, GitDir: gitDir, Repository: gitDir}
			if common := firstLine(filepath.Join(gitDir, "commondir")); common != "" {
				c.Repository = realPath(gitDir, common)
			}
			return c
		}
		if root == filepath.Dir(root) {
			return Checkout{}
		}
	}
}

// gitDirOf returns "" unless root is the top of a working tree.
func gitDirOf(root string) string {
	dotGit := filepath.Join(root, ".git")
	if named, isFile := strings.CutPrefix(firstLine(dotGit), "gitdir: "); isFile {
		return realPath(root, named)
	}
	if _, err := os.Stat(filepath.Join(dotGit, "HEAD")); err != nil {
		return ""
	}
	return realPath(root, ".git")
}

func firstLine(path string) string {
	text, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSuffix(line, "\r")
}

func realPath(from, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	real, _ := filepath.EvalSymlinks(path)
	return cmp.Or(real, path)
}

// IsLinked reports whether it was made by `git worktree add`.
func (c Checkout) IsLinked() bool { return c.GitDir != c.Repository }

// IsAdrift reports whether it names a git directory that is not there, as after its repository was moved.
func (c Checkout) IsAdrift() bool { return IsMissing(c.GitDir) }

// IsMissing reports whether a folder was deleted. One that merely cannot be read is not missing.
func IsMissing(dir string) bool {
	_, err := os.Stat(dir)
	return dir != "" && errors.Is(err, fs.ErrNotExist)
}

// Branch returns the branch that is checked out, or the start of the commit if there is none.
func (c Checkout) Branch() string {
	if c.GitDir == "" {
		return ""
	}
	head := firstLine(filepath.Join(c.GitDir, "HEAD"))
	if branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/"); onBranch {
		// A repository that keeps its refs in a table has a stand-in here.
		if branch == ".invalid" {
			name, _ := exec.Command("git", "--git-dir", c.GitDir, "branch", "--show-current").Output()
			return strings.TrimSpace(string(name))
		}
		return branch
	}
	const shortCommit = 8
	return head[:min(len(head), shortCommit)]
}

// recordedRoot returns where git has a linked worktree, or "".
func recordedRoot(gitDir string) string {
	if dotGit := firstLine(filepath.Join(gitDir, "gitdir")); dotGit != "" {
		return realPath(gitDir, filepath.Dir(dotGit))
	}
	return ""
}

// Linked returns the repository's linked worktrees, as git records them.
func (c Checkout) Linked() (all []Checkout) {
	if c.Repository == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(c.Repository, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(c.Repository, "worktrees", entry.Name())
		if root := recordedRoot(gitDir); root != "" {
			all = append(all, Checkout{Root: root, GitDir: gitDir, Repository: c.Repository})
		}
	}
	return all
}

// Main returns the repository's main checkout, which is zero if it has none. A bare
// repository has no working tree of its own, so there it is the worktree of the default branch.
func (c Checkout) Main() Checkout {
	if !c.IsLinked() {
		return c
	}
	config, _ := os.ReadFile(filepath.Join(c.Repository, "config"))
	main := Checkout{Root: filepath.Dir(c.Repository), GitDir: c.Repository, Repository: c.Repository}
	if named := ownWorktree().FindSubmatch(config); named != nil {
		// So it is for a submodule.
		main.Root = realPath(c.Repository, string(named[1]))
	}
	if !isBare().Match(config) && gitDirOf(main.Root) == c.Repository {
		return main
	}
	for _, linked := range c.Linked() {
		if linked.Branch() == main.Branch() {
			return linked
		}
	}
	return Checkout{}
}

var (
	isBare      = lazy.Regexp(`(?m)^\s*bare\s*=\s*true`)
	ownWorktree = lazy.Regexp(`(?m)^\s*worktree\s*=\s*(.*\S)`)
)

// IsMain reports whether it is the one that the others take their files and data from.
func (c Checkout) IsMain() bool { return c.Main().GitDir == c.GitDir }

// Holds reports whether a path lies in its working tree.
func (c Checkout) Holds(path string) bool {
	return c.Root != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(c.Root, "/")+"/")
}

// Counterpart returns the path that stands to other as this one does to c.
func (c Checkout) Counterpart(path string, other Checkout) string {
	relative, _ := filepath.Rel(c.Root, path)
	return filepath.Join(other.Root, relative)
}

// MainDir returns a project's folder in the main checkout, which may be that folder itself.
func MainDir(dir string) string {
	c := Of(dir)
	if main := c.Main(); main.Root != "" {
		return c.Counterpart(dir, main)
	}
	return dir
}

// Borrowed returns the main checkout's copy of a file that git ignores and that is absent here, or else "".
func (c Checkout) Borrowed(path string) string {
	main := c.Main()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || main.Root == "" || !c.Holds(path) {
		return ""
	}
	theirs := c.Counterpart(path, main)
	if _, err := os.Stat(theirs); err != nil || !c.ignores(path) {
		return ""
	}
	return theirs
}

// ignored holds the paths that git has said it ignores, since each start would ask again.
var ignored sync.Map

func (c Checkout) ignores(path string) bool {
	if _, known := ignored.Load(path); known {
		return true
	}
	ask := exec.Command("git", "--git-dir", c.GitDir, "--work-tree", c.Root, "check-ignore", "--quiet", "--", path)
	ask.Dir = c.Root
	// Those of a hook that happens to have started the supervisor would name another repository.
	ask.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	if ask.Run() != nil {
		return false
	}
	ignored.Store(path, nil)
	return true
}
