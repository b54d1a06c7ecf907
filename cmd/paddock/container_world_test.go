//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/testbed"
)

// newContainerWorld returns nil in the test that runs the real one, in a network of its own.
func newContainerWorld(t *testing.T, file string) *world {
	t.Helper()
	t.Parallel()
	if isInside, _ := testbed.InOwnNetwork(t, "-test.run", "^"+t.Name()+"$"); !isInside {
		return nil
	}
	w := newWorldIn(t, t.TempDir()).with(testbed.Podman(t)...).in("project")
	t.Cleanup(w.tearDown)
	w.write("paddock.yaml", file)
	return w
}

// throughDocker has docker's own command drive the same podman, by the API that the two share.
func (w *world) throughDocker() *world {
	socket := filepath.Join(w.root, "engine.sock")
	service := w.with("PADDOCK_DATA_DIR=").command(w.t.Context(), "podman", "system", "service", "--time", "0", "unix://"+socket)
	must(w.t, service.Start())
	w.t.Cleanup(func() { _ = service.Wait() })
	w.eventually("the API listens", func() bool { _, err := os.Stat(socket); return err == nil })
	return w.with("PADDOCK_CONTAINER_ENGINE=", "DOCKER_HOST=unix://"+socket)
}

func (w *world) podman(args ...string) string {
	w.t.Helper()
	output, err := w.command(w.t.Context(), "podman", args...).Output()
	if err != nil {
		w.t.Fatalf("podman %s: %v", args, err)
	}
	return strings.TrimSpace(string(output))
}

func (w *world) containerName(id string) string { return w.status().Project.ID + "-" + id }

func (w *world) containerCount() int { return len(strings.Fields(w.podman("ps", "--all", "--quiet"))) }

func (w *world) wantEngineEmpty() {
	w.t.Helper()
	equal(w.t, "containers left", w.containerCount(), 0)
	equal(w.t, "networks left", w.podman("network", "ls", "--quiet"), "podman")
}

// page asks a resource for a path.
func (w *world) page(id, path string) string {
	w.t.Helper()
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d%s", w.port(id), path))
	must(w.t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

func (w *world) inside(id, script string) string {
	w.t.Helper()
	return strings.TrimSpace(w.run("exec", id, "--", "sh", "-c", script).stdout)
}
