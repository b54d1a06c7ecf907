// Package postgres is the kind of resource that is a PostgreSQL cluster: one
// that paddock makes and keeps, or one that exists already.
package postgres

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Kind describes the entries of `postgres`.
type Kind struct{}

// Section implements kind.Descriptor.
func (Kind) Section() spec.Section { return spec.SectionOf(spec.KindPostgres) }

// Minimal implements kind.Descriptor. Only an existing cluster has no port by default.
func (Kind) Minimal(*spec.Resource) string { return "{data_dir: ' x'}" }

// Fields implements kind.Descriptor. Roles and databases are unrecorded, since they are compared
// with the server itself. So is the version: one that does not match the data blocks the cluster.
func (Kind) Fields(resource *spec.Resource) []kind.Field {
	p := resource.Postgres
	version := ""
	if p.Version != 0 {
		version = strconv.Itoa(p.Version)
	}
	fields := []kind.Field{
		kind.Update("version", kind.Unrecorded(version)),
		kind.Update("locale", kind.Unrecorded(p.Locale)),
		kind.Restart("data_dir", kind.Path(p.DataDir)),
		kind.Restart("bin_dir", kind.Path(p.BinDir)),
		kind.Restart("log_file", kind.Path(p.LogFile)),
		kind.Update("user", kind.Unrecorded(string(p.User))),
		kind.Update("password", kind.Password(p.Password)),
		kind.Update("maintenance_database", kind.Unrecorded(p.MaintenanceDatabase)),
	}
	// Only a running server can say which of these take a restart.
	for _, setting := range p.Settings {
		fields = append(fields, kind.Update("settings."+setting.Name, kind.Text(cmp.Or(setting.Value, "''"))))
	}
	for _, role := range p.Roles {
		path := "roles." + role.Name
		fields = append(fields,
			kind.Update(path, kind.Unrecorded("declared")),
			kind.Update(path+".password", kind.Password(role.Password)),
			kind.Update(path+".createdb", granted(role.CreateDB)),
			kind.Update(path+".superuser", granted(role.Superuser)),
		)
	}
	for _, database := range p.Databases {
		path := "databases." + database.Name
		extensions := slices.Compact(slices.Sorted(slices.Values(database.Extensions)))
		fields = append(fields,
			kind.Update(path, kind.Unrecorded("declared")),
			kind.Update(path+".owner", kind.Unrecorded(database.Owner)),
			kind.Update(path+".extensions", kind.Unrecorded(resolve.List(extensions))),
			kind.Update(path+".init", kind.Unrecorded(resolve.List(database.Init))),
		)
	}
	return fields
}

func granted(right bool) kind.Value {
	if right {
		return kind.Unrecorded("true")
	}
	return kind.Value{}
}

// Traits implements kind.Descriptor.
func (Kind) Traits(*spec.Resource) kind.Traits {
	return kind.Traits{OutlivesUp: true, HasContents: true, LendsVariables: true}
}

// Outline implements kind.Descriptor.
func (Kind) Outline(resource *spec.Resource) kind.Outline {
	if resource.Postgres == nil {
		return kind.Outline{}
	}
	return kind.Outline{Dir: resource.Postgres.DataDir}
}

// Endpoints implements kind.Descriptor.
func (Kind) Endpoints(*spec.Resource) []kind.Endpoint {
	return []kind.Endpoint{{Scheme: "postgres", Host: pg.Host}}
}

// Isolate implements kind.Descriptor: it becomes a new cluster of paddock's own, which need not survive a crash.
func (Kind) Isolate(resource *spec.Resource) {
	p := resource.Postgres
	if p.DataDir != "" {
		p.Password = ""
	}
	p.DataDir, p.LogFile, resource.Ports = "", "", []spec.Port{{}}
	if !slices.ContainsFunc(p.Settings, func(s spec.Setting) bool { return s.Name == "fsync" }) {
		p.Settings = append(p.Settings, spec.Setting{Name: "fsync", Value: "off"})
	}
}
