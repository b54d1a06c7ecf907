//go:build unix

package postgres

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// Refer implements kind.Runner.
func (r *runner) Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	if reference.Field == "host" {
		return resolve.Value{Text: pg.Host}, nil
	}
	l, err := r.resolve(scope, resource)
	// A lease that a stranger holds moves as the cluster starts, and takes its referrers along.
	leased := len(resource.Ports) > 0 && resource.Ports[0].Fixed == 0
	if err == nil && !leased && (reference.Field == "url" || reference.Field == "port") {
		err = l.avoidStranger()
	}
	login := l.loginTo(reference.Database)
	switch reference.Field {
	case "url":
		return secret(login.URL(), login), err
	case "password":
		return secret(login.Password, login), err
	case "port":
		return resolve.Value{Text: strconv.Itoa(login.Port)}, err
	case "dir":
		return resolve.Value{Text: l.dataDir}, err
	case "user":
		return resolve.Value{Text: login.User}, err
	default:
		return resolve.Value{Text: login.Database}, err
	}
}

// avoidStranger keeps logins from leading to another server on the cluster's port.
func (l *launch) avoidStranger() error {
	listeners, err := probes.Listeners(l.user.Port)
	if err != nil {
		return fmt.Errorf("cannot tell who holds port %d of %s: %w", l.user.Port, l.id, err)
	}
	switch postmaster, _ := probes.ReadPostmaster(l.dataDir); {
	case len(listeners) == 0:
	case postmaster.Running:
		// It cannot move to that port, so it stays where it is.
		l.reachAt(postmaster.Port)
	default:
		return fmt.Errorf("port %d of %s is held by %s, so connecting would reach that instead; stop it, or change the port", l.user.Port, l.id, probes.DescribeHolder(listeners))
	}
	return nil
}

func (l *launch) reachAt(port int) {
	l.user.Port = port
	for i := range l.databases {
		l.databases[i].login.Port = port
	}
}

func secret(text string, login pg.Login) resolve.Value {
	value := resolve.Value{Text: text, Secret: true}
	if login.Password != "" {
		// As it is, and as a URL spells it.
		value.Masks = []string{login.Password, strings.TrimPrefix(url.UserPassword("", login.Password).String(), ":")}
	}
	return value
}

// Environment implements kind.Runner: the project's, with libpq's variables for
// the first declared database, and the cluster's programs on PATH.
func (r *runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	l, err := r.resolve(scope, resource)
	if postmaster, _ := probes.ReadPostmaster(l.dataDir); err == nil && postmaster.Running {
		l.reachAt(postmaster.Port)
	} else if err == nil {
		err = l.avoidStranger()
	}
	if err != nil {
		return resolve.Environment{}, "", err
	}
	e, err := scope.From("").Environment(scope.Project.Environment, nil)
	if err != nil {
		return e, "", err
	}
	login := l.user
	if len(l.databases) > 0 {
		login = l.applicationDatabases()[0].login
	}
	variables := login.Variables()
	variables["DATABASE_URL"] = login.URL()
	// The file's own `env` may name another database on purpose.
	for _, variable := range scope.Project.Environment.Variables {
		delete(variables, variable.Name)
	}
	e.Masks = append(e.Masks, secret("", login).Masks...)
	maps.Copy(e.All, variables)
	for name, text := range variables {
		e.Declared[name] = resolve.Value{Text: text}
	}
	for _, name := range pg.Redirecting {
		if _, set := e.All[name]; set {
			delete(e.All, name)
			delete(e.Declared, name)
			e.Unset = append(e.Unset, name)
		}
	}
	if install, err := l.install(); err == nil {
		e.Path = append(e.Path, install.Dir)
		e.All["PATH"] = pathWith(e.All["PATH"], install.Dir, len(e.Path)-1)
	}
	return e, "", nil
}

// Describe returns what the database tools need of a cluster.
func (r *runner) Describe(scope *resolve.Scope, resource *spec.Resource) (api.Cluster, error) {
	l, err := r.resolve(scope, resource)
	if err != nil {
		return api.Cluster{}, err
	}
	postmaster, _ := probes.ReadPostmaster(l.dataDir)
	described := api.Cluster{ID: l.id, Owned: l.owned, Running: postmaster.Running, Server: r.server(l.dataDir), User: l.user, Reader: l.reader, Databases: []pg.Login{}}
	described.Install, _ = l.install()
	described.BinDir = l.binDir
	for _, declared := range l.applicationDatabases() {
		described.Databases = append(described.Databases, declared.login)
	}
	return described, nil
}

// pathWith puts dir on a PATH, after the entries that the project declares.
func pathWith(path, dir string, declared int) string {
	return strings.Join(slices.Insert(filepath.SplitList(path), declared, dir), string(filepath.ListSeparator))
}
