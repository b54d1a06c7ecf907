package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/engine/autostart"
	"github.com/paddock-run/paddock/reconcile"
)

const atLoginFile = `
name: shop
applications:
  backend:
    processes:
      api: {command: fixture serve, port: auto, needs: [queue]}
processes:
  queue: {command: fixture serve, port: auto}
  web: {command: fixture serve, port: auto}
`

// newLoginWorld has stand-ins for the service managers, so that the machine's own are never called.
func newLoginWorld(t *testing.T) *world {
	w := newWorld(t, atLoginFile)
	bin := w.in(".bin")
	for _, manager := range []string{"systemctl", "launchctl"} {
		must(t, os.Symlink("/usr/bin/true", bin.path(manager)))
	}
	return w.with("PATH=" + bin.dir + ":" + os.Getenv("PATH"))
}

func (w *world) atLogin() autostart.Status {
	w.t.Helper()
	return jsonOf[autostart.Status](w, "autostart")
}

// logIn runs the entry's command line with as little as a login has.
func (w *world) logIn(variables ...string) *background {
	w.t.Helper()
	command, bare := w.atLogin().Entry.Command, *w
	bare.dir, bare.env = "/", append(variables, "PATH=/usr/bin:/bin", "HOME="+filepath.Join(w.root, ".home"))
	return bare.start(command[0], command[1:]...)
}

func TestLoginBringsUpJustWhatWasChosen(t *testing.T) {
	w := newLoginWorld(t)
	project := func(name string) *world {
		other := w.in(name)
		other.write("paddock.yaml", "processes: {app: {command: fixture serve, port: auto}, old: {command: fixture serve, enabled: false}}")
		return other
	}
	broken, gone, renamed, unchosen, whole := project("a-broken"), project("gone"), project("renamed"), project("unchosen"), project(`it's 100% "$whole" & more`)
	contains(t, w.with("TOKEN=hush", "SSH_AUTH_SOCK=last-login").run("autostart", "add", "backend", "web").stderr, "0600")
	w.run("autostart", "remove", "web")
	renamed.run("autostart", "add", "old", "app")
	for _, chosen := range []*world{broken, gone, unchosen, whole} {
		chosen.run("autostart", "add")
	}
	unchosen.run("autostart", "remove")
	contains(t, w.run("autostart", "enable").stdout, w.dir+": backend\n", whole.dir+": all that is enabled\n")
	equal(t, "what runs before a login", len(w.processes("")), 0)
	info, err := os.Stat(filepath.Join(w.data, "projects", w.status().Project.ID, "autostart.json"))
	must(t, err)
	equal(t, "who can read the variables", info.Mode().Perm(), 0o600)

	broken.write("paddock.yaml", "processes: [")
	renamed.edit("old:", "new:")
	must(t, os.RemoveAll(gone.dir))
	contains(t, w.run("doctor").stdout, "start at login", gone.dir+" is gone", broken.dir+" cannot start", `"old" of `+renamed.dir)

	login := w.logIn("SSH_AUTH_SOCK=this-login")
	for _, line := range []string{w.dir + ": backend/api is ready", whole.dir + ": app is ready", renamed.dir + ": app is ready"} {
		login.await(line)
	}
	contains(t, w.in(".data").read("run/autostart.log"), broken.dir+" cannot start", gone.dir+" is gone")
	equal(t, "api, queue and two apps", len(w.processes("fixture serve")), 4)
	equal(t, "what was not chosen", w.resource("web").State, reconcile.Stopped)
	equal(t, "the shell's variable", w.variable("backend/api", "TOKEN"), "hush")
	equal(t, "the session's variable", w.variable("backend/api", "SSH_AUTH_SOCK"), "this-login")

	// A restart of the service, which finds a supervisor running.
	pid, supervisor := w.pid("backend/api"), w.status().Supervisor.PID
	login.signal(syscall.SIGTERM)
	equal(t, "the exit code", login.wait(), 0)
	login = w.logIn()
	login.await("backend/api is ready")
	equal(t, "the process", w.pid("backend/api"), pid)
	equal(t, "the supervisor", w.status().Supervisor.PID, supervisor)
	login.signal(syscall.SIGTERM)
	login.wait()

	w.run("prune")
	lacks(t, w.run("autostart").all(), gone.dir)
	entry := w.atLogin().Entry.Path
	contains(t, w.run("autostart", "disable").stdout, "off;", w.dir+": backend")
	for _, path := range []string{entry, filepath.Join(w.data, "autostart.json")} {
		_, err := os.Stat(path)
		equal(t, path+" is gone", os.IsNotExist(err), true)
	}
	equal(t, "the process after disable", w.pid("backend/api"), pid)
}

