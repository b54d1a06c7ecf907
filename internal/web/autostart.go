package web

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/autostart"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/runtime/unit"
)

// autostartRoutes take no path and no command: an entry runs this paddock, whatever a request says.
func (s *Server) autostartRoutes() []route {
	return []route{
		get("/ui/autostart", "", "", func(r *http.Request) (atLogin, error) { return s.atLogin(r, nil), nil }),
		post("/ui/autostart", "", "", s.switchAutostart),
		post("/ui/projects/{project}/autostart", "", "", s.chooseForLogin),
	}
}

type atLogin struct {
	autostart.Status
	// Problem is why a change was not made.
	Problem string `json:"problem"`
	// StaleEntry is true if writing the entry again would end a warning.
	StaleEntry bool `json:"stale_entry"`
}

func (s *Server) atLogin(r *http.Request, failure error) (reply atLogin) {
	login, err := autostart.Find(s.settings)
	if err != nil {
		return atLogin{Status: autostart.Status{Projects: []autostart.Project{}, Warnings: []string{}}, Problem: err.Error()}
	}
	reply.Status = login.Status(r.Context())
	reply.StaleEntry = slices.ContainsFunc(reply.Problems, func(problem *api.Error) bool { return problem.Reason == api.StaleLoginEntry })
	if failure != nil {
		reply.Problem = failure.Error()
	}
	return reply
}

func (s *Server) switchAutostart(r *http.Request, body struct{ Enabled bool }) (atLogin, error) {
	login, err := autostart.Find(s.settings)
	if err == nil && body.Enabled {
		err = login.Enable(r.Context(), "", loginEnvironment())
	} else if err == nil {
		err = login.Disable(r.Context())
	}
	return s.atLogin(r, err), nil
}

// A loginChoice with no ids is about the whole project.
type loginChoice struct {
	IDs    []string
	Chosen bool
}

func (s *Server) chooseForLogin(r *http.Request, body loginChoice) (atLogin, error) {
	selection, file, err := s.current(r, body.IDs)
	switch {
	case err != nil:
		return atLogin{}, err
	case !body.Chosen:
		err = autostart.Remove(s.settings, selection)
	case file.Spec == nil:
		err = api.Usagef("%v", file.Diagnostics)
	default:
		var shell map[string]string
		if shell, err = s.service.LastEnvironment(r.Context(), selection.Location); err == nil {
			err = autostart.Add(s.settings, selection, shell)
		}
	}
	return s.atLogin(r, err), nil
}

// loginEnvironment returns a new terminal's variables, with the supervisor's own settings.
func loginEnvironment() map[string]string {
	variables := maps.Clone(project.LoginVariables())
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PADDOCK_") && name != unit.MarkerVariable {
			variables[name] = value
		}
	}
	return variables
}
