// Package doctor looks at what paddock depends on, and says how to mend what is amiss.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"golang.org/x/sys/unix"
)

// The statuses of a check. Only Failed keeps something from running.
const (
	OK      = "ok"
	Warning = "warning"
	Failed  = "failed"
)

// A Check is one finding.
type Check struct {
	Name   string  `json:"name"`
	Status string  `json:"status"`
	Detail string  `json:"detail"`
	Fix    *string `json:"fix"`
}

func passed(name, detail string) Check { return Check{Name: name, Status: OK, Detail: detail} }

func amiss(status, name, detail, fix string) Check {
	return Check{name, status, detail, api.OrNil(fix)}
}

// Machine checks what does not depend on a project.
func Machine(ctx context.Context, config settings.Settings, observer *client.Client) []Check {
	checks := []Check{dataDir(config.DataDir), tables()}
	checks = append(checks, storedState(ctx, observer)...)
	checks = append(checks, storedData(ctx, observer)...)
	checks = append(checks, systemLimits()...)
	checks = append(checks, startAtLogin(ctx, config)...)
	return append(checks, postgres(), program(ctx, "git", "`paddock diff --base` needs it"))
}

func dataDir(dir string) Check {
	const name, lowSpace = "data directory", 100 << 20
	existing := dir
	for _, err := os.Stat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if err := unix.Access(existing, unix.W_OK|unix.X_OK); err != nil {
		return amiss(Failed, name, fmt.Sprintf("cannot write to %s: %v", existing, err), "set PADDOCK_DATA_DIR to a folder of your own")
	}
	var disk unix.Statfs_t
	if unix.Statfs(existing, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < lowSpace {
		return amiss(Warning, name, "the disk of "+dir+" has under 100 MiB free", "free some space; output is dropped on a full disk")
	}
	return passed(name, dir)
}

func tables() Check {
	const name = "process and socket tables"
	_, err := probes.Snapshot()
	if err == nil {
		_, err = probes.Listeners(0)
	}
	if err != nil {
		return amiss(Failed, name, err.Error(), "run paddock where it can see processes; on Linux, mount /proc")
	}
	return passed(name, "readable")
}

func storedState(ctx context.Context, observer *client.Client) []Check {
	const name = "stored state"
	projects, err := client.Call(ctx, observer, api.StatusAll, struct{}{})
	if err != nil {
		return []Check{amiss(Failed, name, err.Error(), "")}
	}
	var checks []Check
	supervisor := "no supervisor is running"
	for _, status := range projects {
		if status.Supervisor != nil {
			supervisor = fmt.Sprintf("the supervisor is pid %d", status.Supervisor.PID)
		}
		for _, problem := range status.AllProblems() {
			checks = append(checks, fromError(Warning, "project "+status.Project.Name, problem))
		}
	}
	return append(checks, passed(name, fmt.Sprintf("projects: %d; %s", len(projects), supervisor)))
}

func fromError(status, name string, err error) Check {
	cause, remedy := api.Explain(err)
	return amiss(status, name, cause, remedy)
}

func postgres() Check {
	var found []string
	for _, install := range pg.Installs(os.Getenv("PATH")) {
		found = append(found, fmt.Sprintf("%d in %s", install.Major, install.Dir))
	}
	if len(found) == 0 {
		return amiss(Warning, "PostgreSQL", "not installed; `postgres:` needs it", pg.InstallCommand(0))
	}
	return passed("PostgreSQL", strings.Join(found, ", "))
}

func program(ctx context.Context, name, use string) Check {
	output, err := exec.CommandContext(ctx, name, "--version").Output()
	if err != nil {
		return amiss(Warning, name, "not installed; "+use, "install "+name+" with your package manager")
	}
	first, _, _ := strings.Cut(string(output), "\n")
	return passed(name, first)
}
