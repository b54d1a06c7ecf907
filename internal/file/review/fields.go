package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// fields is a definition as its text has it: references are left as they are.
type fields []reconcile.Field

func (f *fields) restart(path string, value any) { f.add(path, value, false) }
func (f *fields) update(path string, value any)  { f.add(path, value, true) }

func (f *fields) add(path string, value any, inPlace bool) {
	if text := fmt.Sprint(value); text != "" {
		*f = append(*f, reconcile.Field{Path: path, Value: text, InPlace: inPlace})
	}
}

// password hides one that is written out, and shows where any other comes from.
func (f *fields) password(path string, value spec.Template) {
	if value != "" {
		references := value.References()
		named := len(references) == 1 && string(value) == "${{ "+references[0].String()+" }}"
		*f = append(*f, reconcile.Field{Path: path, Value: string(value), InPlace: true, Secret: !named})
	}
}

// inertText holds nothing that a shell would run.
const inertText = `[\w.%+=~!*,:^-]+`

var (
	passwordInText = lazy.Regexp(`(://[\w.%-]*:)` + inertText + `(@)|(` + redact.PasswordSetter + `["']?)` + inertText)
	passwordOfURL  = lazy.Regexp(`^([\w+]+://[\w.%-]*:)[^/\s]+(@\S*)$`)
)

// withoutPasswords leaves the rest to be read: a command must not escape review by holding one.
func withoutPasswords(text string) string {
	return passwordInText().ReplaceAllString(text, "$1$3(secret)$2")
}

// shown hides the passwords of a field. No shell reads a variable that is one URL, so its password may hold anything.
func shown(path string, value *string) *string {
	switch {
	case value == nil:
		return nil
	case strings.HasPrefix(path, "env."):
		return new(withoutPasswords(passwordOfURL().ReplaceAllString(*value, "$1(secret)$2")))
	default:
		return new(withoutPasswords(*value))
	}
}

// set is a list, for items whose order means nothing.
func set(items []string) string {
	return resolve.List(slices.Compact(slices.Sorted(slices.Values(items))))
}

func command(c spec.Command) string { return cmp.Or(string(c.Shell), resolve.List(c.Args)) }

// clean gives ./a, a/ and a one spelling.
func clean(steps ...spec.Template) string {
	joined := ""
	for _, step := range steps {
		if text := string(step); strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~") {
			joined = text
		} else if text != "" {
			joined = cmp.Or(joined, ".") + "/" + text
		}
	}
	if joined == "" || strings.Contains(joined, "${{") {
		return strings.TrimPrefix(joined, "./")
	}
	return path.Clean(joined)
}

func portText(port spec.Port) string {
	switch {
	case port.Fixed != 0:
		return fmt.Sprint(port.Fixed)
	case port.Prefer != 0:
		return fmt.Sprintf("{prefer: %d}", port.Prefer)
	default:
		return "auto"
	}
}

func portPath(name string) string {
	if name == "" {
		return "port"
	}
	return "ports." + name
}

func fieldsOf(r *spec.Resource) fields {
	var f fields
	f.update("description", r.Description)
	if r.EnabledInApplication && !r.Enabled {
		f.update("enabled", "false, through its application")
	} else {
		f.update("enabled", r.Enabled)
	}
	f.update("optional", r.Optional)
	f.update("needs", strings.Join(r.Needs, ", "))
	for _, port := range r.Ports {
		f.restart(portPath(port.Name), portText(port))
	}
	switch {
	case r.Process != nil:
		f.process(r.Process)
	case r.Postgres != nil:
		f.postgres(r.Postgres)
	case r.DevDaemon != nil:
		f.update("workspace", clean(r.DevDaemon.Workspace))
		f.update("plugins", resolve.List(r.DevDaemon.Plugins))
		f.update("fake_agent", r.DevDaemon.FakeAgent)
		f.update("keep_home", r.DevDaemon.KeepHome)
	}
	return f
}

