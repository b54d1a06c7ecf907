package web

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/internal/web/board"
	"github.com/paddock-run/paddock/internal/web/favicon"
	"github.com/paddock-run/paddock/reconcile"
)

func (s *Server) boardRoutes() []route {
	const project = "/ui/projects/{project}"
	return []route{
		pushing("/ui/board", s.pushBoard),
		pushing(project+"/logs", s.pushLogs),
		get(project+"/lines", "", "", s.logPage),
		get(project+"/matches", "", "", s.logMatches),
		get(project+"/icon", "", "", s.icon),
		get(project+"/plan", "", "", s.pendingPlan),
		post(project+"/apply", "", "", s.applyPlan),
		post(project+"/act", "", "", s.act),
	}
}

// about is the first message of the board's socket.
type about struct {
	Build          api.Build          `json:"build"`
	PID            int                `json:"pid"`
	URL            string             `json:"url"`
	Home           string             `json:"home"`
	DataDir        string             `json:"data_dir"`
	EnvFile        string             `json:"env_file"`
	Terminals      bool               `json:"terminals"`
	BufferLines    int                `json:"buffer_lines"`
	ScanIntervalMS int64              `json:"scan_interval_ms"`
	Settings       []settings.Setting `json:"settings"`
}

func (s *Server) pushBoard(ctx context.Context, _ *http.Request, send func(any) error) error {
	home, _ := os.UserHomeDir()
	if err := send(map[string]about{"about": {
		Build: version.Build(), PID: os.Getpid(), URL: s.URL, Home: home, DataDir: s.settings.DataDir, EnvFile: s.settings.EnvFile(), Terminals: s.settings.Terminal.Enabled,
		BufferLines: s.settings.LogBufferLines, ScanIntervalMS: s.settings.PortScanInterval.Milliseconds(), Settings: s.settings.InForce,
	}}); err != nil {
		return err
	}
	return s.board.Follow(ctx, func(b board.Board) error { return send(map[string]board.Board{"board": b}) })
}

func (s *Server) icon(r *http.Request) (favicon.Icon, error) {
	selection, err := s.selection(r.PathValue("project"), nil)
	if err != nil {
		return favicon.Icon{}, err
	}
	return s.board.Icons.Get(selection.Location.ID(), r.URL.Query().Get("id")), nil
}

// current is a selection with the file as it is now or, if that has errors, as last applied.
func (s *Server) current(r *http.Request, names []string) (api.Selection, board.File, error) {
	selection, err := s.selection(r.PathValue("project"), names)
	if err != nil {
		return selection, board.File{}, err
	}
	file := s.board.Files.Read(selection.Location)
	selection.Spec = file.Spec
	return selection, file, nil
}

// running is a selection of one resource, with the file that the project runs by. While nothing runs, it is current.
func (s *Server) running(r *http.Request, id string) (api.Selection, error) {
	selection, _, err := s.current(r, []string{id})
	if err != nil {
		return selection, err
	}
	applied, _ := s.service.Status(r.Context(), api.Selection{Location: selection.Location})
	if slices.ContainsFunc(applied.Resources, func(r api.Resource) bool { return r.ID == id }) &&
		slices.ContainsFunc(applied.Resources, func(r api.Resource) bool { return r.StartedAt != nil }) {
		selection.Spec = nil
	}
	return selection, nil
}

// editsOf stands for the differences that a plan names, whichever file they come from.
func editsOf(plan api.Plan) string {
	sum := sha256.New()
	for _, change := range plan.Changes {
		if len(change.Fields) > 0 {
			_ = json.NewEncoder(sum).Encode([]any{change.ID, change.Fields})
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

type pending struct {
	api.Plan
	// Revision is that of the file which the changes come from.
	Revision string `json:"revision"`
	Edits    string `json:"edits"`
}

func (s *Server) pendingPlan(r *http.Request) (pending, error) {
	selection, file, err := s.current(r, nil)
	if err != nil || file.Spec == nil {
		return pending{Plan: api.Plan{Changes: []reconcile.Change{}}}, err
	}
	plan, err := s.service.Plan(r.Context(), api.ApplyRequest{Selection: selection, Mode: api.ModeUp})
	return pending{plan, file.Revision, editsOf(plan)}, err
}

// applyPlan is `up -d`, unless the file is no longer the one whose plan was shown.
func (s *Server) applyPlan(r *http.Request, seen struct{ Revision, Edits string }) (api.Accepted, error) {
	selection, file, err := s.current(r, nil)
	switch {
	case err != nil:
		return api.Accepted{}, err
	case file.Revision != seen.Revision:
		return api.Accepted{}, api.Refusef("the file has changed since this was shown; look at the new plan, and apply that")
	case file.Spec == nil:
		return api.Accepted{}, api.Usagef("%v", file.Diagnostics)
	}
	request := api.ApplyRequest{Selection: selection, Mode: api.ModeUp}
	if seen.Edits != "" {
		if plan, err := s.service.Plan(r.Context(), request); err == nil && editsOf(plan) != seen.Edits {
			return api.Accepted{}, api.Refusef("the plan has changed since this was shown; look at the new one, and apply that")
		}
	}
	return s.service.Apply(r.Context(), request)
}

type deed struct {
	Action string
	IDs    []string
}

// act does as the command of the same name, and leaves the waiting to the board.
func (s *Server) act(r *http.Request, d deed) (api.Accepted, error) {
	selection, _, err := s.current(r, d.IDs)
	switch mode := api.Mode(d.Action); {
	case err != nil:
		return api.Accepted{}, err
	case d.Action == "stop":
		return s.service.Stop(r.Context(), api.StopRequest{Selection: selection})
	case len(d.IDs) > 0 && (mode == api.ModeStart || mode == api.ModeRestart):
		return s.service.Apply(r.Context(), api.ApplyRequest{Selection: selection, Mode: mode})
	default:
		return api.Accepted{}, api.Usagef("give an action of start, restart or stop, and ids")
	}
}