func TestLoginKeepsASupervisor(t *testing.T) {
	w := newLoginWorld(t)
	w.run("autostart", "add", "api")
	w.run("autostart", "enable")
	login := w.logIn()
	// Only now is the login known to be attached. Before that, any command's goodbye ends an idle supervisor.
	login.await("backend/api is ready")
	first := w.awaitProcess("paddock serve")
	w.run("down")
	equal(t, "it stays with nothing wanted", first.Alive(), true)
	kill(first)
	w.eventually("the next answers", func() bool { return w.status().Supervisor != nil })
	login.signal(syscall.SIGTERM)
	equal(t, "the exit code", login.wait(), 0)
}

func TestAutostartNamesMistakes(t *testing.T) {
	w := newLoginWorld(t)
	equal(t, "at first", strings.Join(strings.Fields(w.run("autostart", "--json").stdout), ""), `{"enabled":false,"entry":null,"projects":[],"warnings":[]}`)
	contains(t, w.exits(2, "autostart", "enabel").stderr, `did you mean "enable"`)
	contains(t, w.exits(2, "autostart", "add", "web", "bakend").stderr, `did you mean "backend"`)
	contains(t, w.exits(2, "autostart", "remove", "web").stderr, "is not chosen")
	contains(t, w.exits(1, "autostart", "run", "--data-dir", w.path("none")).stderr, "cannot use the data directory")
	w.run("autostart", "add")
	contains(t, w.exits(2, "autostart", "remove", "web").stderr, "the whole project")
	w.in(".data").write("projects/"+w.status().Project.ID+"/autostart.json", "{")
	contains(t, w.run("autostart").stderr, "corrupt")
	contains(t, w.run("autostart", "add", "api").stdout, ": backend/api\n")
	contains(t, w.run("autostart", "remove", "api").stdout, "no project")
}

func TestDashboardSetsUpStartAtLogin(t *testing.T) {
	w := newLoginWorld(t)
	w.with("PADDOCK_DATA_DIR="+w.in(".other").dir).run("autostart", "enable")
	b := w.browse("/settings")
	w.with("TOKEN=hush").run("up", "-d", "web")
	b.await(".at-login .notice", "another data directory")
	b.clickIn(".at-login", "backend")
	w.eventually("backend is chosen", func() bool { return len(w.atLogin().Projects) == 1 })
	b.photograph("autostart")
	b.click("Write the entry again")
	b.until("!" + element(".at-login .notice"))

	login := w.logIn()
	login.await("backend/api is ready")
	equal(t, "the variable of the last up", w.variable("backend/api", "TOKEN"), "hush")
	login.signal(syscall.SIGTERM)
	login.wait()

	entry := w.atLogin().Entry.Path
	b.clickIn(".at-login", "backend")
	b.click("Start at login")
	b.until("!" + element(".at-login dl"))
	equal(t, "chosen projects", len(w.atLogin().Projects), 0)
	must(t, os.WriteFile(entry, []byte("mine\n"), 0o644))
	b.click("Start at login")
	b.await(".at-login [role=alert]", "is left alone")
	b.until("!" + element(".at-login header :checked"))
}

func TestDashboardKeepsTheFocusOnADisabledButton(t *testing.T) {
	w := newWorld(t, atLoginFile)
	w.run("up", "-d", "backend")
	b := w.browse(w.application("backend"))
	stop := element(`[aria-label="Stop backend/api"]`)
	b.until(stop)
	evaluate[any](b, stop+".focus(), null")
	b.do(chromedp.KeyEvent("\r"))
	b.until(stateIs("backend/api", reconcile.Stopped) + "&&" + stop + ".ariaDisabled")
	evaluate[float64](b, "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
	equal(t, "the focus", evaluate[string](b, "String(document.activeElement.ariaLabel)"), "Stop backend/api")
}
