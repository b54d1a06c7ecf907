package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
)

// ReadyLimit is how long a daemon may take to start.
const ReadyLimit = 90 * time.Second

func (r Record) pidFile() string { return filepath.Join(r.Home, "paseo.pid") }

// Listening reports whether the daemon says that it listens, and the listener is its own.
// On a taken port it fails over and over while the other server answers.
func (r Record) Listening() bool {
	var own struct{ Listen string }
	if data, _ := os.ReadFile(r.pidFile()); json.Unmarshal(data, &own) != nil || own.Listen == "" {
		return false
	}
	listeners, _ := probes.Listeners(r.Port)
	return slices.ContainsFunc(probes.Holders(listeners, r.Members()), func(holders []probes.Process) bool { return len(holders) > 0 })
}

// Members returns the daemon's processes, its wrapper first.
func (r Record) Members() []probes.Process {
	table, err := probes.Snapshot()
	if err != nil {
		return nil
	}
	return guard.Members(table, r.PID, r.Home)
}

// Answers reports whether the daemon itself answers HTTP. With no web UI, that is a 404.
func (r Record) Answers(ctx context.Context) bool {
	status := r.statusOfPage(ctx)
	return status != 0 && status < http.StatusInternalServerError
}

// ServesWebUI asks the daemon, since it may have a build that paddock did not find.
func (r Record) ServesWebUI(ctx context.Context) bool {
	status := r.statusOfPage(ctx)
	return status != 0 && status < http.StatusBadRequest
}

// statusOfPage is 0 if there is no answer.
func (r Record) statusOfPage(ctx context.Context) int {
	if !r.Listening() {
		return 0
	}
	client := http.Client{
		Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// AwaitReady returns once the daemon answers, or says why it never will.
func (r Record) AwaitReady(ctx context.Context) error {
	limited, cancel := probes.WithAwakeTimeout(ctx, ReadyLimit)
	defer cancel()
	// A command line can read as empty for an instant, as a script hands over to its program.
	wrapper, _ := probes.Lookup(r.PID)
	problem := ""
	err := probes.Poll(limited, func() bool {
		if !wrapper.Alive() {
			problem = "exited"
		} else if listeners, _ := probes.Listeners(r.Port); len(listeners) > 0 && r.Live() {
			if owners := probes.Owners(listeners); len(owners) > 0 && !slices.ContainsFunc(r.Members(), func(p probes.Process) bool { return p.PID == owners[0].PID }) && owners[0].Alive() {
				problem = fmt.Sprintf("lost port %d to %s", r.Port, probes.DescribeHolder(listeners))
			}
		}
		return problem != "" || r.Answers(limited)
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		problem = fmt.Sprint("was not ready within ", ReadyLimit)
	case problem == "":
		return nil
	}
	return &StartError{fmt.Sprintf("`%s daemon run --home %s` %s", r.PaseoBin, r.Home, problem), lastLines(r.Output())}
}

// A StartError is a start that failed, with the end of what the daemon printed.
type StartError struct{ Problem, Output string }

func (e *StartError) Error() string { return strings.TrimSpace(e.Problem + "\n" + e.Output) }

func lastLines(path string) string {
	const mostBytes, mostLines = 8 << 10, 30
	var text strings.Builder
	tail.Copy(&text, path, max(tail.Size(path)-mostBytes, 0))
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	return strings.Join(lines[max(len(lines)-mostLines, 0):], "\n")
}
