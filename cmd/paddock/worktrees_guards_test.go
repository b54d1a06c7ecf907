package main

import (
	"fmt"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
)

func TestAFailedPullChangesNothingLater(t *testing.T) {
	main := inGit(newWorld(t, withStore+`  second: {command: sleep 600, data: true, setup: touch "$DATA_DIR/x", copy: test ! -f broken}
worktrees: {}`))
	main.run("up", "-d")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	feature.write("broken", "")
	contains(t, feature.exits(1, "pull", "--yes").stderr, "its copy exited")
	feature.setRows("later work")
	feature.run("restart", "store")
	equal(t, "its rows", feature.rows(), "later work")
}

func TestAWorktreeLeavesWhatItSharesAlone(t *testing.T) {
	main := inGit(newWorld(t, `
worktrees: {share: [store, search]}
env_file: .env
env: {STORE: '${{ store.url }}'}
processes:
  store: {command: exec fixture serve, port: auto, data: true}
  search: {command: sleep 600, needs: [store]}
  install: {command: 'echo "${STORE-unset}" > installed', once: true}
  migrate: {command: echo ran >> runs, once: true, needs: [store]}
  web: {command: sleep 600, needs: [migrate]}
`))
	main.write(".env", "A=1")
	main.run("up", "-d", "store")
	pid := main.pid("store")
	main.write(".env", "A=2")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	equal(t, "what the install saw", feature.read("installed"), "unset\n")
	equal(t, "what it started in the main checkout", main.resource("search").State, reconcile.Ready)

	feature.run("start", "migrate")
	feature.run("down")
	contains(t, feature.agent("--here").call("start_application", `{"application_id": "web"}`), `"ok":true`)
	equal(t, "the runs of a job that was named once", feature.read("runs"), "ran\n")
	equal(t, "the shared server's pid", main.pid("store"), pid)
}

func TestAnAddressInTheFileLeadsToNoOtherCheckoutsData(t *testing.T) {
	main := inGit(newWorld(t, fmt.Sprintf(`
worktrees: {}
processes:
  store: {command: exec fixture serve, port: %d, data: true}
  web: {command: fixture serve, port: %d, env: {ORIGIN: 'http://localhost:%[2]d'}}
  migrate: {command: echo ran > runs, once: true, env: {STORE: 'http://127.0.0.1:%[1]d/'}}
`, freePort(), freePort())))
	feature := main.addWorktree("feature")
	contains(t, feature.exits(1, "up", "-d").stderr, "STORE holds port", "of store in another checkout")
	equal(t, "the job's runs", feature.read("runs"), "")
	equal(t, "what names no data", feature.resource("web").State, reconcile.Ready)
}
