package selfupdate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/paddock-run/paddock/internal/core/api"
)

const versionLimit = 30 * time.Second

// A target is a binary that this process alone may replace.
type target struct {
	path string
	// staged holds the new binary until the rename. Its name is fixed, so the next update clears what a killed one left.
	staged string
	lock   *flock.Flock
}

// claim locks a binary's folder, provided that the binary is older than the wanted version.
func claim(ctx context.Context, path string, wanted *semver.Version) (*target, error) {
	dir := filepath.Dir(path)
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w; run `sudo paddock update`, or move paddock to a folder of your own", dir, err)
	}
	t := &target{path: path, staged: filepath.Join(dir, "."+filepath.Base(path)+".new"), lock: flock.New(dir, flock.SetFlag(os.O_RDONLY))}
	if locked, err := t.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	} else if !locked {
		return nil, api.Refusef("another `paddock update` is replacing %s; wait for it to end", path)
	}
	// Another update may have ended since this process started.
	installed, err := versionOf(ctx, path)
	if err == nil && !wanted.GreaterThan(installed) {
		err = api.Refusef("%s has become v%s meanwhile, so it is left as it is", path, installed)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

func (t *target) release() {
	_ = os.Remove(t.staged)
	_ = t.lock.Unlock()
}

// replace renames the new binary over the old one, so a kill at any instant leaves one of them whole.
// A process that runs the old one keeps it.
func (t *target) replace(ctx context.Context, binary io.Reader, wanted *semver.Version) error {
	if err := t.stage(binary); err != nil {
		return fmt.Errorf("cannot write the new binary, so nothing was changed: %w; check the free space and the permissions there", err)
	}
	found, err := versionOf(ctx, t.staged)
	if err == nil && !found.Equal(wanted) {
		err = fmt.Errorf("it says that it is v%s", found)
	}
	if err != nil {
		return fmt.Errorf("the binary of v%s does not work here, so nothing was changed: %w; report it to paddock's maintainers", wanted, err)
	}
	if err := os.Rename(t.staged, t.path); err != nil {
		return fmt.Errorf("cannot replace the binary: %w; run the update as its owner", err)
	}
	return nil
}

func (t *target) stage(binary io.Reader) error {
	old, err := os.Stat(t.path)
	if err != nil {
		return err
	}
	if err := os.Remove(t.staged); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(t.staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, binary); err != nil {
		return err
	}
	if err := file.Chmod(old.Mode().Perm()); err != nil {
		return err
	}
	// Otherwise a power cut could keep the rename and lose the content.
	return file.Sync()
}

// versionOf runs a binary, which also shows that this machine can.
func versionOf(ctx context.Context, path string) (*semver.Version, error) {
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "version", "--json")
	cmd.Args[0], cmd.WaitDelay = "paddock", time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("`%s version` failed: %v", path, err)
	}
	var said struct{ Version string }
	if json.Unmarshal(output, &said) != nil || parseTag(said.Version) == nil {
		return nil, fmt.Errorf("`%s version` names no release", path)
	}
	return parseTag(said.Version), nil
}
