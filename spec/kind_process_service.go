package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A Service is the part of a process that makes it a server of data, as a preset's is.
type Service struct {
	// Uses names the preset that it was expanded from, and With holds its options. A scalar is a list of one.
	Uses string                `json:"uses,omitempty"`
	With map[string][]Template `json:"with,omitempty"`
	// Scheme and Host are those of its URL. Empty ones mean http and localhost.
	Scheme string `json:"scheme,omitempty"`
	Host   string `json:"host,omitempty"`
	Login  *Login `json:"login,omitempty"`
	Find   *Find  `json:"find,omitempty"`
	// Data gives it a folder, which Setup fills when it is new, or Copy from another checkout's.
	Data  bool    `json:"data,omitempty"`
	Setup Command `json:"setup,omitzero"`
	Copy  Command `json:"copy,omitzero"`
}

// A Login puts a generated password in a process's URL.
type Login struct {
	User     string `json:"user,omitempty"`
	Database string `json:"database,omitempty"`
	// Renew is true if the server takes the password at each start, so that it need not stay with the data.
	Renew bool `json:"renew,omitempty"`
}

// A Find says where a process's program is, if it is not on PATH.
type Find struct {
	Program string `json:"program"`
	// In holds glob patterns for folders, and Except the programs to which a link does not count.
	In     []string `json:"in,omitempty"`
	Except []string `json:"except,omitempty"`
	// Install holds the package that has it, by package manager.
	Install map[string]string `json:"install,omitempty"`
}

// A Reply is a probe that says something to the main port, and reads the answer.
type Reply struct {
	Send Template `json:"send,omitempty"`
	// Match is a regexp.
	Match string `json:"match"`
}

func (s Service) templates() []Template {
	templates := slices.Concat(s.Setup.templates(), s.Copy.templates())
	for _, name := range slices.Sorted(maps.Keys(s.With)) {
		templates = append(templates, s.With[name]...)
	}
	return templates
}

func (b *builder) service(d *declaration, s scope) Service {
	node := d.Value
	service := Service{
		Uses: node.Get("uses").String(), With: b.presetOptions(node.Get("with"), s),
		Data: node.Get("data").Bool(), Setup: b.command(node.Get("setup"), s), Copy: b.command(node.Get("copy"), s),
	}
	if scheme := node.Get("scheme").String(); scheme != "http" {
		service.Scheme = scheme
	}
	if host := node.Get("host").String(); host != "localhost" {
		service.Host = host
	}
	if login := node.Get("login"); login.Is(yamltree.Map) {
		service.Login = &Login{User: login.Get("user").String(), Database: login.Get("database").String(), Renew: login.Get("renew").Bool()}
	}
	if find := node.Get("find"); find.Is(yamltree.Map) {
		service.Find = &Find{Program: find.Get("program").String(), In: b.globs(find.Get("in")), Except: b.globs(find.Get("except"))}
		for _, entry := range find.Get("install").Pairs() {
			if service.Find.Install == nil {
				service.Find.Install = map[string]string{}
			}
			service.Find.Install[entry.Key] = entry.Value.String()
		}
	}
	for _, key := range []string{"setup", "copy"} {
		if entry := node.Entry(key); entry.Value != nil && node.Get("data").String() == "false" {
			b.Errorf(entry.KeyAt, `%q fills the data folder, and %q has none; add "data: true"`, key, d.id)
		}
	}
	if service.Data && node.Get("command") == nil {
		b.Errorf(node.Entry("data").KeyAt, `%q has no "command", so nothing would use its data`, d.id)
	}
	if service.Data {
		if entry := node.Get("env").Entry("DATA_DIR"); entry.Value != nil {
			b.Warnf(entry.KeyAt, `this has no effect, as "data: true" sets DATA_DIR; remove it`)
		}
	}
	return service
}

func (b *builder) presetOptions(with *yamltree.Node, s scope) (options map[string][]Template) {
	for _, entry := range with.Pairs() {
		items := entry.Value.Elements()
		if entry.Value.Is(yamltree.Scalar) {
			items = []*yamltree.Node{entry.Value}
		}
		values := []Template{}
		for _, item := range items {
			if strings.Contains(item.String(), "\n") && entry.Value.Is(yamltree.List) {
				b.Errorf(item.Position, "an item of an option is one line; make each line an item")
			}
			values = append(values, b.template(item, s))
		}
		if options == nil {
			options = map[string][]Template{}
		}
		options[entry.Key] = values
	}
	return options
}

func (b *builder) reply(d *declaration, s scope) *Reply {
	node := d.Value.Get("ready").Get("reply")
	if !node.Is(yamltree.Map) {
		return nil
	}
	if d.Value.Get("port") == nil {
		b.Errorf(node.Position, `%q has no "port" to ask; add one`, d.id)
	}
	b.checkRegexp(node.Get("match"), "match")
	return &Reply{Send: b.template(node.Get("send"), s), Match: node.Get("match").String()}
}

// resolveInProcess checks the references that only some processes have.
func resolveInProcess(r *Reference, process *yamltree.Node) (bool, error) {
	switch {
	case r.Database != "":
	case r.Field == "data" && !process.Get("data").Bool():
		return true, fmt.Errorf(`%s has no value, as %q has no data; add "data: true"`, r, r.Resource)
	case slices.Contains([]string{"user", "password", "name"}, r.Field) && process.Get("login") == nil:
		return true, fmt.Errorf(`%s has no value, as %q has no "login"`, r, r.Resource)
	}
	return false, nil
}

// safetyInProcess makes a secret of a URL that holds a password.
func safetyInProcess(field string, process *yamltree.Node) (Safety, bool) {
	return Secret, field == "url" && process.Get("login") != nil
}
