package kind

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// A Field is one row of a kind's table: a key of the file, and what changing it takes.
type Field struct {
	Path string
	// InPlace is true when a change takes effect without a restart.
	InPlace bool
	Value
}

// Restart returns a field whose change needs a restart.
func Restart(path string, value Value) Field { return Field{Path: path, Value: value} }

// Update returns a field whose change applies in place.
func Update(path string, value Value) Field { return Field{Path: path, InPlace: true, Value: value} }

// FieldsOf returns the whole table of a resource: what every kind has, and then its own.
func FieldsOf(descriptor Descriptor, resource *spec.Resource) []Field {
	enabled := strconv.FormatBool(resource.Enabled)
	if resource.EnabledInApplication && !resource.Enabled {
		enabled = "false, through its application"
	}
	fields := []Field{
		Update("description", Text(resource.Description)),
		Update("enabled", Unrecorded(enabled)),
		Update("optional", Unrecorded(strconv.FormatBool(resource.Optional))),
		Update("needs", Text(strings.Join(resource.Needs, ", "))),
	}
	if folder := path.Dir(resource.Source); folder != "." {
		fields = append(fields, Restart("included_from", Unrecorded(folder)))
	}
	for _, port := range resource.Ports {
		fields = append(fields, portField(resource, port))
	}
	return append(fields, descriptor.Fields(resource)...)
}

// PortPath returns the path of a port's field, given its name.
func PortPath(name string) string {
	if name == "" {
		return "port"
	}
	return "ports." + name
}

func portField(resource *spec.Resource, port spec.Port) Field {
	return Restart(PortPath(port.Name), Value{Written: WrittenPort(port), Resolve: func(scope *resolve.Scope) (resolve.Value, error) {
		number, err := scope.Port(resource, port)
		return resolve.Value{Text: strconv.Itoa(number)}, err
	}})
}

// WrittenPort spells a port as the file does.
func WrittenPort(port spec.Port) string {
	switch {
	case port.Fixed != 0:
		return strconv.Itoa(port.Fixed)
	case port.Prefer != 0:
		return fmt.Sprintf("{prefer: %d}", port.Prefer)
	default:
		return "auto"
	}
}

// ResolveFields gives the values with which a resource would start now, and every
// failure to resolve one. Its runner adds what the file does not spell out.
func ResolveFields(descriptor Descriptor, scope *resolve.Scope, resource *spec.Resource) (*resolve.Fields, error) {
	resolved := scope.Fields()
	var failed failures.List
	for _, field := range FieldsOf(descriptor, resource) {
		if field.Resolve == nil {
			continue
		}
		value, err := field.Resolve(scope)
		failed.Add(err)
		resolved.Add(field.Path, value, field.InPlace)
	}
	return resolved, failed.Err()
}

// ReadyFields returns the rows of a probe, all of which apply in place.
func ReadyFields(ready spec.Ready) []Field {
	interval, reply := "", api.Value(ready.Reply)
	if ready.Interval > 0 {
		interval = ready.Interval.String()
	}
	return []Field{
		Update("ready.tcp", Template(ready.TCP)),
		Update("ready.http", Template(ready.HTTP)),
		Update("ready.log", Text(ready.Log)),
		Update("ready.exec", Command(ready.Exec)),
		Update("ready.reply.send", Template(reply.Send)),
		Update("ready.reply.match", Text(reply.Match)),
		Update("ready.interval", Text(interval)),
		Update("ready.timeout", Text(ready.Timeout.String())),
	}
}

// EnvironmentFields returns the rows of env, env_file and path. What they come to
// is recorded variable by variable, by resolve.Fields.Environment.
func EnvironmentFields(e spec.Environment) []Field {
	var fields []Field
	for _, variable := range e.Variables {
		fields = append(fields, Restart("env."+variable.Name, Variable(variable)))
	}
	var files, dirs []string
	for _, file := range e.Files {
		name := WrittenPath(file.Repo, file.Path.Path)
		if !file.Required {
			name += " (optional)"
		}
		if file.Format != "" {
			name += " (" + file.Format + ")"
		}
		files = append(files, name)
	}
	for _, dir := range e.Path {
		dirs = append(dirs, WrittenPath(dir.Repo, dir.Path))
	}
	return append(fields, Restart("env_file", Unrecorded(resolve.List(files))), Restart("path", Unrecorded(resolve.List(dirs))))
}
