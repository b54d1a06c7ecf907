//go:build unix

package postgres

import (
	"cmp"
	"fmt"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// The roles that paddock keeps for itself in its own clusters. With a superuser
// of its own, no change to a declared role can lock it out.
const (
	adminRole  = "paddock_admin"
	readerRole = "paddock_reader"
)

// A launch is a cluster with every reference resolved.
type launch struct {
	id      string
	project spec.Location
	// owned is true for a cluster that paddock makes and keeps.
	owned bool
	// copies is true if new data is filled from the main checkout's.
	copies  bool
	dataDir string
	logFile string
	binDir  string
	// path is the caller's PATH.
	path    string
	version int
	locale  string
	// lostPassword is true if paddock's own cluster is there, and its record is not.
	lostPassword bool
	// made is true once paddock's own cluster has been in use.
	made bool
	// port is zero for an existing cluster that declares none.
	port int

	// admin makes the changes, user is the file's, and reader serves queries.
	admin, user, reader pg.Login
	settings            []spec.Setting
	roles               []role
	databases           []database
}

type role struct {
	spec.Role
	password string
	// generated is true if the file gives no password.
	generated bool
}

type database struct {
	spec.Database
	// login is its owner's.
	login   pg.Login
	scripts []string
}

// Define implements kind.Runner.
func (r *runner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	var failed failures.List
	fields, err := kind.ResolveFields(Kind{}, scope, resource)
	failed.Add(err)
	l, err := r.resolve(scope, resource)
	failed.Add(err)
	if l.dataDir != "" {
		_, err := l.major()
		failed.Add(err)
	}
	if err := failed.Err(); err != nil {
		return kind.Definition{}, err
	}
	fields.Restart("data.version", l.versionField())
	definition := kind.Definition{Resource: resource, Fields: fields.List(), Launch: l}
	markRestartFields(definition.Fields, r.restartSettings(resource.ID))
	if l.port != 0 && r.wouldSpawn(l) {
		definition.Binds = map[string]int{"": l.port}
	}
	return definition, nil
}

func (r *runner) resolve(scope *resolve.Scope, resource *spec.Resource) (launch, error) {
	p := resource.Postgres
	l := launch{id: resource.ID, project: scope.Location, owned: p.DataDir == "", path: scope.Caller["PATH"], version: p.Version, locale: p.Locale, settings: p.Settings}
	var failed failures.List
	path := func(template spec.Template) string {
		if template == "" {
			return ""
		}
		path, err := scope.Path(template)
		failed.Add(err)
		return path
	}
	text := func(template spec.Template) string {
		value, err := scope.Expand(template)
		failed.Add(err)
		return value.Text
	}
	l.dataDir, l.binDir, l.logFile = path(p.DataDir), path(p.BinDir), path(p.LogFile)
	l.copies = scope.Project.CopiesData()
	if real, _ := filepath.EvalSymlinks(l.dataDir); !l.owned && scope.Worktree != nil && !scope.Worktree.Holds(cmp.Or(real, l.dataDir)) {
		return launch{}, fmt.Errorf("its data_dir %s is outside this worktree, so other checkouts use it too; add %s to `worktrees.share`, or remove data_dir", l.dataDir, l.id)
	}
	ports, err := scope.Ports(resource)
	failed.Add(err)
	l.port = ports[""]

	// Derived and not drawn, so that `diff` knows a password before anything is stored.
	generate := func(name string) string { return scope.Derive("postgres", resource.ID, name) }
	for _, declared := range p.Roles {
		password := preparedPassword(text(declared.Password))
		l.roles = append(l.roles, role{declared, cmp.Or(password, generate(declared.Name)), password == ""})
	}
	l.user = pg.Login{User: text(p.User), Password: preparedPassword(text(p.Password)), Database: p.MaintenanceDatabase, Port: l.port, Plain: l.owned}
	if l.owned {
		failed.Add(r.own(&l, generate))
	} else {
		failed.Add(r.join(&l))
	}
	for _, declared := range p.Databases {
		d := database{Database: declared, login: l.loginOf(cmp.Or(declared.Owner, l.user.User)).To(declared.Name)}
		for _, script := range declared.Init {
			d.scripts = append(d.scripts, path(script))
		}
		if len(d.scripts) > 0 && slices.Contains([]string{"postgres", "template0", "template1"}, d.Name) {
			failed.Add(fmt.Errorf("the database %s exists from the start, so its init scripts would never run; give them a database of another name", d.Name))
		}
		l.databases = append(l.databases, d)
	}
	return l, failed.Err()
}

// own fills in a cluster that paddock makes.
func (r *runner) own(l *launch, generate func(string) string) error {
	stored, err := r.loadKept(l.id)
	if err != nil {
		return err
	}
	home := r.place(l.id).findHome()
	l.dataDir = filepath.Join(cmp.Or(home, r.place(l.id).newHome()), "data")
	// A home under rootHomes that is there and was not found is that of the data directory which this is a copy of.
	isOriginals := home == "" && filepath.Dir(stored.Home) == rootHomes && exists(stored.Home)
	l.made = stored.Home != "" && stored.Epoch != "" && !isOriginals
	l.user.User, l.lostPassword = cmp.Or(l.user.User, "postgres"), stored.AdminPassword == "" && exists(l.dataDir)
	i := slices.IndexFunc(l.roles, func(declared role) bool { return declared.Name == l.user.User })
	if i < 0 {
		i, l.roles = len(l.roles), append(l.roles, role{Role: spec.Role{Name: l.user.User}, password: generate(l.user.User)})
	}
	l.user.Password = cmp.Or(l.user.Password, l.roles[i].password)
	l.roles[i].password, l.roles[i].Superuser = l.user.Password, true
	if slices.ContainsFunc(l.roles, func(declared role) bool { return declared.Name == adminRole || declared.Name == readerRole }) {
		return fmt.Errorf("the roles %s and %s are paddock's own; choose another name", adminRole, readerRole)
	}
	l.roles = append(l.roles, role{Role: spec.Role{Name: readerRole}, password: generate(readerRole)})
	l.reader, l.admin = l.loginOf(readerRole), l.user.To("postgres")
	l.admin.User, l.admin.Password = adminRole, cmp.Or(stored.AdminPassword, generate(adminRole))
	return nil
}

// join fills in a cluster that exists already.
func (r *runner) join(l *launch) error {
	if account, err := user.Current(); err == nil && l.user.User == "" {
		l.user.User = account.Username
	}
	if postmaster, _ := probes.ReadPostmaster(l.dataDir); postmaster.Running && (l.port == 0 || !r.startedHere(postmaster)) {
		l.user.Port = postmaster.Port
	} else if l.port == 0 {
		l.user.Port = l.configuredPort()
	}
	l.admin, l.reader = l.user, l.user
	if slices.ContainsFunc(l.roles, func(declared role) bool {
		return declared.Name == l.user.User && !declared.generated && declared.password != l.user.Password
	}) {
		return fmt.Errorf("roles.%s.password differs from `password`, which would lock paddock out; give both the same", l.user.User)
	}
	return nil
}

func (l launch) loginOf(name string) pg.Login {
	login := l.user
	if name == login.User {
		return login
	}
	login.User, login.Password = name, ""
	if i := slices.IndexFunc(l.roles, func(declared role) bool { return declared.Name == name }); i >= 0 {
		login.Password = l.roles[i].password
	}
	return login
}

// applicationDatabases leaves out template1, which is declared for what new databases inherit.
func (l launch) applicationDatabases() []database {
	if len(l.databases) == 1 {
		return l.databases
	}
	return slices.DeleteFunc(slices.Clone(l.databases), func(d database) bool { return d.Name == spec.TemplateDatabase })
}

// loginTo returns the owner's login to a declared database, and else the user's.
func (l launch) loginTo(name string) pg.Login {
	for _, declared := range l.databases {
		if declared.Name == name {
			return declared.login
		}
	}
	return l.user.To(name)
}

func (l launch) passwords() (all []string) {
	all = append(all, l.admin.Password, l.user.Password)
	for _, declared := range l.roles {
		all = append(all, declared.password)
	}
	return slices.DeleteFunc(all, func(password string) bool { return password == "" })
}
