package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// KindPostgres is the Resource.Kind of an entry of `postgres`.
const KindPostgres = "postgres"

var postgresKind = &kind{
	Section: Section{
		Key:  "postgres",
		Kind: KindPostgres,
		References: map[string]Safety{
			"port": ShellSafe, "host": ShellSafe, "url": Secret, "user": Plain, "password": Secret, "name": Plain, "dir": Plain,
		},
	},
	build:     buildPostgres,
	templates: templatesInPostgres,
	resolve:   resolveInPostgres,
	// An existing cluster's default is its own port, which only its files know.
	hasOwnPort: func(cluster *yamltree.Node) bool { return cluster.Get("data_dir") != nil },
}

// Postgres is a cluster: paddock's own, or an existing one if DataDir is set.
// An existing cluster with no declared port has no entry in Resource.Ports.
type Postgres struct {
	// Version is the major version, or zero when the file gives none.
	Version             int      `json:"version,omitempty"`
	Locale              string   `json:"locale,omitempty"`
	DataDir             Template `json:"data_dir,omitempty"`
	BinDir              Template `json:"bin_dir,omitempty"`
	LogFile             Template `json:"log_file,omitempty"`
	User                Template `json:"user,omitempty"`
	Password            Template `json:"password,omitempty"`
	MaintenanceDatabase string   `json:"maintenance_database"`
	// Settings, Roles and Databases are sorted by name.
	Settings  []Setting  `json:"settings,omitempty"`
	Roles     []Role     `json:"roles,omitempty"`
	Databases []Database `json:"databases,omitempty"`
}

// A Setting is one server parameter. Its name is in lower case.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Role is a login role. An empty Password means that paddock generates one.
type Role struct {
	Name      string   `json:"name"`
	Password  Template `json:"password,omitempty"`
	CreateDB  bool     `json:"createdb,omitempty"`
	Superuser bool     `json:"superuser,omitempty"`
}

// A Database is one declared database. An empty Owner means the cluster's user.
type Database struct {
	Name       string   `json:"name"`
	Owner      string   `json:"owner,omitempty"`
	Extensions []string `json:"extensions,omitempty"`
	// Init lists SQL files, relative to the project's folder.
	Init []Template `json:"init,omitempty"`
}

func templatesInPostgres(r *Resource) []Template {
	p := r.Postgres
	if p == nil {
		return nil
	}
	templates := []Template{p.DataDir, p.BinDir, p.LogFile, p.User, p.Password}
	for _, role := range p.Roles {
		templates = append(templates, role.Password)
	}
	for _, database := range p.Databases {
		templates = append(templates, database.Init...)
	}
	return templates
}

// keyForSetting lists the server parameters that have a key of their own.
var keyForSetting = map[string]string{"port": "port", "data_directory": "data_dir"}

func buildPostgres(b *builder, d *declaration, s scope, r *Resource) {
	node := d.Value
	p := &Postgres{
		Version:             node.Get("version").Int(),
		Locale:              node.Get("locale").String(),
		DataDir:             b.template(node.Get("data_dir"), s),
		BinDir:              b.template(node.Get("bin_dir"), s),
		LogFile:             b.template(node.Get("log_file"), s),
		User:                b.template(node.Get("user"), s),
		Password:            b.password(d, node.Get("password"), s),
		MaintenanceDatabase: node.Get("maintenance_database").String(),
		Settings:            b.settings(node.Get("settings")),
	}
	b.derive(d.id+".dir", p.DataDir, node.Get("data_dir"))
	b.derive(d.id+".url", p.User, node.Get("user"))
	for _, role := range sortedByKey(node.Get("roles")) {
		p.Roles = append(p.Roles, Role{
			Name:      role.Key,
			Password:  b.password(d, role.Value.Get("password"), s),
			CreateDB:  role.Value.Get("createdb").Bool(),
			Superuser: role.Value.Get("superuser").Bool(),
		})
	}
	for _, entry := range sortedByKey(node.Get("databases")) {
		database := Database{Name: entry.Key, Owner: entry.Value.Get("owner").String(), Init: b.templates(entry.Value.Get("init"), s)}
		for _, extension := range entry.Value.Get("extensions").Elements() {
			database.Extensions = append(database.Extensions, extension.String())
		}
		b.checkOwner(d, entry.Value.Get("owner"))
		p.Databases = append(p.Databases, database)
	}
	r.Postgres = p
}

