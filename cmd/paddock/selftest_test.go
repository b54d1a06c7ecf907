//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/cli/doctor"
)

func TestTheSelfTestPassesAndLeavesNothing(t *testing.T) {
	needOrigins(t)
	w := newWorld(t, "")
	report := w.with("TMPDIR="+w.dir, "API_TOKEN=hunter2hunter2").run("doctor", "--self-test").stdout
	contains(t, report, "a double fork is stopped", "a save is noticed")
	lacks(t, report, "hunter2")
	lacks(t, report, w.root)
	left, err := os.ReadDir(w.dir)
	must(t, err)
	equal(t, "files in the folder", len(left), 1)
}

func TestTheSelfTestFailsForEachBrokenPromise(t *testing.T) {
	w := newWorld(t, "")
	program, err := exec.LookPath("paddock")
	must(t, err)
	w.write("broken", `#!/bin/sh
case "$*" in
"up -d daemon") sed 's/, daemon: true//; s/, watch: [^}]*//' paddock.yaml > edited && mv edited paddock.yaml ;;
"up -d child") `+program+` stop child ;;
ports*) echo '{"ports": []}'; exit ;;
logs*) `+program+` "$@" | sed 77d; exit ;;
esac
exec `+program+` "$@"
`)
	must(t, os.Chmod(w.path("broken"), 0o755))
	var failures []string
	for _, check := range doctor.SelfTest(t.Context(), w.path("broken")) {
		if check.Status == doctor.Failed {
			failures = append(failures, check.Detail)
		}
	}
	equal(t, "the failures", strings.Join(failures, "; "), "it still runs after `paddock stop`; `paddock ports` does not give the pid of a listener; "+
		"another was started in its place; line 77 of 100000 is missing; the process was not restarted")
}

func TestUnderWSLAPageTradesATicketOnce(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: exec sleep 600}}").with("WSL_DISTRO_NAME=Debian")
	w.run("up", "-d")
	url, ticket, _ := strings.Cut(strings.TrimSpace(w.run("open", "--print").stdout), "/#ticket=")
	trade := func(ticket string) (session string) {
		response, err := http.Post(url+"/ui/session?ticket="+ticket, "", nil)
		must(t, err)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		_ = json.Unmarshal(body, &session)
		return session
	}
	equal(t, "the session for a forged ticket", trade(ticket+"0"), "")
	session := trade(ticket)
	equal(t, "the length of a session", len(session), 26)
	equal(t, "the session for a used ticket", trade(ticket), "")

	b := w.browse("")
	b.await("main", "api")
	equal(t, "the page's session and address", evaluate[string](b, `localStorage["paddock.session"] + location.hash`), session)
}
