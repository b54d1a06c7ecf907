package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// fields is a definition as its text has it: references are left as they are.
type fields []kind.Field

func (f *fields) add(path, text string) { *f = append(*f, kind.Update(path, kind.Unrecorded(text))) }

// written returns those that are present, for comparing.
func (f fields) written() (present []reconcile.Field) {
	for _, field := range f {
		if field.Written != "" || field.Blank {
			present = append(present, reconcile.Field{Path: field.Path, Value: field.Written, Secret: field.Secret, InPlace: field.InPlace})
		}
	}
	return present
}

// agrees reports whether both have the same under a path, or both lack it.
func (f fields) agrees(other fields, path string) bool {
	at := func(f fields) (written string, blank bool) {
		if i := slices.IndexFunc(f, func(field kind.Field) bool { return field.Path == path }); i >= 0 {
			return f[i].Written, f[i].Blank
		}
		return "", false
	}
	written, blank := at(f)
	otherWritten, otherBlank := at(other)
	return written == otherWritten && blank == otherBlank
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

func (c comparison) fieldsOf(resource *spec.Resource) fields {
	return kind.FieldsOf(c.kinds[resource.Kind], resource)
}

func stepFields(step spec.Step) fields {
	f := append(fields{kind.Update("run", kind.Command(step.Run))}, kind.EnvironmentFields(step.Environment)...)
	f.add("uses", step.Uses)
	for _, name := range slices.Sorted(maps.Keys(step.With)) {
		value, _ := json.Marshal(step.With[name])
		f.add("with."+name, string(value))
	}
	if dir := kind.WrittenPath(step.Dir); dir != "." {
		f.add("dir", dir)
	}
	f.add("needs", strings.Join(step.Needs, ", "))
	f.add("inputs", set(step.Inputs))
	if step.Timeout != 0 {
		f.add("timeout", step.Timeout.String())
	}
	if step.Public {
		f.add("public", "true")
	}
	return f
}

func projectFields(p *spec.Project) fields {
	f := fields(kind.EnvironmentFields(p.Environment))
	f.add("name", p.Name)
	if p.HTTPS {
		f.add("https", "true")
	}
	f.addDuration("sleep_after", p.SleepAfter)
	if w := p.Worktrees; w != nil {
		f.addDuration("worktrees.sleep_after", w.SleepAfter)
		f.add("worktrees.data", w.Data)
		f.add("worktrees.share", strings.Join(w.Share, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Profiles)) {
		f.add("profiles."+name, strings.Join(p.Profiles[name], ", "))
	}
	for _, required := range p.Requires {
		if required.Program != "" {
			f.add("requires.programs."+required.Program, required.Versions)
		}
	}
	f.add("requires.env", set(requiredVariables(p)))
	for _, application := range p.Applications {
		f.add("applications."+application.Name+".description", application.Description)
	}
	return f
}

func (f *fields) addDuration(path string, duration time.Duration) {
	if duration != 0 {
		f.add(path, duration.String())
	}
}

// withoutDefaults leaves out of something new what its author need not have written.
func (f fields) withoutDefaults(defaults fields) fields {
	return slices.DeleteFunc(slices.Clone(f), func(field kind.Field) bool {
		return slices.ContainsFunc(defaults, func(other kind.Field) bool {
			return other.Path == field.Path && other.Written == field.Written && other.Blank == field.Blank
		})
	})
}

// defaultsOf asks the schema, which is the one source of defaults. A port and a preset are always worth telling of.
func (c comparison) defaultsOf(resource *spec.Resource) fields {
	descriptor := c.kinds[resource.Kind]
	text := fmt.Sprintf("%s: {%q: %s}", descriptor.Section().Key, path.Base(resource.ID), descriptor.Minimal(resource))
	if application, _, isInOne := strings.Cut(resource.ID, "/"); isInOne {
		text = fmt.Sprintf("applications: {%q: {%s}}", application, text)
	}
	// Only what refers to itself has defaults that depend on its name.
	key := resource.Kind + descriptor.Minimal(resource)
	if defaults, known := c.defaults[key]; known {
		return defaults
	}
	bare, _ := spec.Parse("defaults", []byte(text))
	defaults := slices.DeleteFunc(c.fieldsOf(bare.Resources[0]), func(field kind.Field) bool { return field.Path == "port" || field.Path == "uses" })
	if len(bare.Resources[0].References()) == 0 {
		c.defaults[key] = defaults
	}
	return defaults
}
