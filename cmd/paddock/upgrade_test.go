package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const upgradeFile = `
postgres:
  db:
    roles: {app: {}}
    databases:
      shop: {owner: app}
processes:
  migrate:
    command: echo migrated | tee -a runs
    once: true
    needs: [db]
  api:
    command: while sleep 0.05; do cat say 2>/dev/null && rm say; done & exec fixture serve
    port: auto
    needs: [migrate]
    ready: {http: /}
    env:
      DATABASE_URL: ${{ db.url }}
      API_TOKEN: ${{ env.TOKEN }}
`

// releasedBinaries returns paddock as each recorded release built it.
// PADDOCK_TEST_RELEASES names a folder that holds them already, as RELEASE/paddock.
func releasedBinaries(t *testing.T) []string {
	t.Helper()
	folder := os.Getenv("PADDOCK_TEST_RELEASES")
	if folder == "" {
		need(t, "bash")
		need(t, "git")
		var stderr strings.Builder
		build := exec.Command("bash", "../../.ci/build-releases")
		build.Stderr = &stderr
		output, err := build.Output()
		if codeOf(err) == 3 {
			t.Skipf("cannot build the released paddock: %s", &stderr)
		} else if err != nil {
			t.Fatalf("cannot build the released paddock: %v\n%s", err, &stderr)
		}
		folder = strings.TrimSpace(string(output))
	}
	releases, err := os.ReadDir(folder)
	must(t, err)
	if len(releases) == 0 {
		t.Skipf("%s holds no release", folder)
	}
	var binaries []string
	for _, release := range releases {
		binaries = append(binaries, filepath.Join(folder, release.Name(), "paddock"))
	}
	return binaries
}

// stackState is what an upgrade must leave alone, read with keys that every release has.
type stackState struct {
	Supervisor struct{ PID int }
	Resources  []struct {
		ID, State           string
		PID, Port, Restarts int
	}
}

func TestAnUpgradeRestartsNothing(t *testing.T) {
	needPostgres(t)
	t.Parallel()
	for _, binary := range releasedBinaries(t) {
		release := filepath.Base(filepath.Dir(binary))
		t.Run(release+" with its supervisor alive", func(t *testing.T) { upgradeFrom(t, binary, func(*world) {}) })
		t.Run(release+" with its supervisor killed", func(t *testing.T) { upgradeFrom(t, binary, (*world).killSupervisor) })
	}
}

func upgradeFrom(t *testing.T, binary string, beforeUpgrade func(*world)) {
	w := newPostgresWorld(t, upgradeFile).with("TOKEN=an-example-token")
	// Of two builds with no version, the one with the older file makes way.
	w.with("RELEASED=" + binary).shell(`cp "$RELEASED" ../released`)
	must(t, os.Chtimes(w.path("../released"), time.Time{}, time.Unix(1e9, 0)))

	w.shell(`../released up -d; ../released db execute "create table kept as select 42 as n"`)
	var before stackState
	must(t, json.Unmarshal([]byte(w.shell("../released status --json")), &before))
	equal(t, "resources of the release", len(before.Resources), 3)
	databaseURL := w.shell("../released db url")
	beforeUpgrade(w)

	wantUntouched := func(when string) stackState {
		t.Helper()
		w.wantNoDiff()
		now := jsonOf[stackState](w, "status")
		equal(t, "resources "+when, fmt.Sprintf("%+v", now.Resources), fmt.Sprintf("%+v", before.Resources))
		equal(t, "runs of the job "+when, w.read("runs"), "migrated\n")
		return now
	}
	wantUntouched("before the new up")
	w.run("up", "-d")
	after := wantUntouched("after the new up")
	equal(t, "the old supervisor is still in charge", after.Supervisor.PID == before.Supervisor.PID, false)
	equal(t, "the only supervisor", w.awaitProcess("paddock serve").PID, after.Supervisor.PID)

	equal(t, "the database's URL", strings.TrimSpace(w.run("db", "url").stdout), databaseURL)
	equal(t, "the row", w.sql("select n from kept"), "42")
	w.write("say", "still heard\n")
	w.eventually("the server's new output is logged", func() bool { return strings.Contains(w.run("logs", "api").stdout, "still heard") })
	contains(t, w.run("logs", "migrate").stdout, "migrated")

	// The world fails the test if this leaves any process of the release running.
	w.run("down")
}
