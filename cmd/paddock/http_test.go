package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// A site is a project as HTTP clients see it.
type site struct {
	*world
	url, project string
}

func (w *world) site() site {
	status := w.status()
	return site{w, *status.Supervisor.URL, "/api/projects/" + status.Project.ID}
}

func (s site) open(method, path, body string, headers ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	return response
}

func (s site) ask(status int, method, path, body string, headers ...string) string {
	s.t.Helper()
	response := s.open(method, path, body, headers...)
	defer response.Body.Close()
	equal(s.t, fmt.Sprint("the status of ", method, " ", path, " ", headers), response.StatusCode, status)
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

type operation struct {
	method, path string
	Responses    map[string]struct {
		Content map[string]struct{ Schema json.RawMessage }
	}
}

// operations returns what the OpenAPI description lists, with its parameters filled in.
func (s site) operations() (all []operation) {
	var description struct {
		Paths map[string]map[string]operation
	}
	must(s.t, json.Unmarshal([]byte(s.ask(200, "GET", "/api/openapi.json", "")), &description))
	fill := strings.NewReplacer("/api/projects/{project}", s.project, "{port}", fmt.Sprint(freePort()))
	for path, methods := range description.Paths {
		for method, op := range methods {
			op.method, op.path = strings.ToUpper(method), fill.Replace(path)
			all = append(all, op)
		}
	}
	equal(s.t, "operations", len(all), 13)
	return all
}

func TestEveryRouteAnswersAsItIsDescribed(t *testing.T) {
	w := newWorld(t, twoServers+"  job: {command: echo $API_KEY, once: true, env: {API_KEY: '${{ env.KEY }}'}}\n")
	w.with("KEY=sk_live_0123456789").run("up", "-d")
	s := w.site()
	for _, op := range s.operations() {
		described := op.Responses["200"].Content["application/json"].Schema
		if described == nil {
			continue
		}
		body := ""
		if op.method == "POST" && strings.HasPrefix(op.path, s.project) {
			body = `{"ids": ["web"]}`
		}
		text := s.ask(200, op.method, op.path, body)
		lacks(t, text, "sk_live")
		schema, _ := jsonschema.UnmarshalJSON(bytes.NewReader(described))
		reply, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		compiler := jsonschema.NewCompiler()
		must(t, compiler.AddResource("reply.json", schema))
		must(t, compiler.MustCompile("reply.json").Validate(reply))
	}

	w.edit("LOG_LEVEL: info", "LOG_LEVEL: edited")
	contains(t, s.ask(200, "GET", s.project+"/diff", ""), `"to":"edited"`)
	pid := w.pid("api")
	contains(t, s.ask(200, "POST", s.project+"/restart", `{"ids": ["api"]}`), `"ok":true`)
	w.awaitNewPID("api", pid)
	equal(t, "the edit is not applied", w.variable("api", "LOG_LEVEL"), "info")
	contains(t, s.ask(409, "POST", fmt.Sprintf("/api/ports/%d/stop", w.port("api")), ""), `\"force\": true`)

	// With everything stopped, it is still there to start it again.
	s.ask(200, "POST", s.project+"/stop", `{"ids": ["api", "web", "job"]}`)
	contains(t, s.ask(200, "POST", s.project+"/start", `{"ids": ["web"]}`), `"ok":true`)
	equal(t, "state", w.resource("api").State, reconcile.Ready)
}

func TestLogPagesFollowOneAnother(t *testing.T) {
	w := newWorld(t, "processes: {job: {command: seq 3, once: true}}")
	w.run("up", "-d")
	s := w.site()
	w.eventually("the last line", func() bool {
		return strings.Contains(s.ask(200, "GET", s.project+"/logs?limit=1", ""), `"message":"3"`)
	})
	var page struct {
		Lines   []struct{ Message string }
		NextSeq uint64 `json:"next_seq"`
		More    bool
	}
	for _, want := range []string{"[{1} {2}] true", "[{3}] false", "[] false"} {
		must(t, json.Unmarshal([]byte(s.ask(200, "GET", fmt.Sprint(s.project, "/logs?limit=2&since_seq=", page.NextSeq), "")), &page))
		equal(t, "the page", fmt.Sprint(page.Lines, page.More), want)
	}
}

func TestTheGuardStandsBeforeEveryRoute(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	s := w.site()
	for _, op := range append(s.operations(), operation{method: "POST", path: "/mcp"}, operation{method: "GET", path: "/"}) {
		for _, header := range [][]string{{"Origin", "https://example.com"}, {"Origin", "http://localhost:3000"}, {"Origin", "null"}, {"Host", "example.com"}, {"Sec-Fetch-Site", "cross-site"}} {
			s.ask(403, op.method, op.path, "", header...)
		}
		if op.method == "POST" {
			s.ask(413, op.method, op.path, strings.Repeat(" ", 1<<20+1))
			s.ask(400, op.method, op.path, `{"ids": [`, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		}
	}
	s.ask(200, "GET", "/api/health", "", "Origin", s.url)
	s.ask(400, "POST", s.project+"/start", `{"ids": ["api"], "command": "x"}`)
	s.ask(404, "GET", "/api/projects/none", "")
	equal(t, "no route", s.ask(404, "GET", "/api/none", ""), `{"error":"there is no such route; /api/openapi.json lists them"}`+"\n")
	equal(t, "wrong method", s.ask(405, "GET", s.project+"/stop", ""), `{"error":"this route takes only POST"}`+"\n")
	s.ask(400, "GET", s.project+"/events?id=none", "")
}

func TestAnotherUserNeedsTheToken(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can be another user")
	}
	need(t, "curl")
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	s := w.site()
	asOther := func(method, path, token string) string {
		curl := exec.Command("curl", "-q", "--noproxy", "*", "-so", os.DevNull, "-w", "%{http_code}", "-X", method, "-H", "Authorization: Bearer "+token, s.url+path)
		curl.Dir, curl.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		status, _ := curl.Output()
		return string(status)
	}
	for _, op := range append(s.operations(), operation{method: "POST", path: "/mcp"}, operation{method: "GET", path: "/"}) {
		equal(t, op.path, asOther(op.method, op.path, "wrong"), "401")
	}
	token, err := os.ReadFile(filepath.Join(w.data, "run", "token"))
	must(t, err)
	equal(t, "with the token", asOther("GET", "/api/health", strings.TrimSpace(string(token))), "200")
}

// readUntil returns an event stream up to and including the line that holds text.
func readUntil(stream *bufio.Reader, text string) string {
	var seen strings.Builder
	for {
		line, err := stream.ReadString('\n')
		if seen.WriteString(line); err != nil || strings.Contains(line, text) {
			return seen.String()
		}
	}
}

func TestEventsTellOfStatesAndResumeBySequence(t *testing.T) {
	w := newWorld(t, shellProcess("echo one; echo two; echo three; exec sleep 600", "ready: {log: three}"))
	w.run("up", "-d")
	s := w.site()
	var first struct {
		NextSeq int `json:"next_seq"`
		More    bool
	}
	must(t, json.Unmarshal([]byte(s.ask(200, "GET", s.project+"/logs?since_seq=0&limit=1", "")), &first))
	equal(t, "more", first.More, true)
	response := s.open("GET", s.project+"/events", "", "Last-Event-ID", fmt.Sprint(first.NextSeq-1))
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	seen := readUntil(stream, `"three"`)
	contains(t, seen, fmt.Sprintf("id: %d\nevent: log\n", first.NextSeq), `"two"`)
	lacks(t, seen, `"one"`)
	w.run("stop", "app")
	contains(t, readUntil(stream, `"state":"stopped"`), "event: state", `"state":"stopped"`)
}

func TestFiftyFollowersKeepUpBesideAStalledOne(t *testing.T) {
	const lines = 1500
	w := newWorld(t, shellProcess(fmt.Sprintf(`until test -f go; do sleep 0.01; done; yes "$(printf '%%03000d' 0)" | head -n %d; echo the-end; sleep 600`, lines), ""))
	w.run("up", "-d")
	s, supervisor := w.site(), w.status().Supervisor.PID
	var followers sync.WaitGroup
	for i := range 50 {
		response := s.open("GET", s.project+"/events", "")
		defer response.Body.Close()
		if i == 0 {
			continue
		}
		followers.Go(func() {
			count, scanner := 0, bufio.NewScanner(response.Body)
			for scanner.Scan() && !bytes.Contains(scanner.Bytes(), []byte("the-end")) {
				// Bytes are counted, since a writer that pauses within a line has it sent as two.
				if _, rest, found := bytes.Cut(scanner.Bytes(), []byte(`"message":"0`)); found {
					count += 1 + len(rest) - len(bytes.TrimLeft(rest, "0"))
				}
			}
			if count != lines*3000 {
				t.Errorf("follower %d got %d bytes", i, count)
			}
		})
	}
	before := probes.UsageOf(supervisor).Resident
	w.write("go", "")
	followers.Wait()
	// Buffering for each of them would take 50 times 4.5 MB.
	after := probes.UsageOf(supervisor).Resident
	t.Logf("the supervisor went from %d to %d MiB", before>>20, after>>20)
	if after > before+100<<20 && !raceDetector {
		t.Error("it grew with the output")
	}
}

func TestATakenPortCostsOnlyAWarning(t *testing.T) {
	w, port := newWorld(t, twoServers), freePort()
	w.stranger(port)
	contains(t, w.with(fmt.Sprint("PADDOCK_PORT=", port)).run("up", "-d").stderr, "warning:", "PADDOCK_PORT")
	equal(t, "url", w.status().Supervisor.URL, nil)
	w.with("PADDOCK_HOST=0.0.0.0").exits(2, "status")
}

func TestServeStopsAllButPostgres(t *testing.T) {
	w := newPostgresWorld(t, shopCluster+twoServers)
	serve := w.start("paddock", "serve")
	serve.await("Supervising")
	w.run("up", "-d")
	equal(t, "supervisor", w.status().Supervisor.PID, serve.cmd.Process.Pid)
	serve.signal(os.Interrupt)
	equal(t, "exit code", serve.wait(), 0)
	equal(t, "servers", len(w.processes("fixture")), 0)
	equal(t, "the cluster", w.resource("db").State, reconcile.Ready)
}
