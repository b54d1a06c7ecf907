package spec

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

func probesOf(ready *yamltree.Node) []yamltree.Entry {
	var probes []yamltree.Entry
	for _, entry := range ready.Pairs() {
		if entry.Key != "interval" && entry.Key != "timeout" {
			probes = append(probes, entry)
		}
	}
	return probes
}

func (b *builder) ready(d *declaration, s scope) Ready {
	node := d.Value.Get("ready")
	ready := Ready{
		TCP:      b.template(node.Get("tcp"), s),
		HTTP:     b.template(node.Get("http"), s),
		Log:      node.Get("log").String(),
		Exec:     b.command(node.Get("exec"), s),
		Reply:    b.reply(d, s),
		Interval: b.positiveDuration(node, "interval"),
		Timeout:  b.positiveDuration(node, "timeout"),
	}
	if probes := probesOf(node); len(probes) > 1 {
		b.Errorf(probes[1].KeyAt, `"ready" takes one probe, and has both %s and %s; keep one`, probes[0].Key, probes[1].Key)
	}
	if tcp := node.Get("tcp"); tcp.Is(yamltree.Scalar) && !strings.Contains(tcp.Text, referenceOpen) && !isTCPAddress(tcp.Text) {
		b.Errorf(tcp.Position, `"tcp" must be a port from 1 to 65535 or host:port, not %q%s`, tcp.Text, shellVariableHint(d, tcp.Text))
	}
	if http := node.Get("http"); http.Is(yamltree.Scalar) {
		b.checkHTTPProbe(d, http, ready.HTTP)
	}
	b.checkRegexp(node.Get("log"), "log")
	return ready
}

func (b *builder) checkRegexp(node *yamltree.Node, key string) {
	if _, err := regexp.Compile(node.String()); err != nil {
		reason := err.Error()
		if invalid, ok := errors.AsType[*syntax.Error](err); ok {
			reason = invalid.Code.String() + " in `" + invalid.Expr + "`"
		}
		b.Errorf(node.Position, `%q is not a valid regular expression: %s; to match a symbol itself, put a backslash before it`, key, reason)
	}
}

func isTCPAddress(address string) bool {
	if _, port, err := net.SplitHostPort(address); err == nil {
		address = port
	}
	port, err := strconv.ParseUint(address, 10, 16)
	return err == nil && port > 0
}

func (b *builder) checkHTTPProbe(d *declaration, node *yamltree.Node, target Template) {
	switch {
	case strings.HasPrefix(node.Text, referenceOpen):
	case strings.HasPrefix(node.Text, "/"):
		if d.Value.Get("port") == nil {
			b.Errorf(node.Position, `%q has no "port" to ask for %s; add one, or give a whole URL`, d.id, node.Text)
		}
	default:
		if u, err := url.Parse(sample(target)); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			b.Errorf(node.Position, `"http" must be a path that starts with / or a URL that starts with http:// or https://%s`, shellVariableHint(d, node.Text))
		}
	}
}

func shellVariableHint(d *declaration, text string) string {
	if strings.Contains(text, "$PORT") || strings.Contains(text, "${PORT") {
		return "; no shell expands $PORT here, so write ${{ " + d.Key + ".port }}"
	}
	return ""
}
