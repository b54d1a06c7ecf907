package doctor

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

// storedData says what each project's data takes on disk.
func storedData(ctx context.Context, observer *client.Client) (checks []Check) {
	items, err := client.Call(ctx, observer, api.Data, api.DataRequest{All: true})
	if err != nil {
		return []Check{fromError(Warning, "data", err)}
	}
	for _, total := range api.TotalsOf(items) {
		detail := humanize.IBytes(uint64(total.Bytes)) + " for " + total.Project
		if total.Waiting > 0 {
			detail = fmt.Sprintf("%s, of which %s is no longer used", detail, humanize.IBytes(uint64(total.Waiting)))
			checks = append(checks, amiss(Warning, "data", detail, "`paddock prune --data` deletes that"))
		} else {
			checks = append(checks, passed("data", detail))
		}
	}
	return checks
}

// extensions checks that those which the file declares are installed for the version that will run.
func extensions(ctx context.Context, observer *client.Client, request api.ApplyRequest) (checks []Check) {
	clusters, _ := client.Call(ctx, observer, api.Clusters, api.EnvRequest{Selection: request.Selection, Caller: request.Caller})
	for _, cluster := range clusters {
		for _, database := range request.Spec.Resource(cluster.ID).Postgres.Databases {
			for _, name := range database.Extensions {
				if cluster.Install.Lacks(name) {
					detail := fmt.Sprintf("the extension %s is not installed for PostgreSQL %d", name, cluster.Install.Major)
					checks = append(checks, amiss(Failed, cluster.ID, detail, pg.ExtensionRemedy(name, cluster.Install.Major)))
				}
			}
		}
	}
	return checks
}
