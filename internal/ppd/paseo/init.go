package paseo

import (
	"context"
	"path/filepath"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/guard"
)

// Init has the CLI write a new plugin below scratch, and returns its folder.
// That needs no daemon, but a home is named so that the CLI does not look into the real one.
func Init(ctx context.Context, env guard.Env, bin, scratch, id string) (string, error) {
	dir := filepath.Join(scratch, "plugin")
	_, err := capture(ctx, 2*time.Minute, bin, env.ForHome(filepath.Join(scratch, "home")), []string{"plugin", "init", dir, "--id", id, "--json"})
	return dir, err
}
