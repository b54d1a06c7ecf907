// Package skill holds the instructions that teach a coding agent to work on a Paseo plugin.
package skill

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Text is the skill, with its front matter.
//
//go:embed SKILL.md
var Text string

// Name is the skill's, and its folder's.
const Name = "paseo-plugin-dev"

// Install writes the skill into a folder of skills, and returns its path and whether that changed.
// It replaces what another version of paddock wrote, but an edited copy only by force.
func Install(skills string, force bool) (path string, changed bool, err error) {
	path = filepath.Join(skills, Name, "SKILL.md")
	receipt := filepath.Join(skills, Name, ".sha256")
	present, err := os.ReadFile(path)
	installed, _ := os.ReadFile(receipt)
	switch {
	case errors.Is(err, os.ErrNotExist):
	case err != nil:
		return path, false, fmt.Errorf("cannot install the skill: %w", err)
	case string(present) == Text:
		return path, false, nil
	case !force && digest(present) != string(installed):
		return path, false, fmt.Errorf("%s differs from what paddock wrote; compare it with `ppd skill`, or replace it with --force", path)
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
		err = renameio.WriteFile(path, []byte(Text), 0o666)
	}
	if err == nil {
		err = renameio.WriteFile(receipt, []byte(digest([]byte(Text))), 0o666)
	}
	if err != nil {
		return path, false, fmt.Errorf("cannot install the skill: %w", err)
	}
	return path, true, nil
}

func digest(content []byte) string { return fmt.Sprintf("%x\n", sha256.Sum256(content)) }
