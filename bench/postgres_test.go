package bench

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// BenchmarkFirstUp sets the first `paddock up -d` of a cluster, with a role and
// a database, against a bare initdb and `pg_ctl start -w`.
func BenchmarkFirstUp(b *testing.B) {
	install, err := pg.Find("", 0, os.Getenv("PATH"))
	if err != nil {
		b.Skip("missing program: postgres")
	}
	r := newRig(b, "postgres: {db: {roles: {app: {}}, databases: {shop: {owner: app}}}}")
	home, account := bareHome(b)
	run := func(program string, args ...string) {
		cmd := exec.Command(install.Program(program), append(args, "-D", filepath.Join(home, "data"))...)
		cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: account}
		r.must(cmd)
	}
	var paddock, bare []time.Duration
	for b.Loop() {
		paddock = append(paddock, timed(func() { r.paddock("up", "-d") }))
		r.paddock("down", "--delete-data", "--yes")

		bare = append(bare, timed(func() {
			run("initdb")
			run("pg_ctl", "start", "-w", "-l", "log", "-o", "-k '' -p "+r.freePort())
		}))
		run("pg_ctl", "stop")
		_ = os.RemoveAll(filepath.Join(home, "data"))
	}
	reportRatio(b, paddock, bare)
}

// bareHome returns a folder and, for root, an account that PostgreSQL will run as.
func bareHome(b *testing.B) (string, *syscall.Credential) {
	home := openTempDir(b)
	nobody, err := user.Lookup("nobody")
	if os.Geteuid() != 0 || err != nil {
		return home, nil
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	if err := os.Chown(home, uid, gid); err != nil {
		b.Fatal(err)
	}
	return home, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
