package web

import (
	"context"
	"net/http"
	"os"
	"strconv"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/version"
)

type health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
	PID     int    `json:"pid"`
}

func (s *Server) health(*http.Request) (health, error) {
	return health{"ok", version.Build().Version, os.Getpid()}, nil
}

type projectList struct {
	Projects []api.Status `json:"projects"`
}

func (s *Server) projects(r *http.Request) (projectList, error) {
	all, err := s.service.StatusAll(r.Context(), struct{}{})
	return projectList{all}, err
}

// selection finds a project by its id. No route takes a path.
func (s *Server) selection(id string, names []string) (api.Selection, error) {
	location, found := s.service.LocationOf(id)
	if !found {
		return api.Selection{}, errNoProject
	}
	return api.Selection{Location: location, Names: names}, nil
}

func (s *Server) project(r *http.Request) (api.Status, error) {
	selection, err := s.selection(r.PathValue("project"), nil)
	if err != nil {
		return api.Status{}, err
	}
	return s.service.Status(r.Context(), selection)
}

func (s *Server) diff(r *http.Request) (api.Plan, error) {
	selection, file, err := s.current(r, nil)
	if err != nil {
		return api.Plan{}, err
	} else if file.Spec == nil {
		return api.Plan{}, api.Usagef("%v", file.Diagnostics)
	}
	return s.service.Plan(r.Context(), api.ApplyRequest{Selection: selection, Mode: api.ModeUp})
}

type resources struct {
	IDs []string `json:"ids" jsonschema:"resources or applications; at least one"`
}

type outcome struct {
	OK        bool           `json:"ok"`
	Resources []api.Resource `json:"resources"`
	Failures  []api.Failure  `json:"failures"`
}

func (s *Server) named(r *http.Request, body resources) (api.Selection, error) {
	selection, err := s.selection(r.PathValue("project"), body.IDs)
	if err == nil && len(body.IDs) == 0 {
		err = api.Usagef(`name what to act on, as in {"ids": ["api"]}`)
	}
	return selection, err
}

func (s *Server) applying(mode api.Mode) func(*http.Request, resources) (outcome, error) {
	return func(r *http.Request, body resources) (outcome, error) {
		selection, err := s.named(r, body)
		if err != nil {
			return outcome{}, err
		}
		accepted, err := s.service.Apply(r.Context(), api.ApplyRequest{Selection: selection, Mode: mode})
		if err != nil {
			return outcome{}, err
		}
		return s.await(r.Context(), accepted)
	}
}

func (s *Server) stop(r *http.Request, body resources) (outcome, error) {
	selection, err := s.named(r, body)
	if err != nil {
		return outcome{}, err
	}
	accepted, err := s.service.Stop(r.Context(), api.StopRequest{Selection: selection})
	if err != nil {
		return outcome{}, err
	}
	return s.await(r.Context(), accepted)
}

func (s *Server) await(ctx context.Context, accepted api.Accepted) (result outcome, err error) {
	err = s.service.Follow(ctx, api.FollowRequest{Goal: accepted.Goal, Settle: s.settings.StartSettle}, func(event api.Event) error {
		if end := event.Outcome; end != nil {
			result = outcome{!end.Failed(), end.Resources, end.Failures}
		}
		return nil
	})
	return result, err
}

type portList struct {
	Ports []api.Port `json:"ports"`
}

// portOf returns 0 for a route that names none.
func portOf(r *http.Request) (int, error) {
	text := r.PathValue("port")
	port, err := strconv.ParseUint(text, 10, 16)
	if text != "" && (err != nil || port == 0) {
		return 0, api.Usagef("%q is not a port; give a number from 1 to 65535", text)
	}
	return int(port), nil
}

func (s *Server) ports(r *http.Request) (portList, error) {
	port, err := portOf(r)
	if err != nil {
		return portList{}, err
	}
	ports, err := s.service.Ports(r.Context(), port)
	return portList{ports}, err
}

type portStop struct {
	Project string `json:"project,omitempty" jsonschema:"the project whose resource may be stopped"`
	Force   bool   `json:"force,omitempty" jsonschema:"also stop a resource of any other project"`
	PID     int    `json:"pid,omitempty" jsonschema:"refuse unless this process still holds the port"`
}

func (s *Server) stopPort(r *http.Request, body portStop) (api.PortStopped, error) {
	port, err := portOf(r)
	var selection api.Selection
	if err == nil && body.Project != "" {
		selection, err = s.selection(body.Project, nil)
	}
	if err != nil {
		return api.PortStopped{}, err
	}
	return s.service.StopPort(r.Context(), api.StopPortRequest{Port: port, Location: selection.Location, Force: body.Force, PID: body.PID, Caller: os.Getpid(), Grace: s.settings.PortStopGrace})
}
