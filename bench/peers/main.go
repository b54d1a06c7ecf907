// Peers runs paddock, a floor with no manager, and each peer on PATH on the same
// work, turn about, and prints the medians and their ratios. It needs Linux.
//
//	go run ./bench/peers [-runs N] [-only REGEXP] [-quick]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

// sizes are those of the work.
type sizes struct {
	processes, manyProcesses, logLines int
	idle                               time.Duration
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == floodCommand {
		flood(os.Args[2:])
	}
	runs := flag.Int("runs", 5, "how often to do each work")
	only := flag.String("only", "", "do only the work whose name matches: stack, chain, logs, idle or scale")
	quick := flag.Bool("quick", false, "do a little of each once, to see that it runs; supervisord and pm2 must be there")
	flag.Parse()
	size := sizes{100, 1000, 2_000_000, 20 * time.Second}
	if *quick {
		size, *runs = sizes{3, 6, 10_000, 100 * time.Millisecond}, 1
	}
	if err := run(size, *runs, *only, *quick); err != nil {
		log.Fatal(err)
	}
}

func run(size sizes, runs int, only string, needsPeers bool) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "peers-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	const module = "github.com/paddock-run/paddock"
	if output, err := exec.Command("go", "build", "-o", root, module+"/cmd/paddock", module+"/bench/server").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build paddock: %w\n%s", err, output)
	}
	if err := os.Setenv("PATH", root+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		return err
	}
	linkRelease(root)
	if err := useUsualFileLimit(); err != nil {
		return err
	}
	present := []tool{floor, paddock}
	for _, peer := range []tool{release, supervisord, pm2, processCompose} {
		if _, err := exec.LookPath(peer.name); err == nil {
			present = append(present, peer)
		} else if needsPeers && peer.name != processCompose.name && peer.name != release.name {
			return fmt.Errorf("missing program: %s", peer.name)
		}
	}
	results := &table{}
	for _, w := range works {
		for i := 0; i < min(runs, w.mostRuns) && chosen.MatchString(w.name); i++ {
			// Each run leaves freed memory and deleted files to the next, so no tool may always follow the same one.
			for _, turn := range rand.Perm(len(present)) {
				t := present[turn]
				if w.tools != nil && !w.tools(t) {
					continue
				}
				r, err := newRig(root, t, size, results)
				if err == nil {
					err = errors.Join(w.do(r), r.close())
				}
				if err != nil {
					return fmt.Errorf("%s with %s: %w", w.name, t.name, err)
				}
			}
		}
	}
	return results.print(os.Stdout, present)
}

// useUsualFileLimit gives every tool the soft limit of a desktop's shell, whatever this machine has.
func useUsualFileLimit() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	limit.Cur = min(1024, limit.Max)
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
}
