package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/internal/web/shells"
)

func (s *Server) terminalRoutes() []route {
	return []route{
		get("/ui/terminals", "", "", s.terminals),
		post("/ui/projects/{project}/terminals", "", "", s.openTerminal),
		post("/ui/projects/{project}/tasks", "", "", s.runTask),
		post("/ui/terminals/{terminal}/close", "", "", s.closeTerminal),
		socket("/ui/terminals/{terminal}/socket", s.viewTerminal),
	}
}

// HasShells reports whether leaving would hang up a terminal. A nil server has none.
func (s *Server) HasShells() bool { return s != nil && s.shells.Busy() }

func (s *Server) terminals(*http.Request) ([]shells.Info, error) {
	list := []shells.Info{}
	for _, session := range s.shells.Sessions() {
		list = append(list, session.Info())
	}
	return list, nil
}

type terminalRequest struct {
	Resource string `json:"resource"`
	shells.Size
}

// terminalOpened holds a session, or why there is none.
type terminalOpened struct {
	Session *shells.Info `json:"session"`
	Problem string       `json:"problem,omitempty"`
}

func (s *Server) openTerminal(r *http.Request, body terminalRequest) (terminalOpened, error) {
	selection, err := s.running(r, body.Resource)
	if err != nil {
		return terminalOpened{}, err
	}
	environment, err := s.service.Env(r.Context(), api.EnvRequest{Selection: selection})
	if err != nil {
		return terminalOpened{Problem: err.Error()}, nil
	}
	place := shells.Place{Project: selection.Location.ID(), Resource: body.Resource, Dir: cmp.Or(environment.Dir, selection.Location.Dir), Env: environment.All}
	if entrance := environment.Entrance; entrance != nil && entrance.Problem != "" {
		return terminalOpened{Problem: entrance.Problem}, nil
	} else if entrance != nil {
		place.Command, place.Env = append(entrance.TerminalArgs, "sh"), resolve.Variables(entrance.Env)
	}
	// A cluster may take the login only on its socket.
	if clusters, _ := s.service.Clusters(r.Context(), api.EnvRequest{Selection: selection}); len(clusters) == 1 && clusters[0].ID == body.Resource {
		if _, login, err := (dbtools.Cluster{Cluster: clusters[0]}).Psql(r.Context(), place.Env["PGDATABASE"], nil); err == nil {
			place.Env["PGHOST"] = login["PGHOST"]
		}
	}
	return s.openAt(place, body.Size), nil
}

func (s *Server) openAt(place shells.Place, size shells.Size) terminalOpened {
	session, err := s.shells.Open(place, size)
	if err != nil {
		return terminalOpened{Problem: err.Error()}
	}
	return terminalOpened{Session: new(session.Info())}
}

func (s *Server) closeTerminal(r *http.Request, _ struct{}) (struct{}, error) {
	if session := s.shells.Find(r.PathValue("terminal")); session != nil {
		session.Close()
	}
	return struct{}{}, nil
}

// On the socket, keys and output are binary messages, and the rest is JSON. Output
// begins with a byte that is 1 if it is live. The page says when it has shown each
// piece, because a browser would otherwise take in a flood without limit.
type (
	fromTerminalPage struct {
		Shown bool         `json:"shown"`
		Size  *shells.Size `json:"size"`
	}
	toTerminalPage struct {
		Exit    *shells.Exit `json:"exit,omitempty"`
		Problem string       `json:"problem,omitempty"`
	}
)

// terminalGone is the status with which the socket of a closed session ends.
const terminalGone websocket.StatusCode = 4000

func (s *Server) viewTerminal(conn *websocket.Conn, r *http.Request) {
	session := s.shells.Find(r.PathValue("terminal"))
	if session == nil {
		_ = conn.Close(terminalGone, "")
		return
	}
	conn.SetReadLimit(shells.InputLimit)
	rows, _ := strconv.Atoi(r.FormValue("rows"))
	columns, _ := strconv.Atoi(r.FormValue("columns"))
	viewer := session.View(shells.Size{Rows: rows, Columns: columns})
	defer viewer.Leave()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	shown := make(chan struct{}, 1)
	go func() {
		defer cancel()
		receiveKeys(ctx, conn, viewer, shown)
	}()
	go func() {
		if errors.Is(sendOutput(ctx, conn, viewer, shown), io.EOF) {
			_ = wsjson.Write(ctx, conn, toTerminalPage{Exit: session.Info().Exit})
		}
	}()
	select {
	case <-ctx.Done():
	case <-session.Gone():
		_ = conn.Close(terminalGone, "")
	}
}

func sendOutput(ctx context.Context, conn *websocket.Conn, viewer *shells.Viewer, shown <-chan struct{}) error {
	for {
		chunk, err := viewer.Next(ctx)
		if err != nil {
			return err
		}
		message := append([]byte{0}, chunk.Data...)
		if chunk.Live {
			message[0] = 1
		}
		if err := conn.Write(ctx, websocket.MessageBinary, message); err != nil {
			return err
		}
		select {
		case <-shown:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func receiveKeys(ctx context.Context, conn *websocket.Conn, viewer *shells.Viewer, shown chan<- struct{}) {
	for {
		kind, data, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var message fromTerminalPage
		if kind == websocket.MessageBinary {
			err = viewer.Type(data)
		} else if err = json.Unmarshal(data, &message); err == nil && message.Size != nil {
			err = viewer.Resize(*message.Size)
		}
		if err != nil {
			_ = wsjson.Write(ctx, conn, toTerminalPage{Problem: err.Error()})
		}
		if message.Shown {
			select {
			case shown <- struct{}{}:
			default:
			}
		}
	}
}
