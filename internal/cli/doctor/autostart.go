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
	} else if len(status.Warnings) == 0 {
		return []Check{passed(name, status.Entry.Path)}
	}
	for _, warning := range status.Warnings {
		checks = append(checks, withRemedy(Warning, name, warning))
	}
	return checks
}
