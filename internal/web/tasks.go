package web

import (
	"maps"
	"net/http"
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/web/shells"
	"github.com/paddock-run/paddock/spec"
)

type taskRequest struct {
	Task string `json:"task"`
	shells.Size
}

// runTask is `paddock run` in a terminal, where a task can ask and be answered.
func (s *Server) runTask(r *http.Request, body taskRequest) (terminalOpened, error) {
	selection, _, err := s.current(r, nil)
	if err != nil {
		return terminalOpened{}, err
	} else if selection.Spec == nil || !slices.ContainsFunc(selection.Spec.Tasks, func(task spec.Task) bool { return task.Name == body.Task }) {
		return terminalOpened{}, api.Usagef("the file has errors, or no task named %q", body.Task)
	}
	self, err := os.Executable()
	if err != nil {
		return terminalOpened{}, err
	}
	last, err := s.service.LastEnvironment(r.Context(), selection.Location)
	if err != nil {
		return terminalOpened{}, err
	}
	variables := map[string]string{}
	maps.Copy(variables, last)
	maps.Copy(variables, resolve.Variables(s.settings.Variables()))
	return s.openAt(shells.Place{
		Project: selection.Location.ID(), Task: body.Task, Dir: selection.Location.Dir, Env: variables,
		Command: []string{self, "run", "--file", selection.Location.File, body.Task},
	}, body.Size), nil
}
