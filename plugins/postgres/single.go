//go:build unix

package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// runAlone runs statements, each on one line, in a stopped cluster of paddock's own.
// A server in single-user mode asks for no password and takes no connection.
func runAlone(ctx context.Context, install pg.Install, who account, dataDir string, settings []string, statements ...string) error {
	args := []string{"--single", "-D", dataDir, "-c", "exit_on_error=on", "-c", "default_transaction_read_only=off"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	cmd := command(ctx, who, install.Program("postgres"), append(args, "postgres")...)
	cmd.Env = append(cmd.Env, initMarker+"="+dataDir)
	cmd.Stdin = strings.NewReader(strings.Join(statements, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.New(complaint(string(output), err))
	}
	return nil
}

func setAdminPassword(l launch) string {
	return "alter role " + adminRole + " password " + literal(newVerifier(l.admin.Password))
}
