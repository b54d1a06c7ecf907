//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

const containerWithVolume = `
worktrees: {}
containers:
  files:
    image: localhost/box:1
    command: 'trap exit TERM; echo "serving $GREETING"; echo started >> /data/starts; httpd -f -p 80 -h /data & wait'
    port: {container: 80}
    volumes: {data: /data}
    env: {GREETING: hello, API_TOKEN: "${{ env.TOKEN || 'none' }}"}
processes:
  api: {command: exec fixture serve, port: auto, needs: [files], env: {FILES: '${{ files.url }}'}}
check:
  - {run: 'test "$(busybox wget -qO- "$FILES/starts")" = started', needs: [files], env: {FILES: '${{ files.url }}'}}
`

func TestAContainerIsNeverDoubledOrLeft(t *testing.T) {
	w := newContainerWorld(t, containerWithVolume)
	if w == nil {
		return
	}
	w = w.with("TOKEN=s3cret-of-the-caller", "OTHER=the-callers", "http_proxy=http://127.0.0.1:9", "no_proxy=127.0.0.1")
	w.run("up", "-d")
	name := w.containerName("files")
	equal(t, "its url", w.variable("api", "FILES"), fmt.Sprint("http://127.0.0.1:", w.port("files")))
	inside := w.inside("files", "env")
	contains(t, inside, "GREETING=hello", "API_TOKEN=s3cret-of-the-caller")
	lacks(t, inside, "the-callers")
	lacks(t, inside, "proxy")
	lacks(t, w.podman("inspect", "--format", "{{.Config.CreateCommand}}", name), "s3cret")
	equal(t, "it has memory", api.Value(w.resource("files").MemoryBytes) > 0, true)
	contains(t, w.run("ports", fmt.Sprint(w.port("files"))).stdout, "files")
	w.wantNoDiff()

	w.edit("hello", "goodbye")
	contains(t, w.try("diff").stdout, "files", "env.GREETING", "goodbye")
	w.run("up", "-d")
	for _, blow := range []func(){
		func() { w.podman("kill", name) },
		func() { w.podman("rm", "--force", "--time", "0", name) },
		func() { kill(w.awaitProcess("podman run")) },
	} {
		pid := w.pid("files")
		blow()
		w.awaitNewPID("files", pid)
		equal(t, "containers", w.containerCount(), 1)
	}

	pid := w.pid("files")
	w.killSupervisor()
	equal(t, "its state with no supervisor", w.resource("files").State, reconcile.Ready)
	w.run("up", "-d")
	equal(t, "its pid after adoption", w.pid("files"), pid)
	equal(t, "its starts", strings.Count(w.page("files", "/starts"), "started"), 5)
	equal(t, "its lines", strings.Count(w.run("logs", "files").stdout, "serving"), 5)

	w.with("http_proxy=").run("check")
	equal(t, "volumes after a check", len(strings.Fields(w.podman("volume", "ls", "--quiet"))), 1)
	w.run("down")
	w.wantEngineEmpty()
	contains(t, w.run("down", "--delete-data", "--yes").stderr, "podman volume ")
	equal(t, "volumes left", w.podman("volume", "ls", "--quiet"), "")

	stranger := w.podman("create", "--name", name, "localhost/box:1", "sleep", "100")
	contains(t, w.exits(1, "up", "-d").stderr, "its name is taken by a container that is not this project's")
	w.run("down")
	equal(t, "the stranger", w.podman("ps", "--all", "--quiet", "--no-trunc"), stranger)
}

func TestAWorktreeGetsItsOwnContainersAndACopyOfTheVolumes(t *testing.T) {
	slow(t)
	main := newContainerWorld(t, containerWithVolume)
	if main == nil {
		return
	}
	main.commitAll()
	main.run("up", "-d")
	main.inside("files", "echo mine > /data/rows; chown 77:78 /data/rows")
	pid, feature := main.pid("files"), main.addWorktree("feature")
	contains(t, feature.try("diff").all(), "gets a copy of the main checkout's data")
	feature.run("up", "-d")
	equal(t, "the copy", feature.inside("files", "cat /data/rows; stat -c %u:%g /data/rows"), "mine\n77:78")
	feature.inside("files", "echo theirs > /data/rows")
	equal(t, "the main checkout's rows", main.page("files", "/rows"), "mine")
	equal(t, "containers", main.containerCount(), 2)
	feature.wantNoDiff()

	main.inside("files", "echo later > /data/rows")
	feature.run("pull", "--yes")
	equal(t, "the rows after a pull", feature.page("files", "/rows"), "later")
	feature.run("prune", "--data", "--yes")
	equal(t, "volumes", len(strings.Fields(main.podman("volume", "ls", "--quiet"))), 2)
	equal(t, "the main checkout's pid", main.pid("files"), pid)
	feature.run("down", "--all")
	main.wantEngineEmpty()
}

