package compat

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// surveyREST calls each route on a project that runs, fails and is edited.
func surveyREST(u *user) {
	u.writeStack()
	u.run("up -d")
	u.variables["PROJECT"] = fmt.Sprint(at(u.peek("status"), "project", "id"))
	u.variables["PORT"] = u.portOf("extra")

	u.situation = "while all is well"
	u.request("GET /api/health", "")
	u.request("GET /api/projects/$PROJECT/logs?limit=5", "")
	u.request("GET /api/ports/$PORT", "")
	u.request("GET /api/ports/$TAKEN", "")
	for _, action := range []string{"restart", "stop", "start"} {
		u.request("POST /api/projects/$PROJECT/"+action, `{"ids": ["worker"]}`)
	}
	u.readEvents()

	u.situation = "for a bad request"
	u.request("GET /api/projects/no-such-project", "")
	u.request("GET /api/no-such-route", "")
	u.request("POST /api/health", "")
	u.request("POST /api/projects/$PROJECT/start", `{"ids": ["no-such-id"]}`)
	u.request("POST /api/projects/$PROJECT/stop", `not JSON`)

	u.situation = "for a managed port, without its project"
	u.request("POST /api/ports/$PORT/stop", `{}`)
	u.situation = "for a managed port, with its project"
	u.request("POST /api/ports/$PORT/stop", `{"project": "$PROJECT"}`)

	u.failInEveryWay()
	u.request("POST /api/projects/$PROJECT/start", `{"ids": ["behind"]}`)
	u.request("GET /api/projects", "")
	u.request("GET /api/projects/$PROJECT", "")

	u.editStack()
	u.request("GET /api/projects/$PROJECT/diff", "")
}

type response struct{ *http.Response }

func (r response) json(t *testing.T) (value any) {
	t.Helper()
	if err := json.NewDecoder(r.Body).Decode(&value); err != nil {
		t.Fatalf("%s %s gave %s and no JSON: %v", r.Request.Method, r.Request.URL.Path, r.Status, err)
	}
	return value
}

func (u *user) supervisorURL() string {
	u.t.Helper()
	url, ok := at(u.peek("status"), "supervisor", "url").(string)
	if !ok {
		u.t.Fatal("paddock status --json has no $.supervisor.url")
	}
	return url
}

// send calls the supervisor and notes nothing.
func (u *user) send(method, path, body string) response {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.supervisorURL()+u.expand(path), strings.NewReader(u.expand(body)))
	must(u.t, err)
	request.Header.Set("Content-Type", "application/json")
	reply, err := (&http.Client{Timeout: patience}).Do(request)
	must(u.t, err)
	u.t.Cleanup(func() { _ = reply.Body.Close() })
	return response{reply}
}

// request notes the status and the JSON of a route's reply.
func (u *user) request(route, body string) {
	u.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	reply := u.send(method, path, body)
	u.facts.add(subject{httpStatus, route, u.situation}, fmt.Sprint(reply.StatusCode))
	if reply.StatusCode != http.StatusOK {
		route = "an error of any route"
	}
	u.note(route, reply.json(u.t))
}

// readEvents notes the first state, the first outcome and the first log line of the event stream.
func (u *user) readEvents() {
	stream := u.send("GET", "/api/projects/$PROJECT/events?tail=1", "")
	defer stream.Body.Close()
	awaited := map[string]string{"resources": "state", "outcome": "state", "message": "log"}
	var event string
	for lines := bufio.NewScanner(stream.Body); len(awaited) > 0; {
		if !lines.Scan() {
			u.t.Fatalf("the event stream ended without these keys and events: %v", awaited)
		}
		field, text, _ := strings.Cut(lines.Text(), ": ")
		if field == "event" {
			event = text
		}
		if field != "data" {
			continue
		}
		var data object
		must(u.t, json.Unmarshal([]byte(text), &data))
		for key, value := range data {
			if awaited[key] != event {
				continue
			}
			delete(awaited, key)
			if event == "log" {
				u.note("the log event", data)
			} else {
				// The two may come in one event or in two.
				u.note("the state event's "+key, value)
			}
		}
	}
}
