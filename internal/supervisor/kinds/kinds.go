// Package kinds lists the kinds of resource that paddock has. Nothing else in internal/ imports one.
package kinds

import (
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/plugins/container"
	"github.com/paddock-run/paddock/plugins/postgres"
	"github.com/paddock-run/paddock/plugins/ppd"
	"github.com/paddock-run/paddock/plugins/process"
)

// All is given to the engine, and to whatever else asks about a resource.
var All = kind.NewRegistry(process.Kind{}, postgres.Kind{}, container.Kind{}, ppd.Kind{})
