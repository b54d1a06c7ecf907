package process

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// serviceFields are those of a process that serves data. The options of a preset reach it as variables.
func serviceFields(s spec.Service) []kind.Field {
	fields := []kind.Field{
		kind.Update("uses", kind.Unrecorded(s.Uses)),
		kind.Update("scheme", kind.Text(s.Scheme)),
		kind.Update("host", kind.Text(s.Host)),
		kind.Restart("data", kind.Flag(s.Data)),
		kind.Update("setup", kind.Value{Written: kind.Command(s.Setup).Written, IsCommand: true}),
		kind.Update("copy", kind.Value{Written: kind.Command(s.Copy).Written, IsCommand: true}),
	}
	for _, name := range slices.Sorted(maps.Keys(s.With)) {
		fields = append(fields, kind.Restart("with."+name, option(s.With[name])))
	}
	if login := s.Login; login != nil {
		fields = append(fields,
			kind.Restart("login", kind.Text("generated")), kind.Restart("login.user", kind.Text(login.User)),
			kind.Update("login.database", kind.Text(login.Database)), kind.Restart("login.renew", kind.Flag(login.Renew)),
		)
	}
	if find := s.Find; find != nil {
		text, _ := json.Marshal(find)
		fields = append(fields, kind.Update("find", kind.Unrecorded(string(text))))
	}
	return fields
}

func option(items []spec.Template) kind.Value {
	var written []string
	for _, item := range items {
		written = append(written, string(item))
	}
	return kind.Template(spec.Template(strings.Join(written, ", ")))
}

func endpointOf(s spec.Service) kind.Endpoint {
	return kind.Endpoint{Scheme: cmp.Or(s.Scheme, "http"), Host: cmp.Or(s.Host, host)}
}

// Review implements kind.Reviewer.
func (Kind) Review(before, after *spec.Resource, changes []reconcile.FieldChange) (remarks kind.Remarks) {
	had, has := before != nil && before.Process.Data, after != nil && after.Process.Data
	switch {
	case had && after == nil:
		return kind.Remarks{Effect: "stops, and its data is kept", Flags: []string{"removed data"}}
	case had && !has:
		return kind.Remarks{Consequences: []string{"its data is kept, and no longer used"}, Flags: []string{"removed data"}}
	case had && before.Process.Uses != after.Process.Uses:
		return kind.Remarks{Consequences: []string{"it keeps the data that it had"}, Flags: []string{"changed preset"}}
	case had && slices.ContainsFunc(changes, func(change reconcile.FieldChange) bool { return change.Path == "setup" }):
		return kind.Remarks{Consequences: []string{"its setup runs only where its data is new"}}
	}
	return remarks
}

// Meaning implements kind.Reviewer.
func (Kind) Meaning(resource *spec.Resource, reference spec.Reference) string {
	s := resource.Process.Service
	login := api.Value(s.Login)
	switch reference.Field {
	case "host":
		return s.Host
	case "public_url":
		return resource.Hostname
	case "user":
		return login.User
	case "name":
		return login.Database
	case "url":
		return fmt.Sprintf("%s %t %q %q", s.Host, s.Login != nil, login.User, login.Database)
	default:
		return ""
	}
}

// Contents implements kind.Reviewer.
func (Kind) Contents(resource *spec.Resource) (noun, text string) {
	if !resource.Process.Data {
		return "", ""
	}
	return "data", "kept"
}