func (b *builder) password(d *declaration, node *yamltree.Node, s scope) Template {
	if node.String() != "" && !strings.Contains(node.Text, referenceOpen) {
		b.Warnf(node.Position, "this password is written in the file; use ${{ env.NAME }} to keep it out of version control")
	}
	password := b.template(node, s)
	b.derive(d.id+".url", password, node)
	return password
}

func (b *builder) settings(node *yamltree.Node) []Setting {
	var settings []Setting
	seen := map[string]yamltree.Position{}
	for _, entry := range node.Pairs() {
		name := strings.ToLower(entry.Key)
		switch first, repeated := seen[name]; {
		case repeated:
			b.Errorf(entry.KeyAt, "%q is set on %s too, as PostgreSQL ignores case; keep one", entry.Key, first.From(entry.KeyAt))
		case keyForSetting[name] != "":
			b.Errorf(entry.KeyAt, "%q cannot be a setting; use the cluster's %q key", entry.Key, keyForSetting[name])
		case strings.Contains(entry.Value.String(), referenceOpen):
			b.Errorf(entry.Value.Position, "a setting cannot hold a reference; write its value")
		}
		seen[name] = entry.KeyAt
		settings = append(settings, Setting{Name: name, Value: entry.Value.String()})
	}
	slices.SortFunc(settings, func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })
	return settings
}

// checkOwner passes over an existing cluster, whose roles the file need not list.
func (b *builder) checkOwner(d *declaration, owner *yamltree.Node) {
	roles, user := d.Value.Get("roles"), d.Value.Get("user").String()
	if !owner.Is(yamltree.Scalar) || d.Value.Get("data_dir") != nil || roles.Is(yamltree.Invalid) || d.Value.Get("user").Is(yamltree.Invalid) || b.Full() {
		return
	}
	if roles.Get(owner.Text) != nil || owner.Text == user || strings.Contains(user, referenceOpen) || (user == "" && owner.Text == "postgres") {
		return
	}
	hint := `; add it under "roles"`
	if suggest.Closest(owner.Text, keysOf(roles)) != "" {
		hint = suggest.Hint(owner.Text, keysOf(roles))
	}
	b.Errorf(owner.Position, "the owner %q is not a role of %q%s", owner.Text, d.id, hint)
}

// TemplateDatabase is the one that new databases are copies of. Declared beside another, it is never the default.
const TemplateDatabase = "template1"

// databaseFields are the references that are about one database of a cluster.
var databaseFields = []string{"url", "user", "password", "name"}

func resolveInPostgres(r *Reference, cluster *yamltree.Node) (bool, error) {
	if r.Database == "" && !slices.Contains(databaseFields, r.Field) {
		return false, nil
	}
	return true, resolveDatabase(r, cluster)
}

func resolveDatabase(r *Reference, cluster *yamltree.Node) error {
	databases, maintenance := cluster.Get("databases"), cluster.Get("maintenance_database").String()
	switch {
	case databases.Is(yamltree.Invalid), cluster.Get("maintenance_database").Is(yamltree.Invalid):
		return errExplained
	case !slices.Contains(databaseFields, r.Field):
		return fmt.Errorf("a database has no %q%s", r.Field, suggest.Hint(r.Field, databaseFields))
	case r.Database != "":
		if databases.Get(r.Database) == nil && r.Database != maintenance {
			return fmt.Errorf("%q declares no database %q%s", r.Resource, r.Database, suggest.Hint(r.Database, keysOf(databases)))
		}
	case len(databases.Pairs()) == 0:
		r.Database = maintenance
	case len(databases.Pairs()) == 1:
		r.Database = databases.Entries[0].Key
	case len(databases.Pairs()) == 2 && databases.Get(TemplateDatabase) != nil:
		r.Database = slices.DeleteFunc(keysOf(databases), func(name string) bool { return name == TemplateDatabase })[0]
	default:
		return fmt.Errorf("%q has several databases; name one, as in %[1]s.databases.%s.%s", r.Resource, databases.Entries[0].Key, r.Field)
	}
	return nil
}
