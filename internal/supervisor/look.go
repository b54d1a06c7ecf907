package supervisor

import (
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
)

// Look returns what answers a client when there is no supervisor: the same service, which then only looks.
func Look(config settings.Settings) (api.Handler, error) {
	looking, err := service.Look(config, kinds.All)
	if err != nil {
		return nil, err
	}
	return looking, nil
}
