package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each heading of the page is a message, with … for what varies.
func TestTheGuideToTroubleshootingQuotesRealMessages(t *testing.T) {
	w := newPostgresWorld(t, "")
	printed := w.provokeMessages()
	// With PostgreSQL in its usual place nothing provokes this one, so it is looked for in the program.
	path, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(path)
	must(t, err)
	printed += string(regexp.MustCompile(`PostgreSQL is no\w installed; run `).Find(program))

	headings := regexp.MustCompile("(?m)^### `(.*)`$").FindAllStringSubmatch(readDoc(t, "guides/troubleshooting.md"), -1)
	if len(headings) == 0 {
		t.Fatal("the page quotes no message")
	}
	for _, heading := range headings {
		if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(heading[1]), "…", ".+")).MatchString(printed) {
			t.Errorf("nothing printed %q", heading[1])
		}
	}
	if t.Failed() {
		t.Log(printed)
	}
}

// provokeMessages makes each mistake that the page covers, and returns all that paddock says.
func (w *world) provokeMessages() string {
	held := freePort()
	stranger := w.stranger(held)
	defer func() { stranger.signal(os.Kill); stranger.wait() }()
	w = w.with(fmt.Sprint("PADDOCK_PROXY_PORT=", held), "FROM_BOTH=shell")

	printed := w.in("empty").try("up", "-d").all()
	for i, file := range []string{
		`processes: {web: {comand: x}}`,
		`processes: {web: {command: "x ${{ env.A }}"}}`,
		`{requires: {programs: {no-such-program: "*"}}, processes: {web: {command: x}}}`,
		fmt.Sprintf(`
postgres: {db: {version: 10}}
processes:
  held: {command: x, port: %d}
  listed: {command: [no-such-program]}
  no-file: {command: x, env_file: absent.env}
  no-variable: {command: x, env: {A: "${{ env.ABSENT }}"}}
  not-found: {command: no-such-program, once: true}
  overridden: {command: sleep 600, env_file: .env}
  named: {command: exec fixture serve, port: auto, hostname: true}
`, held),
	} {
		project := w.in(fmt.Sprint("mistake-", i))
		project.write("paddock.yaml", file)
		project.write(".env", "FROM_BOTH=file\n")
		printed += project.try("up", "-d").all()
	}
	return printed + w.provokeSlowFailures() + w.provokeInWorktrees()
}

func (w *world) provokeSlowFailures() string {
	w = w.in("slow")
	w.write("sick", "")
	w.write("paddock.yaml", fmt.Sprintf(`
processes:
  failing: {command: exit 1, max_restarts: 1, port: auto}
  elsewhere: {command: PORT=%d exec fixture serve, port: auto}
  unwell: {command: exec fixture serve, port: auto, ready: {http: /}}
  silent: {command: "trap '' TERM; exec sleep 600", ready: {log: never, timeout: 100ms}, stop: {grace: 100ms}}
`, freePort()))
	printed := w.try("up", "-d", "silent").all()
	w.start("paddock", "up", "-d")
	w.eventually("each has its reason", func() bool {
		status := w.run("status").stdout
		return strings.Contains(status, "gave up") && strings.Contains(status, "listens on") && strings.Contains(status, "status 503")
	})
	return printed + w.run("status").stdout + w.run("down").all()
}

func (w *world) provokeInWorktrees() string {
	w = w.in("main")
	w.write("paddock.yaml", "worktrees: {}\nenv_file: {path: .env, required: false}"+withStore)
	early := inGit(w).addWorktree("early")
	printed := early.run("up", "-d").all()
	w.run("up", "-d")
	w.write(".env", fmt.Sprintf("STORE_URL=http://localhost:%d\n", w.port("store")))
	return printed + early.try("up", "-d").all() + w.try("down", "--delete-data").all()
}
