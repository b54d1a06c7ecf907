package compat

import (
	"os"
	"strings"
)

// stackFile has resources that work and, switched off until they are named, resources that fail.
const stackFile = `
env: {MODE: dev}
applications:
  site:
    description: A page
    processes:
      setup: {command: "echo set up; echo with a warning >&2", once: true}
      web: {command: server, port: auto, ports: {debug: auto}, needs: [setup], env: {LEVEL: info, OLD: "1"}}
processes:
  worker: {command: "echo working; exec sleep 600", ready: {log: working}, description: Works}
  extra: {command: server, port: auto}
  broken: {command: "echo no such module >&2; exit 7", once: true, enabled: false}
  behind: {command: sleep 600, needs: [broken], enabled: false}
  crowded: {command: server, port: TAKEN, enabled: false}
`

func (u *user) writeStack() {
	u.variables["TAKEN"] = u.holdPort()
	u.write("paddock.yaml", strings.Replace(stackFile, "TAKEN", u.variables["TAKEN"], 1))
}

// failInEveryWay leaves one resource crashed, one waiting and one blocked. They are started in turn, so that each has come to rest.
func (u *user) failInEveryWay() {
	u.situation = "when a resource fails"
	u.json("up -d", "behind")
	u.json("start", "crowded")
}

// editStack changes the file so that a plan has each sort of change, and fields that come and go.
func (u *user) editStack() {
	u.situation = "after an edit"
	u.edit(`LEVEL: info, OLD: "1"`, `LEVEL: debug, NEW: "1"`)
	u.edit("description: Works", "description: Works hard")
	u.edit("extra: {", "other: {")
}

// surveyStack takes a project of processes through its life on the command line.
func surveyStack(u *user) {
	u.situation = "with no file"
	u.run("up -d")
	u.run("status")
	u.run("no-such-command")
	u.run("status --no-such-flag")
	u.json("version")
	u.write("Procfile", "web: sleep 600\n")
	u.run("init")

	u.situation = "before up"
	u.run("init")
	u.writeStack()
	u.json("status")
	u.json("status --all")
	u.json("diff")
	u.run("diff --exit-code")
	u.run("start no-such-id")

	u.situation = "while all is well"
	u.json("up -d")
	u.variables["PORT"] = u.portOf("site/web")
	u.json("status")
	u.json("ps")
	u.json("diff")
	u.run("diff --exit-code")
	u.json("logs")
	u.json("env")
	u.json("env", "site/web")
	u.run("exec -- sh -c", "exit 42")
	u.json("open --print")
	u.json("doctor")
	u.json("ports", "$PORT")
	u.json("ports", "$TAKEN")
	u.json("restart", "worker")
	u.json("stop", "worker")
	u.json("start", "worker")
	u.json("ports stop", "$PORT")
	u.json("start", "site")

	u.failInEveryWay()
	u.json("status")
	u.json("status --all")
	u.json("diff")
	u.run("stop crowded")
	u.json("restart", "broken")
	u.run("start crowded")

	u.editStack()
	u.json("diff")
	u.run("diff --exit-code")
	u.run("stop behind broken crowded")
	u.json("up -d")

	u.situation = "with a mistake in the file"
	u.edit("command: server", "comand: server")
	u.run("up -d")
	u.run("diff")
	u.json("status")
	u.json("check --spec")
	u.run("check --spec --format sarif")
	u.run("check --spec --format github")
	u.json("doctor")
	u.json("down")

	u.situation = "with a warning about the file"
	u.write("paddock.yaml", "processes: {web: {command: server, port: auto, inputs: [a]}}")
	u.json("check --spec")
	u.run("check --spec --strict")

	surveyPrune(u)
	surveyAutostart(u)
}

func surveyPrune(u *user) {
	u.situation = "when a project's folder is gone"
	u.write("gone/paddock.yaml", "processes: {web: {command: server, port: auto}}")
	u.run("up -d -f gone/paddock.yaml")
	must(u.t, os.RemoveAll(u.dir+"/gone"))
	u.json("prune", "--dry-run")
	u.json("prune")
}

func surveyAutostart(u *user) {
	// The machine's own service managers must never be called.
	u.install("systemctl", "true")
	u.install("launchctl", "true")
	u.situation = "for a login"
	u.json("autostart")
	u.json("autostart add", "web")
	u.json("autostart enable")
	u.json("autostart")
	u.json("autostart remove")
	u.json("autostart disable")
}
