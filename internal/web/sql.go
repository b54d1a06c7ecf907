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
		post("/ui/sql/await", "", "", h.await),
	}
}

func (s *Server) cluster(r *http.Request, id string) (dbtools.Cluster, error) {
	selection, err := s.running(r, id)
	if err != nil {
		return dbtools.Cluster{}, err
	}
	clusters, err := s.service.Clusters(r.Context(), api.EnvRequest{Selection: selection, Wake: true})
	if err != nil {
		return dbtools.Cluster{}, err
	} else if len(clusters) != 1 {
		return dbtools.Cluster{}, api.Usagef("%q is not one PostgreSQL cluster; name one by its id", id)
	}
	return dbtools.Cluster{Cluster: clusters[0], StatementTimeout: s.settings.StatementTimeout}, nil
}

type sqlDatabases struct {
	Databases []dbtools.Database `json:"databases"`
	Problem   string             `json:"problem,omitempty"`
}

func (h *sqlHandlers) databases(r *http.Request) (reply sqlDatabases, _ error) {
	cluster, err := h.server.cluster(r, r.FormValue("resource"))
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
	ctx := r.Context()
	if body.Writes {
		// A write goes on when its page is closed, and the next page asks how it ended.
		ctx = context.WithoutCancel(ctx)
	}
	return h.console.Run(ctx, body.Request, func(ctx context.Context) (dbtools.Cluster, error) {
		return h.server.cluster(r.WithContext(ctx), body.Resource)
	}), nil
}

type sqlRunName struct {
	Run string `json:"run"`
}

type sqlCancelled struct {
	Found bool `json:"found"`
}

func (h *sqlHandlers) cancel(_ *http.Request, body sqlRunName) (sqlCancelled, error) {
	return sqlCancelled{h.console.Cancel(body.Run)}, nil
}

func (h *sqlHandlers) await(r *http.Request, body sqlRunName) (sqlconsole.Reply, error) {
	return h.console.Await(r.Context(), body.Run), nil
}
