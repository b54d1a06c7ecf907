package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/plugins/postgres"
	"github.com/paddock-run/paddock/spec"
)

type clusterDescriber interface {
	Describe(*resolve.Scope, *spec.Resource) (api.Cluster, error)
}

// Clusters returns the named clusters, or all that the file declares, for the database tools.
func (s *Service) Clusters(_ context.Context, request api.EnvRequest) ([]api.Cluster, error) {
	clusters := []api.Cluster{}
	err := s.resolving(request, func(r *resolver) error {
		ids, err := r.desired.Spec.Select(request.Names)
		if err != nil {
			return api.Usagef("%v", err)
		}
		for _, resource := range r.desired.Spec.Resources {
			switch named := len(request.Names) > 0; {
			case named && !slices.Contains(ids, resource.ID), !named && resource.Kind != spec.KindPostgres:
				continue
			case resource.Kind != spec.KindPostgres:
				return api.Usagef("%s is not a PostgreSQL cluster", resource.ID)
			}
			cluster, err := r.project.kinds[spec.KindPostgres].(clusterDescriber).Describe(r.scope, resource)
			// One that is switched off may well lack its password.
			if err != nil && (resource.Enabled || len(request.Names) > 0) {
				return fmt.Errorf("cannot resolve %s: %w", resource.ID, err)
			} else if err == nil {
				clusters = append(clusters, cluster)
			}
		}
		return nil
	})
	return clusters, err
}

// Data lists the clusters that paddock made, or deletes those of them that were confirmed.
func (s *Service) Data(_ context.Context, request api.DataRequest) ([]api.StoredData, error) {
	stored := postgres.Stored(s.settings.DataDir, func(project spec.Location) bool {
		return project.Path == request.Location.Path || request.Location.Path == "" && isGone(project)
	})
	if len(request.Delete) == 0 {
		return stored, nil
	}
	stored = slices.DeleteFunc(stored, func(data api.StoredData) bool { return !slices.Contains(request.Delete, data) })
	for _, data := range stored {
		if err := s.deleteData(data); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func (s *Service) deleteData(data api.StoredData) error {
	p, err := s.project(spec.LocationOf(data.Project))
	if err != nil {
		return err
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	if p.current().isWanted(data.ID) {
		return api.Refusef("%s of %s was started again meanwhile, so it is kept", data.ID, data.Project)
	}
	return postgres.Delete(s.settings.DataDir, data)
}
