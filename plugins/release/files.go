package release

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// linkPrefix comes before the target in the text of a symbolic link. With its NUL, git merges no such text.
const linkPrefix = "\x00symlink\x00"

// The modes that git records.
const (
	linkMode       = "120000"
	executableMode = "100755"
)

// read returns nil for no file, and does not follow a link.
func (r *Release) read(path string) []byte {
	if target, err := os.Readlink(r.absolute(path)); err == nil {
		return []byte(linkPrefix + target)
	}
	text, _ := os.ReadFile(r.absolute(path))
	return text
}

// readCommitted is read for the file as HEAD has it.
func (r *Release) readCommitted(ctx context.Context, path string) []byte {
	text, err := r.repo.Output(ctx, "git", "cat-file", "--filters", "HEAD:"+path)
	if err != nil {
		return nil
	}
	if r.committedMode(ctx, path) == linkMode {
		return append([]byte(linkPrefix), text...)
	}
	return append([]byte{}, text...)
}

func (r *Release) committedMode(ctx context.Context, path string) string {
	mode, _, _ := strings.Cut(r.repo.Ask(ctx, "--literal-pathspecs", "ls-tree", "HEAD", "--", path), " ")
	return mode
}

// replace makes a file what read would return this text for.
func (r *Release) replace(ctx context.Context, path string, text []byte) error {
	file := r.absolute(path)
	if text == nil {
		return os.Remove(file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	if target, isLink := bytes.CutPrefix(text, []byte(linkPrefix)); isLink {
		return renameio.Symlink(string(target), file)
	}
	// A file that exists keeps its own mode.
	if info, err := os.Lstat(file); (err != nil || !info.Mode().IsRegular()) && r.committedMode(ctx, path) == executableMode {
		return renameio.WriteFile(file, text, 0o755)
	}
	return renameio.WriteFile(file, text, 0o644)
}
