//go:build unix

package process

import (
	"context"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
)

const (
	// lastWords is how long before its end a process may have said why. An older error is one that it survived.
	lastWords = 30 * time.Second
	// usualSilence is how long a process may take to print anything before buffering is suspected.
	usualSilence = 2 * time.Second
)

// outsideSignals come from someone else, so nothing that the process printed explains them.
var outsideSignals = []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}

// errorLine returns the line of output that says why the process has just failed, or "".
func (in *instance) errorLine(ctx context.Context, exit unit.Exit, startedAt time.Time) string {
	if slices.Contains(outsideSignals, exit.Signal) {
		return ""
	}
	since := time.Now().Add(-lastWords)
	if startedAt.After(since) {
		since = startedAt
	}
	lines := errorline.Read(ctx, in.host.Logs, in.host.Project, in.id, since)
	if exit.Signal != 0 {
		return errorline.Named(lines)
	}
	return errorline.Likely(lines)
}

// bufferingHint is for a process whose ready.log has not matched. Most languages hold back stdout when it is a pipe.
func (in *instance) bufferingHint(ctx context.Context) string {
	rec := in.record.Get()
	if rec.Launch.TTY || rec.CommandSucceeded || time.Since(rec.StartedAt) < min(usualSilence, rec.Launch.Policy.Timeout/4) {
		return ""
	}
	printed := false
	query := logs.Query{Project: in.host.Project, IDs: []string{in.id}, FromSeq: rec.FirstSeq, Stream: logs.Stdout, Tail: 1}
	err := in.host.Logs.Read(ctx, query, func([]logs.Entry) error {
		printed = true
		return nil
	})
	if printed || err != nil {
		return ""
	}
	return "; it has printed nothing to stdout, and may be buffering it: try `tty: true`"
}
