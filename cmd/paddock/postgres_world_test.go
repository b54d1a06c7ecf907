package main

import (
	"os"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/base/pg"
)

func needPostgres(t *testing.T) pg.Install {
	t.Helper()
	install, err := pg.Find("", 0, os.Getenv("PATH"))
	if err != nil {
		t.Skip("missing program: postgres")
	}
	return install
}

// newPostgresWorld is a world that the server's account can enter when the tests run as root.
func newPostgresWorld(t *testing.T, file string) *world {
	t.Helper()
	needPostgres(t)
	t.Parallel()
	w := newWorldIn(t, rootForClusters(t))
	t.Cleanup(w.tearDown)
	w = w.in("project")
	w.write("paddock.yaml", file)
	return w
}

// sql runs a statement through `paddock exec -- psql`, and returns its bare output.
func (w *world) sql(statement string, psqlArgs ...string) string {
	w.t.Helper()
	return strings.TrimSpace(w.run(append([]string{"exec", "--", "psql", "-XAtqc", statement}, psqlArgs...)...).stdout)
}

// rootForClusters returns a temporary folder that a cluster's account can enter, which t.TempDir's is not.
func rootForClusters(t *testing.T) string {
	root, err := os.MkdirTemp("", "paddock-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	must(t, os.Chmod(root, 0o755))
	return root
}
