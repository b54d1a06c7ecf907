package web

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"

	"github.com/paddock-run/paddock/internal/core/api"
)

// A route is served and described from one entry, so the two cannot differ.
type route struct {
	method, path, name, summary string
	// query describes its parameters by name.
	query map[string]string
	// body is nil for none, and reply is nil for an event stream.
	body, reply reflect.Type
	handle      http.HandlerFunc
}

func (s *Server) table() []route {
	const project, port = "/api/projects/{project}", "/api/ports/{port}"
	logFilter := map[string]string{"id": "A resource or application; may be repeated", "since_seq": "The first sequence number to return", "grep": "A regular expression"}
	return []route{
		get("/api/health", "health", "Says that the supervisor answers", s.health),
		get("/api/openapi.json", "openapi", "This description", s.openAPI),
		get("/api/projects", "listProjects", "The status of every project", s.projects),
		get(project, "getProject", "The status of one project", s.project),
		get(project+"/diff", "diff", "What `paddock up` would do with the file as it is now", s.diff),
		post(project+"/start", "start", "Starts resources as they were last applied, and waits", s.applying(api.ModeStart)),
		post(project+"/restart", "restart", "Restarts resources as they were last applied, and waits", s.applying(api.ModeRestart)),
		post(project+"/stop", "stop", "Stops resources, and waits until they are gone", s.stop),
		get(project+"/logs", "readLogs", "A page of log lines: the last, or those from since_seq on", s.logs).with(logFilter, "limit", "At most this many lines; 200 by default, and 1000 at most"),
		route{method: http.MethodGet, path: project + "/events", name: "events", summary: "Server-sent `state` and `log` events", handle: s.events}.
			with(logFilter, "tail", "How many earlier lines to send first; none by default"),
		get("/api/ports", "listPorts", "Every TCP listener and its owner", s.ports),
		get(port, "getPort", "The listeners on one port", s.ports),
		post(port+"/stop", "stopPort", "Ends what listens on a port", s.stopPort),
	}
}

func (r route) with(query map[string]string, name, description string) route {
	r.query = map[string]string{name: description}
	maps.Copy(r.query, query)
	return r
}

func get[Reply any](path, name, summary string, handle func(*http.Request) (Reply, error)) route {
	return route{method: http.MethodGet, path: path, name: name, summary: summary, reply: reflect.TypeFor[Reply](), handle: func(w http.ResponseWriter, r *http.Request) {
		if reply, err := handle(r); err != nil {
			writeError(w, err)
		} else {
			writeJSON(w, http.StatusOK, reply)
		}
	}}
}

func post[Body, Reply any](path, name, summary string, handle func(*http.Request, Body) (Reply, error)) route {
	r := get(path, name, summary, func(r *http.Request) (reply Reply, err error) {
		var body Body
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil && !errors.Is(err, io.EOF) {
			return reply, api.Usagef("cannot read the body: %v; see /api/openapi.json", err)
		} else if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return reply, api.Usagef("the body goes on after its JSON value")
		}
		return handle(r, body)
	})
	r.method, r.body = http.MethodPost, reflect.TypeFor[Body]()
	return r
}

var errNoProject = errors.New("there is no such project; /api/projects lists their ids")

// remedies name a request's fields, where the command line's name flags.
var remedies = map[api.Reason]string{
	api.OtherProjectsPort: `send its "project", or "force": true, to stop it`,
}

func writeError(w http.ResponseWriter, err error) {
	failure, status := api.Classify(err), http.StatusInternalServerError
	switch {
	case errors.Is(err, errNoProject):
		status = http.StatusNotFound
	case failure.Code == api.Usage:
		status = http.StatusBadRequest
	case failure.Code == api.Refused:
		status = http.StatusConflict
	}
	writeJSON(w, status, problem{failure.Reword(remedies)})
}

// noRoute rewords the router's own 404 and 405, which are plain text.
type noRoute struct{ http.ResponseWriter }

func (w noRoute) WriteHeader(status int) {
	message := "there is no such route; /api/openapi.json lists them"
	if status == http.StatusMethodNotAllowed {
		message = "this route takes only " + w.Header().Get("Allow")
	}
	writeJSON(w.ResponseWriter, status, problem{message})
}

func (noRoute) Write(text []byte) (int, error) { return len(text), nil }
