package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// checkoutFile gives each worktree a copy of some data, a hostname, a terminal, a watch and a timer for sleep.
const checkoutFile = `
name: shop
worktrees: {}
sleep_after: 3s
processes:
  store:
    command: exec server
    port: auto
    data: true
    setup: head -c 100000 /dev/zero > "$DATA_DIR/rows"
    copy: cp "$SOURCE_DATA_DIR/rows" "$DATA_DIR"
  web: {command: server, port: auto, hostname: true, needs: [store], watch: [paddock.yaml], env: {URL: '${{ web.public_url }}'}}
  console: {command: echo prompt; exec sleep 1000, tty: true}
`

// liveWorktrees is how many exist at a time. Each lives long enough to fall asleep.
const liveWorktrees = 3

// A repository is a main checkout whose worktrees come and go.
type repository struct {
	main string
	made int
}

func run(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	var warnings strings.Builder
	cmd.Dir, cmd.Stderr = dir, &warnings
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, output, &warnings)
	}
	return string(output), nil
}

func (r *repository) git(args ...string) error {
	_, err := run(r.main, "git", append([]string{"-c", "user.name=Soak", "-c", "user.email=soak@example.com"}, args...)...)
	return err
}

func newRepository(dir string) (*repository, error) {
	r := &repository{main: dir}
	err := cmp.Or(
		os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "paddock.yaml"), []byte(checkoutFile), 0o600),
		r.git("init", "-q"), r.git("add", "-A"), r.git("commit", "-qm", "Begin"),
	)
	if err == nil {
		_, err = run(dir, "paddock", "up", "-d")
	}
	return r, err
}

// worktree never gives a path twice, so whatever paddock keeps for each path or name shows as growth.
func (r *repository) worktree(n int) string { return fmt.Sprint(r.main, "-", n) }

// turnOver brings a new worktree up, and removes the oldest.
func (r *repository) turnOver() error {
	r.made++
	dir := r.worktree(r.made)
	if err := r.git("worktree", "add", "-q", "--detach", dir); err != nil {
		return err
	}
	if _, err := run(dir, "paddock", "up", "-d"); err != nil {
		return err
	}
	if err := visit(dir); err != nil || r.made <= liveWorktrees {
		return err
	}
	// This clears up after the one that was removed last time, which may or may not have stopped by itself.
	if _, err := run(r.main, "paddock", "prune", "--data", "--yes"); err != nil {
		return err
	}
	oldest := r.worktree(r.made - liveWorktrees)
	return cmp.Or(visit(oldest), r.git("worktree", "remove", "--force", oldest))
}

// visit asks for a checkout's page by its hostname, which wakes it if it sleeps.
func visit(dir string) error {
	text, err := run(dir, "paddock", "exec", "web", "--", "printenv", "URL")
	if err != nil {
		return err
	}
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodGet, "http://127.0.0.1:"+address.Port()+"/bytes?n=1", nil)
	if err != nil {
		return err
	}
	// A connection that was kept would be counted among the supervisor's descriptors.
	request.Host, request.Close = address.Host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", address, response.Status)
	}
	return nil
}
