package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

func (p *instance) readProbes(keys *mapping) {
	p.readProbe(keys.take("readiness_probe"))
	if logLine := keys.take("ready_log_line"); logLine.node != nil && p.Ready.IsZero() {
		p.readLogLine(logLine)
	} else if logLine.node != nil {
		p.notef(logLine.line, `"ready_log_line" is left out: paddock has one probe, and "readiness_probe" is it`)
	}
	if !p.Ready.IsZero() {
		return
	}
	liveness := keys.take("liveness_probe")
	if p.readProbe(liveness); !p.Ready.IsZero() {
		p.notef(liveness.line, `"liveness_probe" became "ready": its failure is shown, but restarts nothing`)
	}
}

var logWildcard = lazy.Regexp(`\.\*|\$\{\w[^}]*\}`)

// readLogLine escapes what process-compose matches as plain text. A .* is kept:
// it still matches itself, and a probe that never passed would hold up `up`.
func (p *instance) readLogLine(f field) {
	pieces := logWildcard().Split(p.rendered(f), -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	p.Ready.Log = scalar(strings.Join(pieces, ".*"))
	if len(pieces) > 1 {
		p.notef(f.line, "a .* or ${…} in this line now matches any text")
	}
}

func (p *instance) readProbe(f field) {
	probe := p.mapping(f)
	exec := p.mapping(probe.take("exec"))
	script := exec.take("command")
	text := p.rendered(script)
	if dir := exec.take("working_dir"); dir.node != nil {
		p.notef(dir.line, `the probe's "working_dir" is left out: it runs in the folder of its process`)
	}
	p.reportRest(exec)
	if p.Ready.Exec = p.commandOf(script.line, text); p.Ready.Exec.IsZero() {
		p.readHTTPProbe(probe.take("http_get"))
	}
	if p.Ready.IsZero() && f.node != nil {
		p.notef(f.line, `%q is left out: it has no usable "exec" or "http_get"`, f.key)
	} else if seconds := p.number(probe.take("period_seconds")); seconds > 0 {
		p.Ready.Interval = fmt.Sprintf("%ds", seconds)
	}
	p.reportRest(probe)
}

func (p *instance) readHTTPProbe(f field) {
	if f.node == nil {
		return
	}
	get := p.mapping(f)
	scheme := strings.ToLower(string(cmp.Or(p.value(get.take("scheme")), "http")))
	host := string(cmp.Or(p.value(get.take("host")), "127.0.0.1"))
	if strings.Count(host, ":") > 1 && !strings.ContainsAny(host, "[$") {
		host = "[" + host + "]"
	}
	number := string(cmp.Or(p.value(get.take("port")), p.value(get.take("num_port"))))
	target := "/" + strings.TrimPrefix(string(p.value(get.take("path"))), "/")
	p.reportRest(get)
	hasReference := strings.Contains(number, "${{")
	switch {
	case scheme != "http" && scheme != "https", number != "" && !hasReference && portNumber(number) == 0:
	case p.Port.Prefer != 0 && (strings.HasPrefix(number, "${{ env.PORT ") || portNumber(number) == p.Port.Prefer):
		p.Ready.HTTP = scalar(target)
	case number == "":
		p.Ready.HTTP = scalar(scheme + "://" + host + target)
	default:
		p.Ready.HTTP = scalar(scheme + "://" + host + ":" + number + target)
	}
}