const containersThatTalk = `
processes:
  api: {command: exec fixture serve, port: auto, env: {WHO: native}}
containers:
  slow:
    build: {context: slow, args: {PAGE: built}}
    port: {container: 80}
    hostname: true
  asker:
    image: localhost/box:1
    once: true
    needs: [api, slow]
    entrypoint: [sh, -ec]
    command: ['wget -qO- "$API/env/WHO"; echo; wget -qO- "$SLOW/page"; echo "$LINES"; cat /mounted/note']
    volumes: {'./a,b': /mounted:ro}
    env: {API: '${{ api.url }}', SLOW: '${{ slow.url }}', LINES: "one\ntwo"}
`

func (w *world) tryContainersThatTalk() {
	w.write("a,b/note", "a note\n")
	w.write("ab/note", "a note\n")
	w.write("slow/Dockerfile", "FROM localhost/box:1\nARG PAGE\nENV PAGE=$PAGE\nCOPY serve /\nSTOPSIGNAL SIGKILL\nCMD [\"sh\", \"/serve\"]\n")
	w.write("slow/serve", "echo $PAGE > /page; sleep 0.3; exec httpd -f -p 80 -h /")
	w.write("slow/.dockerignore", "*.log\n")
	contains(w.t, w.run("up", "-d").stderr, "building its image")
	contains(w.t, w.run("logs", "asker").stdout, "native", "built", "one", "two", "a note")
	w.write("slow/noise.log", "")
	w.wantNoDiff()
}

func TestContainersReachEachOtherAndThisMachine(t *testing.T) {
	slow(t)
	w := newContainerWorld(t, containersThatTalk)
	if w == nil {
		return
	}
	w.tryContainersThatTalk()
	contains(t, visit(w.publicURL("slow")+"/page"), "built")
	w.write("slow/serve", "echo again > /page; exec httpd -f -p 80 -h /")
	contains(t, w.try("diff").stdout, "build.digest")
	w.run("up", "-d")
	equal(t, "its page", w.page("slow", "/page"), "again")

	w.write("slow/Dockerfile", "FROM localhost/box:1\nCOPY missing /\n")
	contains(t, w.exits(1, "up", "-d").stderr, "cannot build its image", "missing")
	w.run("down")
	w.wantEngineEmpty()
}

func TestDockersCommandDrivesContainers(t *testing.T) {
	slow(t)
	need(t, "docker")
	w := newContainerWorld(t, containersThatTalk)
	if w == nil {
		return
	}
	// Podman's API has no BuildKit, and takes no comma in a mount.
	w.edit("a,b", "ab")
	w = w.throughDocker().with("DOCKER_BUILDKIT=0")
	w.tryContainersThatTalk()
	w.awaitProcess("docker events")
	equal(t, "a command inside", w.inside("slow", "cat /page"), "built")
	w.run("down")
	w.wantEngineEmpty()
}

func TestASilentEngineBlocksOnlyContainers(t *testing.T) {
	w := newContainerWorld(t, containerWithVolume)
	if w == nil {
		return
	}
	w.edit(", needs: [files]", "")
	podman, _ := exec.LookPath("podman")
	w.write("bin/podman", fmt.Sprintf("#!/bin/sh\necho \"$1\" >> %s\nif [ -e %s ]; then echo 'Error: it is off' >&2; exit 125; fi\nexec %s \"$@\"\n", w.path("calls"), w.path("off"), podman))
	must(t, os.Chmod(w.path("bin/podman"), 0o755))
	w = w.with("PADDOCK_CONTAINER_ENGINE=" + w.path("bin/podman"))

	w.write("off", "")
	contains(t, w.exits(1, "up", "-d").stderr, "podman does not answer (it is off)")
	w.awaitState("api", reconcile.Ready)
	must(t, os.Remove(w.path("off")))
	pid := api.Value(w.awaitState("files", reconcile.Ready).PID)
	w.write("calls", "")
	w.status()
	lacks(t, w.read("calls"), "inspect")

	w.write("off", "")
	kill(w.awaitProcess(podman + " events"))
	w.awaitState("files", reconcile.Blocked)
	contains(t, w.exits(1, "stop", "files").stderr, "it may still run")
	equal(t, "containers", w.containerCount(), 1)
	must(t, os.Remove(w.path("off")))
	w.run("up", "-d")
	equal(t, "its pid once the engine is back", w.awaitState("files", reconcile.Ready).PID != nil && w.pid("files") == pid, true)
	w.run("down")
	w.wantEngineEmpty()
}

func TestAMissingOrRemoteEngineIsNamed(t *testing.T) {
	w := newWorld(t, "containers: {mail: {image: mailpit}}\n")
	contains(t, w.with("PADDOCK_CONTAINER_ENGINE=nerdbox").exits(1, "up", "-d").stderr, "names nerdbox, which is not installed")
	w.write("bin/podman", "#!/bin/sh\necho called >> "+w.path("calls")+"\n")
	must(t, os.Chmod(w.path("bin/podman"), 0o755))
	remote := w.with("PADDOCK_CONTAINER_ENGINE="+w.path("bin/podman"), "CONTAINER_HOST=ssh://me:pw@build.example/run/podman.sock")
	contains(t, remote.exits(1, "up", "-d").stderr, "is set to use ssh://me:xxxxx@build.example")
	equal(t, "calls to it", w.read("calls"), "")
}
