package web

import (
	"cmp"
	"context"
	"net/http"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// The page asks before it calls those of these that destroy data.
func (s *Server) dataRoutes() []route {
	const project = "/ui/projects/{project}"
	return []route{
		get(project+"/data", "", "", s.storedData),
		post(project+"/pull", "", "", s.pull),
		post(project+"/snapshots", "", "", s.snapshots),
	}
}

func (s *Server) storedData(r *http.Request) ([]api.StoredData, error) {
	selection, _, err := s.current(r, nil)
	if err != nil {
		return nil, err
	}
	stored, err := s.service.Data(r.Context(), api.DataRequest{Selection: selection})
	return append([]api.StoredData{}, stored...), err
}

type pullRequest struct {
	IDs    []string `json:"ids"`
	DryRun bool     `json:"dry_run"`
}

func (s *Server) pull(r *http.Request, body pullRequest) ([]api.Pulled, error) {
	selection, _, err := s.current(r, body.IDs)
	if err != nil {
		return nil, err
	}
	pulled := []api.Pulled{}
	request := api.PullRequest{ApplyRequest: api.ApplyRequest{Selection: selection, Mode: api.ModeRestart}, DryRun: body.DryRun}
	err = s.service.Pull(context.WithoutCancel(r.Context()), request, func(event api.PullEvent) error {
		pulled = append(pulled[:0], event.Pulled...)
		return nil
	})
	return pulled, err
}

type snapshotRequest struct {
	Resource string `json:"resource"`
	Database string `json:"database"`
	// Action is take, restore or delete. With none they are only listed.
	Action string `json:"action"`
	Name   string `json:"name"`
}

type snapshotList struct {
	Snapshots []dbtools.Snapshot `json:"snapshots"`
	Problem   string             `json:"problem,omitempty"`
}

func (s *Server) snapshots(r *http.Request, body snapshotRequest) (snapshotList, error) {
	reply := snapshotList{Snapshots: []dbtools.Snapshot{}}
	cluster, err := s.cluster(r, body.Resource)
	if err != nil {
		return snapshotList{reply.Snapshots, err.Error()}, nil
	}
	ctx, confirmed := context.WithoutCancel(r.Context()), func(string) error { return nil }
	switch body.Action {
	case "take":
		_, err = cluster.TakeSnapshot(ctx, body.Database, body.Name, func(harm string) error {
			return api.Refusef("this would %s; choose another name", harm)
		})
	case "restore":
		_, err = cluster.Restore(ctx, body.Database, body.Name, confirmed)
	case "delete":
		_, err = cluster.DeleteSnapshot(ctx, body.Database, body.Name, confirmed)
	}
	listed, listErr := cluster.Snapshots(ctx, body.Database)
	reply.Snapshots = append(reply.Snapshots, listed...)
	if err != nil || listErr != nil {
		reply.Problem = cmp.Or(err, listErr).Error()
	}
	return reply, nil
}
