//go:build unix

package process

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A probe is at most one way to tell that a process is ready.
type probe struct {
	// Port stands in when the file gives a port and no probe.
	Port int      `json:"port,omitempty"`
	TCP  string   `json:"tcp,omitempty"`
	HTTP string   `json:"http,omitempty"`
	Log  string   `json:"log,omitempty"`
	Exec []string `json:"exec,omitempty"`
}

func (p probe) isNone() bool { return p.equal(probe{}) }

func (p probe) equal(other probe) bool {
	return p.Port == other.Port && p.TCP == other.TCP && p.HTTP == other.HTTP && p.Log == other.Log && slices.Equal(p.Exec, other.Exec)
}

const (
	// A first request may wait on a compiler, so one attempt is given long.
	attemptLimit = 30 * time.Second
	// Once ready, probes slow to this, since each may put a line in the server's log.
	slowestPace = 10 * time.Second
)

func (in *instance) startProbing() {
	rec := in.record.Get()
	if rec.Launch.Policy.Probe.isNone() {
		in.probing.halt()
		in.setHealth(reconcile.Ready, "")
		return
	}
	in.probing.start(in.keepProbing)
}

// reprobe judges a running process by a probe that has just changed.
func (in *instance) reprobe() {
	rec := in.record.Get()
	if rec.Ending != nil || rec.Stopping {
		return
	}
	if pattern := rec.Launch.Policy.Probe.Log; in.logProbe.expect(pattern) {
		in.searchLog(rec)
	}
	if !rec.Launch.Job {
		in.setHealth(reconcile.Starting, "")
		in.startProbing()
	}
}

// searchLog gives the log probe what was printed before it was set.
func (in *instance) searchLog(rec record) {
	query := logs.Query{Project: in.host.Project, IDs: []string{in.id}, FromSeq: rec.FirstSeq, Match: rec.Launch.Policy.Probe.Log, Tail: 1}
	_ = in.host.Logs.Read(context.Background(), query, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if !entry.Dropped {
				in.logProbe.scan([]byte(entry.Message + "\n"))
			}
		}
		return nil
	})
}

func (in *instance) keepProbing(ctx context.Context) {
	since, passed, misses := time.Now(), in.Observe().State != reconcile.Starting, 0
	for {
		if passed {
			in.awaitDetach(ctx)
		}
		l := in.record.Get().Launch
		err := in.check(ctx, l, !passed || misses > 0)
		if ctx.Err() != nil {
			return
		}
		switch {
		case err == nil:
			if !passed || misses > 1 {
				since = time.Now()
			}
			passed, misses = true, 0
			in.setHealth(reconcile.Ready, "")
			if l.Policy.Probe.Log != "" {
				return
			}
		case !passed:
			in.setHealth(reconcile.Starting, err.Error())
		default:
			// One miss may be a server that is reloading.
			if misses++; misses > 1 {
				in.setHealth(reconcile.Unhealthy, err.Error())
			}
		}
		pace := probes.Pace(time.Since(since))
		switch {
		case l.Policy.Interval > 0:
			pace = l.Policy.Interval
		case misses > 0:
			pace = 500 * time.Millisecond
		case passed:
			pace = min(max(time.Since(since)/2, time.Second), slowestPace)
		}
		in.pause(ctx, pace)
	}
}

// awaitJobReady probes once the job's command has succeeded.
func (in *instance) awaitJobReady(ctx context.Context) error {
	in.unit.Drain()
	in.record.Change(func(rec *record) { rec.Now.PID = 0 })
	for began := time.Now(); ctx.Err() == nil; {
		l := in.record.Get().Launch
		err := in.check(ctx, l, true)
		if err == nil {
			in.record.Change(func(rec *record) { rec.ReadyAt = time.Now() })
			return nil
		}
		in.setHealth(reconcile.Starting, err.Error())
		in.pause(ctx, max(l.Policy.Interval, probes.Pace(time.Since(began))))
	}
	return ctx.Err()
}

func (in *instance) pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-in.logProbe.news():
	case <-time.After(duration):
	}
}

// check probes once. When it is to prove readiness, and not just confirm it,
// the answer must also come from this unit.
func (in *instance) check(ctx context.Context, l launch, prove bool) error {
	ctx, cancel := context.WithTimeout(ctx, attemptLimit)
	defer cancel()
	var err error
	switch p := l.Policy.Probe; {
	case p.Port != 0 && !prove && isListening(p.Port):
		// The socket table answers without a connection for the server to log.
	case p.Port != 0:
		err = probes.TCP(ctx, "localhost:"+strconv.Itoa(p.Port))
	case p.TCP != "":
		err = probes.TCP(ctx, p.TCP)
	case p.HTTP != "":
		err = labelled("ready.http", probes.HTTP(ctx, p.HTTP))
	case len(p.Exec) > 0:
		err = labelled("ready.exec", runProbe(ctx, in.record.Get().Handle, l))
	case p.Log != "" && !in.logProbe.matched():
		err = fmt.Errorf("no line of its output matches %q yet%s", p.Log, in.bufferingHint(ctx))
	}
	if err != nil || !prove {
		return err
	}
	return in.checkPortsAreOurs(l)
}

func labelled(label string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", label, err)
}

func isListening(port int) bool {
	listeners, _ := probes.Listeners(port)
	return len(listeners) > 0
}

func runProbe(ctx context.Context, handle unit.Handle, l launch) error {
	var output tail
	err := unit.Run(ctx, handle.Probe(l.command(l.Policy.Probe.Exec)), &output)
	text := strings.TrimSpace(strings.ToValidUTF8(string(output), ""))
	if err == nil || text == "" {
		return err
	}
	text = redact.Values(text, l.Masks)
	return fmt.Errorf("%w: %s", err, text[strings.LastIndexByte(text, '\n')+1:])
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-1024):]
	return len(data), nil
}

// forwarders listen on behalf of containers, which no unit can hold.
var forwarders = []string{"docker-proxy", "dockerd", "com.docker", "vpnkit", "rootless", "slirp4netns", "pasta", "conmon", "gvproxy", "limactl", "OrbStack"}

func (in *instance) checkPortsAreOurs(l launch) error {
	// With stop.command, or for a job, the server is expected to live elsewhere.
	if in.unit == nil || l.Job || len(l.Policy.StopArgs) > 0 {
		return nil
	}
	for _, port := range l.Ports {
		listeners, err := probes.Listeners(port)
		outsiders, lookErr := in.unit.Outsiders(listeners)
		if err = errors.Join(err, lookErr); err != nil {
			return err
		}
		if len(outsiders) > 0 && slices.ContainsFunc(probes.Owners(outsiders), isStranger) {
			return fmt.Errorf("port %d is held by %s, which is not part of it", port, probes.DescribeHolder(outsiders))
		}
	}
	return nil
}

func isStranger(p probes.Process) bool {
	// Lima and Colima forward through ssh.
	return p.Name != "ssh" && !slices.ContainsFunc(forwarders, func(name string) bool { return strings.HasPrefix(p.Name, name) })
}
