//go:build unix

package process

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A probe is at most one way to tell that a process is ready.
type probe struct {
	// Port stands in when the file gives a port and no probe.
	Port  int        `json:"port,omitempty"`
	TCP   string     `json:"tcp,omitempty"`
	HTTP  string     `json:"http,omitempty"`
	Log   string     `json:"log,omitempty"`
	Exec  []string   `json:"exec,omitempty"`
	Reply replyProbe `json:"reply,omitzero"`
}

type replyProbe struct {
	Address string `json:"address"`
	Send    string `json:"send,omitempty"`
	Match   string `json:"match"`
}

func (p replyProbe) ask(ctx context.Context) error {
	match, err := regexp.Compile(p.Match)
	if err != nil {
		return err
	}
	return probes.Reply(ctx, p.Address, p.Send, match)
}

func (p probe) isNone() bool { return p.equal(probe{}) }

func (p probe) equal(other probe) bool {
	return p.Reply == other.Reply && p.Port == other.Port && p.TCP == other.TCP && p.HTTP == other.HTTP && p.Log == other.Log && slices.Equal(p.Exec, other.Exec)
}

func (in *instance) ask(ctx context.Context, l launch) error {
	switch p := l.Policy.Probe; {
	case l.Client && p.Port != 0:
		return probeForwarded(ctx, "127.0.0.1:"+strconv.Itoa(p.Port))
	case l.Client && p.TCP != "":
		return probeForwarded(ctx, p.TCP)
	case p.Port != 0:
		return probes.TCP(ctx, "localhost:"+strconv.Itoa(p.Port))
	case p.TCP != "":
		return probes.TCP(ctx, p.TCP)
	case p.HTTP != "":
		return labelled("ready.http", probes.HTTP(ctx, p.HTTP))
	case p.Reply.Address != "":
		return labelled("ready.reply", p.Reply.ask(ctx))
	case len(p.Exec) > 0:
		return labelled("ready.exec", runProbe(ctx, in.probeErrand(), l))
	case p.Log != "" && !in.logProbe.matched():
		return fmt.Errorf("no line of its output matches %q yet%s", p.Log, in.bufferingHint(ctx))
	}
	return nil
}

func labelled(label string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", label, err)
}

func runProbe(ctx context.Context, errand unit.Errand, l launch) error {
	var output tail
	err := errand.Run(ctx, l.command(l.Policy.Probe.Exec), &output)
	if line := output.lastLine(l.Masks.Strings()); err != nil && line != "" {
		return fmt.Errorf("%w: %s", err, line)
	}
	return err
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-1024):]
	return len(data), nil
}

func (t tail) lastLine(masks []string) string {
	text := redact.Values(strings.TrimSpace(strings.ToValidUTF8(string(t), "")), masks)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
