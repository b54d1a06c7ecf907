package spec

import (
	"strings"
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// Label makes text fit to be one part of a DNS name: lower-case letters, digits and hyphens.
// It is empty for text that has neither a letter nor a digit.
func Label(text string) string {
	const longest = 63
	label := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	return strings.TrimSuffix(label[:min(len(label), longest)], "-")
}

// IdleLimit returns how long this checkout may be unused before it sleeps. Zero is for ever.
func (p *Project) IdleLimit() time.Duration {
	if p.Linked != nil && p.Worktrees.SleepAfter != 0 {
		return p.Worktrees.SleepAfter
	}
	return p.SleepAfter
}

func hasHostname(entry *yamltree.Node) bool {
	return entry.Get("hostname") != nil && entry.Get("hostname").String() != "false"
}

// hostname returns the label of an entry that asks for one.
func (b *builder) hostname(d *declaration) string {
	node, at := d.Value.Get("hostname"), d.Value.Entry("hostname").KeyAt
	if !hasHostname(d.Value) || !node.Is(yamltree.Scalar) {
		return ""
	}
	label := Label(node.Text)
	if node.Text == "true" {
		label = Label(d.id)
	}
	switch scheme := d.Value.Get("scheme").String(); {
	case strings.Contains(node.Text, ".") || strings.Contains(node.Text, referenceOpen):
		b.Errorf(node.Position, `"hostname" is only the first part of the name, such as www; paddock adds the project and .localhost`)
	case label == "":
		b.Errorf(node.Position, `"hostname" needs a letter from a to z or a digit`)
	case d.Value.Get("port") == nil:
		b.Errorf(at, `%q has a hostname, but no "port" to pass requests to; add one, such as "port: auto"`, d.id)
	case d.replica > 0:
	case d.Value.Get("once").Bool() || d.Value.Get("schedule") != nil:
		b.Errorf(at, `%q is a job, so it serves nothing under a hostname; remove one of the two keys`, d.id)
	case scheme != "" && scheme != "http":
		b.Errorf(at, `a hostname is for a server of plain HTTP, and the scheme of %q is %s; for TLS, write "https: true" at the top of the file`, d.id, scheme)
	case b.hostnames[label] != "":
		b.Errorf(node.Position, `%q and %q would both be served as %s; give one another "hostname"`, b.hostnames[label], d.id, label)
	}
	b.hostnames[label] = d.id
	return label
}

// warnAboutSleep says so if nothing could ever wake the project, which therefore stays awake.
func (b *builder) warnAboutSleep(root *yamltree.Node) {
	for _, parent := range []*yamltree.Node{root, root.Get("worktrees")} {
		if parent.Get("sleep_after") != nil && len(b.hostnames) == 0 {
			b.Warnf(parent.Entry("sleep_after").KeyAt, `"sleep_after" does nothing until a process has a "hostname", by which a request can wake it`)
		}
	}
}
