// Soak runs a supervisor under crash loops, chatty logs, saves to the file and worktrees that come
// and go, and fails if its memory, descriptors, goroutines or disk use go on growing.
//
//	go run ./bench/soak [-for 20m]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/supervisor"
	"github.com/paddock-run/paddock/probes"
)

// file takes the number of the save, which restarts one process and renames another.
const file = `
processes:
  chatty: {command: chatter 5000}
  server: {command: server, port: auto, env: {SAVE: "%d"}}
  renamed%d: {command: "echo up; exec sleep 1000", ready: {log: up}, needs: [server]}
  watcher: {command: sleep 1000, watch: [paddock.yaml]}
  looper: {command: "echo again; sleep 0.1", restart: always}
  crasher: {command: "echo failing >&2; sleep 1000 & exit 1", max_restarts: 1000000, watch: [paddock.yaml], optional: true}
`

const savesPerWorktree = 3

var measures = []string{"resident MiB", "live heap MiB", "descriptors", "goroutines", "disk MiB", "files"}

func main() {
	length := flag.Duration("for", 20*time.Minute, "how long; under 2m it only shows that it runs")
	flag.Parse()
	root, err := os.MkdirTemp("", "soak-")
	if err == nil {
		err = errors.Join(soak(root, *length), os.RemoveAll(root))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func soak(root string, length time.Duration) error {
	const module = "github.com/paddock-run/paddock"
	data, project := filepath.Join(root, "data"), filepath.Join(root, "project")
	save := func(n int) error {
		return os.WriteFile(filepath.Join(project, "paddock.yaml"), fmt.Appendf(nil, file, n, n%7), 0o600)
	}
	err := cmp.Or(
		exec.Command("go", "build", "-o", root, module+"/cmd/paddock", module+"/bench/server", module+"/bench/chatter").Run(),
		os.Mkdir(project, 0o700), save(0),
		os.Setenv("PATH", root+":"+os.Getenv("PATH")), os.Setenv("PADDOCK_DATA_DIR", data),
		os.Unsetenv("PADDOCK_FILE"), os.Setenv("PADDOCK_PORT", "0"), os.Setenv("PADDOCK_PROXY_PORT", "0"),
	)
	config, loadErr := settings.Load()
	if err := cmp.Or(err, loadErr, config.MakeDataDir()); err != nil {
		return err
	}
	// It runs in this process, which can then count its goroutines.
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- supervisor.Run(ctx, config, false) }()
	defer func() { stop(); <-ended }()
	_ = probes.Poll(ctx, func() bool { _, err := os.Stat(api.SocketPath(data)); return err == nil || len(ended) > 0 })
	if _, err := run(project, "paddock", "up", "-d", "--watch"); err != nil {
		return err
	}
	repo, err := newRepository(filepath.Join(root, "shop"))
	if err != nil {
		return err
	}
	var samples [][]float64
	for began := time.Now(); len(samples) < 4 || time.Since(began) < length; time.Sleep(min(time.Second, length/4)) {
		samples = append(samples, sample(data))
		err := save(len(samples))
		if err == nil {
			_, err = run(project, "paddock", "status")
		}
		if err == nil && len(samples)%savesPerWorktree == 0 {
			err = repo.turnOver()
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("%d saves, %d worktrees\n", len(samples), repo.made)
	return report(samples, length >= 2*time.Minute)
}

func sample(data string) []float64 {
	descriptors, _ := os.ReadDir("/dev/fd")
	var disk, files int64
	_ = filepath.Walk(data, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			disk += info.Size()
			files++
		}
		return nil
	})
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	const mib = 1 << 20
	return []float64{
		float64(probes.UsageOf(os.Getpid()).Resident) / mib, float64(heap[0].Value.Uint64()) / mib,
		float64(len(descriptors)), float64(runtime.NumGoroutine()), float64(disk) / mib, float64(files),
	}
}

// report prints the median of each quarter. The first is left out of the judgement, since logs fill up in it.
func report(samples [][]float64, judge bool) (err error) {
	for i, name := range measures {
		var medians []float64
		for quarter := range 4 {
			var values []float64
			for _, s := range samples[quarter*len(samples)/4 : (quarter+1)*len(samples)/4] {
				values = append(values, s[i])
			}
			slices.Sort(values)
			medians = append(medians, values[len(values)/2])
		}
		if fmt.Printf("%-13s by quarter: %6.1f\n", name, medians); judge && medians[3] > 1.15*medians[1] {
			err = errors.Join(err, fmt.Errorf("%s grew", name))
		}
	}
	return err
}
