package mcp

import (
	"context"
	"slices"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// avoidsSuperuser is true of one of paddock's clusters whose file gives every database to a role.
// On any other, the file itself hands out the cluster's user.
func avoidsSuperuser(c dbtools.Cluster) bool {
	return c.Owned && len(c.Databases) > 0 && !slices.ContainsFunc(c.Databases, func(l pg.Login) bool { return l.User == c.User.User })
}

// executeAsOwner keeps an agent from becoming the superuser by naming a database that the file does not declare.
// Setting a role would not do, since SQL can reset it.
func executeAsOwner(c dbtools.Cluster, ctx context.Context, request dbtools.Request, sink dbtools.Sink) error {
	if _, declared := c.Login(request.Database); declared || !avoidsSuperuser(c) {
		return c.Execute(ctx, request, sink)
	}
	databases, err := c.List(ctx)
	if err != nil {
		return err
	}
	login := c.Databases[0]
	for _, owner := range c.Databases {
		if slices.ContainsFunc(databases, func(d dbtools.Database) bool { return d.Name == request.Database && d.Owner == owner.User }) {
			login = owner
		}
	}
	c.User = login
	return c.Execute(ctx, request, sink)
}
