package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// A Base is a project's file at the commit where this branch left another.
type Base struct {
	Commit string
	// Project is empty if the file was absent there, or invalid.
	Project *spec.Project
	// Invalid holds the mistakes of a file that was there.
	Invalid spec.Diagnostics
}

// Past the loader's limit, so that it is the loader that refuses.
const outputLimit = 8 << 20

type repository struct {
	ctx context.Context
	dir string
}

func (r repository) git(args ...string) (string, error) {
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = r.dir, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("--base needs git: %w", err)
	}
	output, _ := io.ReadAll(io.LimitReader(stdout, outputLimit))
	_ = stdout.Close()
	if err := cmd.Wait(); err != nil && len(output) < outputLimit {
		return "", errors.New("git: " + strings.TrimSpace(strings.TrimPrefix(stderr.String(), "fatal: ")))
	}
	return string(output), nil
}

// ReadBase reads a file as it was at the merge base of HEAD and ref.
func ReadBase(ctx context.Context, file, ref string) (Base, error) {
	// Git holds a link as a link, so it is the target that has a history.
	file, err := filepath.EvalSymlinks(file)
	if err != nil {
		return Base{}, err
	}
	repo := repository{ctx, filepath.Dir(file)}
	base := Base{Project: &spec.Project{}}
	if base.Commit, err = repo.mergeBase(ref); err != nil {
		return Base{}, err
	}
	// A file that git never had, such as one in a sibling repository, is taken as it is now.
	readThen := func(path string) ([]byte, error) {
		if text, err := repo.git("cat-file", "blob", base.Commit+":./"+path); err == nil {
			return []byte(text), nil
		}
		text, err := os.ReadFile(resolve.PathFrom(repo.dir, path, ""))
		if err != nil {
			return os.ReadFile(resolve.PathFrom(repo.dir, checkout.SiblingsOf(file).Sibling(path), ""))
		}
		return text, nil
	}
	names := []string{filepath.Base(file)}
	if other := map[string]string{"paddock.yaml": "paddock.yml", "paddock.yml": "paddock.yaml"}[names[0]]; other != "" {
		names = append(names, other)
	}
	for _, name := range names {
		entry, err := repo.git("ls-tree", base.Commit, "--", name)
		if err != nil {
			return Base{}, err
		} else if entry == "" {
			continue
		}
		text, err := repo.git("cat-file", "blob", strings.Fields(entry)[2])
		if err != nil {
			return Base{}, err
		}
		if project, diagnostics := spec.ParseWith(name, []byte(text), readThen); project != nil {
			base.Project = project
		} else {
			base.Invalid = diagnostics
		}
		break
	}
	return base, nil
}

func (r repository) mergeBase(ref string) (string, error) {
	shallow, err := r.git("rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", fmt.Errorf("--base reads the history of %s, but %w", r.dir, err)
	}
	branch := strings.TrimPrefix(ref, "origin/")
	fetch := fmt.Sprintf("`git fetch origin %s:refs/remotes/origin/%[1]s`", branch)
	if strings.TrimSpace(shallow) == "true" {
		fetch = strings.Replace(fetch, "fetch", "fetch --unshallow", 1) + ", or check out with fetch-depth: 0"
	}
	commit, err := r.git("rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil && strings.ContainsAny(ref, "~^:@ ") {
		// It is no branch, so there is none to fetch.
		if strings.TrimSpace(shallow) == "true" {
			return "", fmt.Errorf("this clone is too shallow to have %q; run `git fetch --unshallow`, or check out with fetch-depth: 0", ref)
		}
		return "", fmt.Errorf("this clone has no commit named %q; see `git log --oneline`", ref)
	} else if err != nil {
		return "", fmt.Errorf("this clone has no commit named %q; to compare with origin/%s, run %s", ref, branch, fetch)
	}
	base, err := r.git("merge-base", strings.TrimSpace(commit), "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(base), nil
	case strings.TrimSpace(shallow) == "true":
		return "", fmt.Errorf("this clone is too shallow to show where HEAD left %s; run %s", ref, fetch)
	default:
		return "", fmt.Errorf("HEAD and %s have no commit in common; name a branch that this one came from", ref)
	}
}
