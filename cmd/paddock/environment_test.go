package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

func TestAStartWithNoShellNeverGetsAnotherProjectsVariables(t *testing.T) {
	shop := newWorld(t, "processes: {api: {command: sleep 600}}")
	shop.with("DATABASE_URL=postgres://localhost/shop", "PATH=/shop/bin:"+os.Getenv("PATH")).run("up", "-d")

	blog := shop.in("blog").with("PATH=/blog/bin:"+os.Getenv("PATH"), "BLOG_TOKEN=only-until-down")
	blog.write("paddock.yaml", "processes: {web: {command: fixture serve, port: auto}}")
	blog.run("up", "-d")
	blog.run("down")
	s := blog.site()
	s.ask(200, "POST", s.project+"/start", `{"ids": ["web"]}`, "Content-Type", "application/json")
	equal(t, "DATABASE_URL", blog.variable("web", "DATABASE_URL"), "<unset>")
	equal(t, "what down deleted", blog.variable("web", "BLOG_TOKEN"), "<unset>")
	equal(t, "PATH", blog.variable("web", "PATH"), "/blog/bin:"+os.Getenv("PATH"))
}

func TestOpenGivesItsVariablesToWhatIsBlocked(t *testing.T) {
	w := newWorld(t, `
processes:
  api: {command: fixture serve, port: auto, env: {WHERE: '${{ env.REGION }}'}}
  web: {command: fixture serve, port: auto}
`)
	w.with("MODE=one").exits(1, "up", "-d")
	web := w.awaitState("web", reconcile.Ready)
	w.with("REGION=eu").run("open", "--print")
	s := w.site()
	s.ask(200, "POST", s.project+"/start", `{"ids": ["api"]}`, "Content-Type", "application/json")
	equal(t, "WHERE", w.variable("api", "WHERE"), "eu")

	must(t, syscall.Kill(-*web.PID, syscall.SIGKILL))
	w.awaitNewPID("web", *web.PID)
	equal(t, "what ran keeps its own", w.variable("web", "MODE"), "one")
}

func TestAVariableIsComparedByTheValueThatTheProcessGets(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: fixture serve, port: auto, env_file: .env}}")
	w.write(".env", "G=old\n")
	w.with("G=old").run("up", "-d")
	first := w.pid("api")

	w.write(".env", "G=new\n")
	contains(t, w.with("G=old").run("up", "-d").stderr, "note: api: the shell sets G, which overrides the env file")
	equal(t, "the pid", w.pid("api"), first)
	contains(t, w.with("G=new").run("up", "-d").stderr, "restart api", "env.G")
	equal(t, "G", w.variable("api", "G"), "new")
	w.wantNoDiff()
}

func TestUpAndDiffSayWhatTheNextStartWillChange(t *testing.T) {
	w := newWorld(t, "processes: {a: {command: A=1 exec tool}, b: {command: [tool]}}")
	for _, version := range []string{"v20", "v22"} {
		w.write(version+"/tool", "#!/bin/sh\nexec sleep 600\n")
		must(t, os.Chmod(w.path(version+"/tool"), 0o755))
	}
	under := func(version string) *world { return w.with("PATH=" + w.path(version) + ":" + os.Getenv("PATH")) }
	under("v20").with("MODE=one", "TMUX_PANE=1").run("up", "-d")

	diff := under("v22").run("diff")
	equal(t, "the plan", diff.stdout, "")
	contains(t, diff.stderr, "note: a, b: its next start will lack MODE, from", "tool is now "+w.path("v22/tool")+", and was "+w.path("v20/tool"))
	notes := jsonOf[struct{ Notes []api.Note }](under("v20"), "up", "-d").Notes
	equal(t, "the notes of up", fmt.Sprint(len(notes), notes[0].IDs), "1 [a b]")
	lacks(t, under("v20").with("MODE=one").run("up", "-d").stderr, "note:")
}

func TestAnEnvFileIsReadInItsFormat(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: fixture serve, port: auto, env_file: {path: .env}, env: {X: '${HOST:-here}'}}}")
	w.write(".env", `A="p@ss$word"`)
	contains(t, w.run("up", "-d").stderr, "note: api: A in .env loses what follows a $")
	equal(t, "A", w.variable("api", "A"), "p@ss")
	w.edit("path: .env", "path: .env, format: node")
	lacks(t, w.run("up", "-d").stderr, "note:")
	equal(t, "A", w.variable("api", "A"), "p@ss$word")

	contains(t, w.run("check", "--spec", "--strict").all(), "hint: ", "${{ env.HOST || 'here' }}", "is valid")
	report := jsonOf[struct{ Diagnostics, Hints []spec.Diagnostic }](w, "check", "--spec")
	equal(t, "how many diagnostics and hints", fmt.Sprint(len(report.Diagnostics), len(report.Hints)), "0 1")
}

func TestNoSurfaceShowsASecret(t *testing.T) {
	w := newPostgresWorld(t, `
env_file: .env
postgres: {db: {roles: {app: {password: hush-role-1}}}}
processes:
  talk: {command: 'env; exec sleep 600', env: {STRIPE_SECRET_KEY: hush-literal-1}}
  probe: {command: sleep 600, optional: true, ready: {http: 'http://127.0.0.1:1/?t=${{ env.API_TOKEN }}', timeout: 100ms}}
  missing: {command: ['${{ env.API_TOKEN }}'], optional: true}
`)
	w.write(".env", "API_TOKEN=hush-token-1\nDB_PASS=hush-pass-1\nURL=mysql://u:hush%2Furl@h/d\nSHORT=amqp://me:hush@h\nDB_PASSWORD=hush\n")
	shown := w.run("up", "-d").all()
	w.edit("hush-literal-1", "hush-literal-2")
	s := w.site()
	shown += s.ask(200, "GET", s.project+"/diff", "")
	for _, command := range []string{"diff", "diff --json", "diff --format markdown", "up -d", "status", "status --json", "doctor"} {
		shown += w.try(strings.Fields(command)...).all()
	}
	w.try("db", "execute", "select 'hush-role-1'::int")
	w.eventually("both have logged", func() bool {
		text := w.run("logs").stdout
		return strings.Contains(text, "invalid input syntax") && strings.Count(text, "URL=mysql://u:(secret)@h/d") == 2
	})
	shown += w.run("logs").all()
	contains(t, shown, "STRIPE_SECRET_KEY: (secret) -> (secret)")
	lacks(t, shown, "hush")

	w.run("down")
	for _, path := range []string{api.LogPath(w.data), filepath.Join(w.data, "projects", w.status().Project.ID, "clusters", "db.log")} {
		raw, err := os.ReadFile(path)
		must(t, err)
		lacks(t, string(raw), "hush")
	}
	contains(t, w.run("env", "talk").stdout, "hush-token-1")
}
