//go:build unix

package process

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/program"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Refer implements kind.Runner.
func (r *runner) Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	p := resource.Process
	login := api.Value(p.Login)
	switch reference.Field {
	case "host":
		return resolve.Value{Text: endpointOf(p.Service).Host}, nil
	case "dir":
		dir, err := scope.Path(p.Repo, p.Dir)
		return resolve.Value{Text: dir}, err
	case "data":
		return resolve.Value{Text: r.home(resource.ID).files()}, nil
	case "user":
		return resolve.Value{Text: login.User}, nil
	case "name":
		return resolve.Value{Text: login.Database}, nil
	case "password":
		return r.password(scope, resource), nil
	case "public_url":
		return resolve.Value{Text: scope.PublicURL(resource)}, nil
	case "url":
		return r.url(scope, resource)
	default:
		return scope.PortValue(resource, reference.Name)
	}
}

func (r *runner) url(scope *resolve.Scope, resource *spec.Resource) (resolve.Value, error) {
	p := resource.Process
	port, err := scope.PortValue(resource, "")
	endpoint := endpointOf(p.Service)
	address := url.URL{Scheme: endpoint.Scheme, Host: net.JoinHostPort(endpoint.Host, port.Text)}
	if p.Login == nil {
		return resolve.Value{Text: address.String()}, err
	}
	value := r.password(scope, resource)
	address.User, address.Path = url.UserPassword(p.Login.User, value.Text), p.Login.Database
	value.Text = address.String()
	return value, err
}

// password is derived and not drawn, so that `diff` knows it before anything is stored.
// It begins with a letter, since some servers' settings would take digits for a number.
func (r *runner) password(scope *resolve.Scope, resource *spec.Resource) resolve.Value {
	password := "p" + scope.Derive("process", resource.ID)
	if p := resource.Process; p.Data && p.Login != nil && !p.Login.Renew {
		stored := r.home(resource.ID).record().Password
		// A copy will have the one that its original was set up with.
		if stored == "" && scope.Project.CopiesData() {
			if source, err := r.source(resource.ID); err == nil {
				stored = source.home.record().Password
			}
		}
		password = cmp.Or(stored, password)
	}
	return resolve.Value{Text: password, Secret: true, Masks: []string{password}}
}

// Environment implements kind.Runner.
func (r *runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	ports, err := scope.Ports(resource)
	if err != nil {
		return resolve.Environment{}, "", err
	}
	dir, err := scope.Path(resource.Process.Repo, resource.Process.Dir)
	if err != nil {
		return resolve.Environment{}, "", err
	}
	environment, err := scope.EnvironmentFor(resource.Needs, resource.Process.Environment, ports)
	if err != nil {
		return environment, dir, err
	}
	variables, err := r.serviceVariables(scope, resource)
	for name, value := range variables {
		environment.Set(name, value)
	}
	// Its clients are beside its program. If that is missing, so are they.
	_ = findProgram(resource.Process.Find, environment.All)
	return environment, dir, err
}

// serviceVariables rank with PORT. They follow from fields, and so are none themselves.
func (r *runner) serviceVariables(scope *resolve.Scope, resource *spec.Resource) (map[string]resolve.Value, error) {
	p, variables := resource.Process, map[string]resolve.Value{}
	if p.Data {
		variables["DATA_DIR"] = resolve.Value{Text: r.home(resource.ID).files()}
	}
	if p.Login != nil {
		variables["LOGIN_USER"], variables["LOGIN_PASSWORD"] = resolve.Value{Text: p.Login.User}, r.password(scope, resource)
	}
	var failed failures.List
	for name, items := range p.With {
		var lines []string
		for _, item := range items {
			lines = append(lines, string(item))
		}
		value, err := scope.Expand(spec.Template(strings.Join(lines, "\n")))
		failed.Add(err)
		variables["WITH_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))] = value
	}
	return variables, failed.Err()
}

// findProgram puts the folder of a process's program in front of the PATH in env.
func findProgram(find *spec.Find, env map[string]string) error {
	if find == nil {
		return nil
	}
	path := cmp.Or(env["PATH"], "/usr/local/bin:/usr/bin:/bin")
	dir, found := program.Find(find.Program, path, find.In, find.Except)
	if found {
		env["PATH"] = dir + string(filepath.ListSeparator) + path
		return nil
	}
	remedy := "install it"
	if command := program.InstallCommand(find.Install); command != "" {
		remedy = "run `" + command + "`"
	}
	return fmt.Errorf("%s is not installed; %s, or add its folder to `path`", find.Program, remedy)
}
