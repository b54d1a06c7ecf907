//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"

	"github.com/paddock-run/paddock/runtime/unit"
)

// An account runs a server. Nil is paddock's own.
type account = *syscall.Credential

// accountFor picks an unprivileged account when paddock is root, since
// PostgreSQL refuses to be: the data's owner, or one for a new cluster.
func accountFor(dataDir string) (account, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if info, err := os.Stat(dataDir); err == nil {
		owner := info.Sys().(*syscall.Stat_t)
		if owner.Uid == 0 {
			return nil, fmt.Errorf("%s belongs to root, whom PostgreSQL will not run as; give it to another account with `chown -R`", dataDir)
		}
		found := &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}
		if who, err := user.LookupId(strconv.Itoa(int(owner.Uid))); err == nil {
			// Debian's server reads its TLS key through a group.
			groups, _ := who.GroupIds()
			for _, group := range groups {
				found.Groups = append(found.Groups, numericID(group))
			}
		}
		return found, nil
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		if who, err := user.Lookup(name); err == nil {
			return &syscall.Credential{Uid: numericID(who.Uid), Gid: numericID(who.Gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL will not run as root, and there is no account named postgres or nobody; add one with `useradd postgres`")
}

func numericID(text string) uint32 {
	// macOS gives nobody the id -2.
	id, _ := strconv.ParseInt(text, 10, 64)
	return uint32(id)
}

func give(who account, path string) error {
	if who == nil {
		return nil
	}
	return os.Lchown(path, int(who.Uid), int(who.Gid))
}

// command runs one of PostgreSQL's programs apart from every unit, with none of the caller's PG* variables.
func command(ctx context.Context, who account, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	// The server aborts on macOS without a locale, and its FATAL lines are read in English.
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), unit.MarkerVariable + "=" + unit.NoUnit}
	for _, name := range []string{"TZ", "LD_LIBRARY_PATH", "LOCALE_ARCHIVE", "PADDOCK_DATA_DIR"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: who}
	unit.KillGroupOnCancel(cmd)
	return cmd
}
