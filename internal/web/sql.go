package web

import (
	"context"
	"net/http"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/internal/web/sqlconsole"
)

// sqlHandlers answer a failure of the cluster or of the SQL with 200, as the ordinary event that it is.
type sqlHandlers struct {
	server  *Server
	console sqlconsole.Console
}

func (s *Server) sqlRoutes() []route {
	h := &sqlHandlers{server: s}
	return []route{
		get("/ui/projects/{project}/databases", "", "", h.databases),
		post("/ui/projects/{project}/sql", "", "", h.run),
		post("/ui/sql/cancel", "", "", h.cancel),
	}
}

func (h *sqlHandlers) cluster(ctx context.Context, selection api.Selection) (dbtools.Cluster, error) {
	clusters, err := h.server.service.Clusters(ctx, api.EnvRequest{Selection: selection, Wake: true})
	if err != nil {
		return dbtools.Cluster{}, err
	} else if len(clusters) != 1 {
		return dbtools.Cluster{}, api.Usagef("%q is not one PostgreSQL cluster; name one by its id", selection.Names[0])
	}
	return dbtools.Cluster{Cluster: clusters[0], StatementTimeout: h.server.settings.StatementTimeout}, nil
}

type sqlDatabases struct {
	Databases []dbtools.Database `json:"databases"`
	Problem   string             `json:"problem,omitempty"`
}

func (h *sqlHandlers) databases(r *http.Request) (reply sqlDatabases, err error) {
	selection, _, err := h.server.current(r, []string{r.FormValue("resource")})
	if err != nil {
		return reply, err
	}
	cluster, err := h.cluster(r.Context(), selection)
	if err == nil {
		reply.Databases, err = cluster.List(r.Context())
	}
	if err != nil {
		return sqlDatabases{[]dbtools.Database{}, err.Error()}, nil
	}
	return reply, nil
}

type sqlRun struct {
	Resource string `json:"resource"`
	sqlconsole.Request
}

func (h *sqlHandlers) run(r *http.Request, body sqlRun) (sqlconsole.Reply, error) {
	selection, _, err := h.server.current(r, []string{body.Resource})
	if err != nil {
		return sqlconsole.Reply{}, err
	}
	cluster, err := h.cluster(r.Context(), selection)
	if err != nil {
		return sqlconsole.Failure(err), nil
	}
	return h.console.Run(r.Context(), cluster, body.Request), nil
}

type sqlCancel struct {
	Run string `json:"run"`
}

type sqlCancelled struct {
	Found bool `json:"found"`
}

func (h *sqlHandlers) cancel(_ *http.Request, body sqlCancel) (sqlCancelled, error) {
	return sqlCancelled{h.console.Cancel(body.Run)}, nil
}
