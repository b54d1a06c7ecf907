package doctor

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/autostart"
)

// startAtLogin says nothing to someone who does not use it.
func startAtLogin(ctx context.Context, config settings.Settings) (checks []Check) {
	const name = "start at login"
	login, err := autostart.Find(config)
	if err != nil {
		return nil
	}
	status := login.Status(ctx)
	if status.Entry == nil {
		return nil
	} else if len(status.Problems) == 0 {
		return []Check{passed(name, status.Entry.Path)}
	}
	for _, problem := range status.Problems {
		checks = append(checks, fromError(Warning, name, problem))
	}
	return checks
}
