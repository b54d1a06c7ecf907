package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/internal/web/folders"
	"github.com/paddock-run/paddock/internal/web/forms"
	"github.com/paddock-run/paddock/spec"
)

func (s *Server) formRoutes() []route {
	return []route{
		post("/ui/forms/read", "", "", s.readEntry),
		post("/ui/forms/preview", "", "", s.previewEdit),
		post("/ui/forms/save", "", "", s.saveEdit),
		post("/ui/forms/project", "", "", s.addProject),
		post("/ui/forms/clusters", "", "", s.discoverClusters),
		post("/ui/forms/folder", "", "", func(_ *http.Request, body folders.Request) (folders.Folder, error) {
			return folders.Look(body), nil
		}),
	}
}

// A formPlace is a known project, or the folder of one to add. It never names a file.
type formPlace struct {
	Project string `json:"project"`
	Folder  string `json:"folder"`
}

func (s *Server) locatePlace(place formPlace) (spec.Location, error) {
	if place.Folder == "" {
		selection, err := s.selection(place.Project, nil)
		return selection.Location, err
	}
	dir, err := folders.Resolve(place.Folder)
	if err != nil {
		return spec.Location{}, api.Usagef("%v", err)
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return spec.Location{}, api.Usagef("%s is not a folder that can be read", dir)
	}
	location, err := spec.Locate(dir, ".")
	if errors.Is(err, spec.ErrNotFound) {
		return spec.LocationOf(dir), nil
	} else if err != nil {
		return location, api.Usagef("%v", err)
	}
	return location, nil
}

type entryRequest struct {
	formPlace
	Target forms.Target `json:"target"`
}

func (s *Server) readEntry(_ *http.Request, body entryRequest) (forms.Entry, error) {
	location, err := s.locatePlace(body.formPlace)
	if err != nil {
		return forms.Entry{}, err
	}
	return forms.Read(location, body.Target), nil
}

type editRequest struct {
	formPlace
	forms.Edit
}

func (s *Server) previewEdit(_ *http.Request, body editRequest) (forms.Review, error) {
	location, err := s.locatePlace(body.formPlace)
	if err != nil {
		return forms.Review{}, err
	}
	return forms.Preview(location, body.Edit), nil
}

func (s *Server) saveEdit(r *http.Request, body editRequest) (forms.Review, error) {
	location, err := s.locatePlace(body.formPlace)
	if err != nil {
		return forms.Review{}, err
	}
	review := forms.Save(location, body.Edit)
	if review.Saved && body.Folder != "" {
		if added := s.rememberProject(r.Context(), location); added.Problem != "" {
			review.Problem = "the file is saved, but the project is not on the dashboard: " + added.Problem
		}
	}
	return review, nil
}

type addedProject struct {
	Diagnostics []forms.Diagnostic `json:"diagnostics"`
	Problem     string             `json:"problem,omitempty"`
}

func (s *Server) addProject(r *http.Request, body formPlace) (addedProject, error) {
	location, err := s.locatePlace(body)
	if err != nil {
		return addedProject{[]forms.Diagnostic{}, err.Error()}, nil
	}
	return s.rememberProject(r.Context(), location), nil
}

func (s *Server) rememberProject(ctx context.Context, location spec.Location) addedProject {
	project, diagnostics, err := forms.Load(location, spec.Options{Override: true, StopGrace: s.settings.StopGrace})
	if project != nil {
		// That is the text, which a linked worktree does not run as it stands.
		project, _ = checkout.Load(location.File, s.settings.StopGrace)
		_, err = s.service.Remember(ctx, api.ApplyRequest{Selection: api.Selection{Location: location, Spec: project}})
	} else if err == nil {
		err = fmt.Errorf("%s is not valid; mend it in an editor, and add it again", location.File)
	}
	if err != nil {
		return addedProject{diagnostics, err.Error()}
	}
	return addedProject{Diagnostics: diagnostics}
}

func (s *Server) discoverClusters(r *http.Request, body formPlace) ([]forms.Cluster, error) {
	known, err := s.service.Applied(r.Context(), struct{}{})
	if err != nil {
		return nil, err
	}
	search := dbtools.Search{Places: dbtools.InstallerPlaces, PaddockDir: s.settings.DataDir, Stored: s.service.AllData()}
	search.Home, _ = os.UserHomeDir()
	for _, selection := range known {
		// A cluster is declared from the moment that it is saved.
		saved, _ := spec.Load(selection.Location.File, spec.Options{Override: true})
		selection.Spec = cmp.Or(saved, selection.Spec)
		for _, resource := range selection.Spec.Resources {
			if selection.Location.ID() == body.Project {
				name, _, _ := strings.Cut(resource.ID, "/")
				search.Taken = append(search.Taken, name)
			}
			if resource.Postgres != nil && resource.Postgres.DataDir != "" {
				declared := api.Cluster{ID: resource.ID + " in " + selection.Location.Path}
				declared.Server.DataDir = s.dataDirOf(r.Context(), selection, resource)
				search.Declared = append(search.Declared, declared)
			}
		}
	}
	return forms.Discover(search)
}

// dataDirOf asks the service only for a reference, since that also wants the cluster's password and leases its port.
func (s *Server) dataDirOf(ctx context.Context, selection api.Selection, resource *spec.Resource) string {
	if len(resource.Postgres.DataDir.References()) > 0 {
		selection.Names = []string{resource.ID}
		if clusters, _ := s.service.Clusters(ctx, api.EnvRequest{Selection: selection}); len(clusters) == 1 {
			return clusters[0].Server.DataDir
		}
	}
	dir, _ := folders.Resolve(resolve.Literal(selection.Location.Dir), string(resource.Postgres.DataDir))
	return dir
}
