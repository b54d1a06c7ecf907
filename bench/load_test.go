package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// BenchmarkLoad sets `paddock db load` of 1 GiB of SQL against bare psql, and of the same
// rows in the custom format against bare pg_restore. Each makes a new database.
func BenchmarkLoad(b *testing.B) {
	const mostMiB, rowBytes = 100, 256
	install, err := pg.Find("", 0, os.Getenv("PATH"))
	if err != nil {
		b.Skip("missing program: postgres")
	}
	rows := 1 << 30 / rowBytes
	if testing.Short() {
		rows /= 128
	}
	r := newRig(b, "postgres: {db: {roles: {app: {}}, databases: {shop: {owner: app}}}}")
	b.Setenv("PADDOCK_PG_STATEMENT_TIMEOUT_MS", "3600000")
	r.paddock("up", "-d")
	r.paddock("db", "execute", "create table events as select n as id, now() as at, repeat(md5(n::text), 7) as body from generate_series(1, "+
		strconv.Itoa(rows)+") n; alter table events add primary key (id)")
	plain, custom := filepath.Join(r.dir, "shop.sql"), filepath.Join(r.dir, "shop.dump")
	r.paddock("db", "dump", plain)
	r.paddock("db", "dump", custom)
	r.paddock("db", "drop", "shop", "--yes")
	output, err := exec.Command("paddock", "db", "url", "loaded").Output()
	r.check(err)
	url := strings.TrimSpace(string(output))

	for _, way := range []struct {
		name, file string
		bare       []string
	}{
		{"psql", plain, []string{"-Xq", "-v", "ON_ERROR_STOP=1", "-d", url, "-f", plain}},
		{"pg_restore", custom, []string{"--exit-on-error", "-d", url, custom}},
	} {
		b.Run(way.name, func(b *testing.B) {
			r.b = b
			var paddock, bare []time.Duration
			var peak float64
			for b.Loop() {
				bare = append(bare, timed(func() {
					r.paddock("db", "create", "loaded")
					r.must(exec.Command(install.Program(way.name), way.bare...))
				}))
				r.paddock("db", "drop", "loaded", "--yes")

				load := exec.Command("paddock", "db", "load", way.file, "-d", "loaded")
				paddock = append(paddock, timed(func() { r.must(load) }))
				peak = max(peak, peakMiB(load))
				r.paddock("db", "drop", "loaded", "--yes")
			}
			reportRatio(b, paddock, bare)
			b.ReportMetric(peak, "peak-MiB")
			if peak >= mostMiB {
				b.Errorf("it took %.0f MiB, and must stay under %d", peak, mostMiB)
			}
		})
	}
}