func (f *fields) process(p *spec.Process) {
	f.restart("command", command(p.Command))
	f.restart("repo", clean(p.Repo))
	f.restart("dir", clean(p.Dir))
	f.environment(p.Environment)
	f.restart("once", p.Once)
	f.restart("inputs", set(p.Inputs))
	f.restart("tty", p.TTY)
	f.update("watch", set(p.Watch))
	f.update("ready.tcp", p.Ready.TCP)
	f.update("ready.http", p.Ready.HTTP)
	f.update("ready.log", p.Ready.Log)
	f.update("ready.exec", command(p.Ready.Exec))
	if p.Ready.Interval != 0 {
		f.update("ready.interval", p.Ready.Interval)
	}
	f.update("ready.timeout", p.Ready.Timeout)
	f.update("restart", p.Restart)
	f.update("max_restarts", p.MaxRestarts)
	f.update("stop.command", command(p.Stop.Command))
	f.update("stop.signal", p.Stop.Signal)
	f.update("stop.grace", p.Stop.Grace)
	f.update("stop.scope", p.Stop.Scope)
}

func (f *fields) environment(e spec.Environment) {
	for _, variable := range e.Variables {
		field := reconcile.Field{Path: "env." + variable.Name, Value: string(variable.Value)}
		literalSecret := redact.IsSecretName(variable.Name) && len(variable.Value.References()) == 0
		if field.Secret = field.Value != "" && literalSecret; variable.Unset {
			field.Value = "(unset)"
		}
		*f = append(*f, field)
	}
	var files, dirs []string
	for _, file := range e.Files {
		name := clean(file.Repo, file.Path.Path)
		if !file.Required {
			name += " (optional)"
		}
		files = append(files, name)
	}
	for _, dir := range e.Path {
		dirs = append(dirs, clean(dir.Repo, dir.Path))
	}
	f.restart("env_file", resolve.List(files))
	f.restart("path", resolve.List(dirs))
}

func (f *fields) postgres(p *spec.Postgres) {
	if p.Version != 0 {
		f.update("version", p.Version)
	}
	f.restart("data_dir", clean(p.DataDir))
	f.restart("bin_dir", clean(p.BinDir))
	f.restart("log_file", clean(p.LogFile))
	f.update("user", p.User)
	f.password("password", p.Password)
	f.update("maintenance_database", p.MaintenanceDatabase)
	for _, setting := range p.Settings {
		f.update("settings."+setting.Name, cmp.Or(setting.Value, "''"))
	}
	for _, role := range p.Roles {
		path := "roles." + role.Name
		f.update(path, "declared")
		f.password(path+".password", role.Password)
		f.flag(path+".createdb", role.CreateDB)
		f.flag(path+".superuser", role.Superuser)
	}
	for _, database := range p.Databases {
		path := "databases." + database.Name
		f.update(path, "declared")
		f.update(path+".owner", database.Owner)
		f.update(path+".extensions", set(database.Extensions))
		f.update(path+".init", resolve.List(database.Init))
	}
}

func (f *fields) flag(path string, on bool) {
	if on {
		f.update(path, on)
	}
}

func stepFields(step spec.Step) fields {
	var f fields
	f.update("run", command(step.Run))
	f.update("uses", step.Uses)
	for _, name := range slices.Sorted(maps.Keys(step.With)) {
		value, _ := json.Marshal(step.With[name])
		f.update("with."+name, string(value))
	}
	if dir := clean(step.Dir); dir != "." {
		f.update("dir", dir)
	}
	f.environment(step.Environment)
	f.update("needs", strings.Join(step.Needs, ", "))
	f.update("inputs", set(step.Inputs))
	if step.Timeout != 0 {
		f.update("timeout", step.Timeout)
	}
	f.flag("public", step.Public)
	return f
}

func projectFields(p *spec.Project) fields {
	var f fields
	f.update("name", p.Name)
	f.environment(p.Environment)
	for _, application := range p.Applications {
		f.update("applications."+application.Name+".description", application.Description)
	}
	return f
}

// withoutDefaults leaves out of a new resource what its author need not have written.
func (f fields) withoutDefaults(defaults fields) fields {
	return slices.DeleteFunc(slices.Clone(f), func(field reconcile.Field) bool { return slices.Contains(defaults, field) })
}

// defaultFields asks the schema, which is the one source of defaults.
func defaultFields() fields {
	bare, _ := spec.Parse("defaults", []byte("processes: {a: {command: ' x'}}\npostgres: {b: {data_dir: ' x'}}\ndev_daemons: {c: {}}"))
	var defaults fields
	for _, resource := range bare.Resources {
		defaults = append(defaults, fieldsOf(resource)...)
	}
	return slices.DeleteFunc(defaults, func(field reconcile.Field) bool { return field.Path == "port" })
}
