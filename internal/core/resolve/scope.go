// Package resolve turns the templates of a project into values: references,
// paths and environments, each knowing whether it is secret.
package resolve

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/spec"
)

// A Value is expanded text.
type Value struct {
	Text string
	// Secret is true for a password, and for text that holds one.
	Secret bool
	// Private is true for text that holds a value of env.NAME.
	Private bool
	// Masks are the parts of Text to hide in a child's output.
	Masks []string
}

// A Scope resolves for one moment: it reads each env file once. It is not safe to share.
type Scope struct {
	Location spec.Location
	Project  *spec.Project
	// Source is the included file that the templates come from, if any. See From.
	Source string
	// Caller is the environment of whoever ran `up`.
	Caller map[string]string
	// Remembered holds earlier values of env.NAME, for a caller that lacks them.
	// Values that the caller gives now are added to it.
	Remembered map[string]string
	// HashKey keys the hashes that stand in for secrets.
	HashKey []byte
	// Pipes, if set, holds what was read from env files that are FIFOs.
	Pipes *Pipes
	// Worktree is nil unless the project is Linked.
	Worktree *Worktree
	// MainDir returns the project's folder in the main checkout.
	MainDir func() string

	// Port returns a declared port of a resource, leasing it if need be.
	Port func(resource *spec.Resource, port spec.Port) (int, error)
	// PublicURL returns the address of a resource that has a hostname.
	PublicURL func(resource *spec.Resource) string
	// Refer answers a reference to a resource.
	Refer func(scope *Scope, resource *spec.Resource, reference spec.Reference) (Value, error)
	// Epoch names the present contents of a resource.
	Epoch func(resource *spec.Resource) Epoch
	// Confine lets what is needed narrow the environment that was built from declared.
	Confine func(scope *Scope, needs []string, declared spec.Environment, e *Environment)

	files map[string]envFile
	// secrets is nil until callersSecrets fills it.
	secrets []string
	// expanding guards against a reference that leads back to itself.
	expanding map[spec.Reference]bool
}

// An Epoch says when the jobs that need a resource are to run again. Both parts may be empty.
type Epoch struct {
	// Changed is other text once its contents are replaced or added to, which concerns jobs with inputs.
	Changed string
	// Emptied is other text once what it had is made anew, which concerns every job.
	Emptied string
}

// For returns the scope as another caller sees it.
func (s *Scope) For(caller map[string]string) *Scope {
	other := *s
	other.Caller, other.Remembered, other.files, other.secrets, other.expanding = caller, maps.Clone(s.Remembered), nil, nil, nil
	return &other
}

// From returns the scope for the templates of a Resource.Source, which have that file's folder and env files.
func (s *Scope) From(source string) *Scope {
	if s.Source == source {
		return s
	}
	if s.files == nil {
		s.files = map[string]envFile{}
	}
	other := *s
	other.Source, other.secrets = source, s.callersSecrets()
	return &other
}

// within returns the folder of the scope's file, given that of the project.
func (s *Scope) within(projectDir string) string {
	return PathFrom(projectDir, filepath.Dir(s.Source), "")
}

// Aside returns the same scope, for a caller that gives it another Refer and calls on this one from there.
func (s *Scope) Aside() *Scope {
	other := *s
	other.expanding = nil
	return &other
}

// Name returns the project's name for display.
func (s *Scope) Name() string { return cmp.Or(s.Project.Name, filepath.Base(s.Location.Dir)) }

// Derive returns 32 hex digits that only this project gets for these words, and gets each time.
func (s *Scope) Derive(words ...string) string {
	mac := hmac.New(sha256.New, s.HashKey)
	mac.Write([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Expand replaces the references of a template.
func (s *Scope) Expand(template spec.Template) (Value, error) {
	var whole Value
	var err error
	whole.Text, err = template.Expand(func(reference spec.Reference) (string, error) {
		part, err := s.LookUp(reference)
		whole.include(part)
		return part.Text, err
	})
	return whole, err
}

// Command returns the arguments to run, which are nil for no command, and the whole as one value.
func (s *Scope) Command(command spec.Command) (args []string, whole Value, err error) {
	if command.Shell != "" {
		whole, err = s.Expand(command.Shell)
		return []string{"/bin/sh", "-c", whole.Text}, whole, err
	}
	var failed failures.List
	for _, template := range command.Args {
		arg, err := s.Expand(template)
		failed.Add(err)
		args = append(args, arg.Text)
		whole.include(arg)
	}
	whole.Text = List(args)
	return args, whole, failed.Err()
}

// include notes that the value's text holds that of part.
func (v *Value) include(part Value) {
	v.Secret = v.Secret || part.Secret
	v.Private = v.Private || part.Private
	v.Masks = append(v.Masks, part.Masks...)
}

// LookUp returns the value of one reference.
func (s *Scope) LookUp(reference spec.Reference) (Value, error) {
	if reference.Field == "env" {
		return s.variable(reference)
	}
	if reference.Resource == "" {
		return Value{Text: s.projectValue(reference.Field)}, nil
	}
	resource := s.Project.Resource(reference.Resource)
	if resource == nil {
		return Value{}, fmt.Errorf("it refers to %s, which is no longer in the file; run `paddock up` to apply the whole file", reference)
	}
	if s.expanding[reference] {
		return Value{}, fmt.Errorf("%s depends on itself", reference)
	}
	if s.expanding == nil {
		s.expanding = map[spec.Reference]bool{}
	}
	s.expanding[reference] = true
	defer delete(s.expanding, reference)
	return s.Refer(s.From(resource.Source), resource, reference)
}

func (s *Scope) projectValue(field string) string {
	switch field {
	case "id":
		return s.Location.ID()
	case "name":
		return s.Name()
	case "main_dir":
		return s.within(s.MainDir())
	default:
		return s.within(s.Location.Dir)
	}
}

func (s *Scope) variable(reference spec.Reference) (Value, error) {
	name := reference.Name
	text, found := s.Caller[name]
	if found {
		s.Remembered[name] = text
	} else if !s.expanding[reference] {
		// The path of a top-level env file may itself hold env.NAME.
		if s.expanding == nil {
			s.expanding = map[spec.Reference]bool{}
		}
		s.expanding[reference] = true
		read, err := s.readFiles(s.Project.TopEnvironment(s.Source).Files)
		delete(s.expanding, reference)
		if err != nil {
			return Value{}, err
		}
		text, found = read.Variables[name]
		if err := s.checkOwn(name, text, read.lenders[name]); err != nil {
			return Value{}, err
		}
	}
	if !found {
		text, found = s.Remembered[name]
	}
	switch {
	case text == "" && reference.HasDefault:
		return Value{Text: reference.Default, Private: true}, nil
	case !found:
		return Value{}, fmt.Errorf("%s is not set; export it, put it in a top-level env_file, or write ${{ env.%[1]s || 'default' }}", name)
	}
	return Value{Text: text, Private: true, Masks: redact.Masks(name, text)}, nil
}

// Ports returns the declared ports of a resource by name; the main one has none.
func (s *Scope) Ports(resource *spec.Resource) (map[string]int, error) {
	ports := map[string]int{}
	for _, port := range resource.Ports {
		number, err := s.Port(resource, port)
		if err != nil {
			return nil, err
		}
		ports[port.Name] = number
	}
	return ports, nil
}

// PortValue answers a reference to ID.port or ID.ports.NAME.
func (s *Scope) PortValue(resource *spec.Resource, name string) (Value, error) {
	ports, err := s.Ports(resource)
	if err == nil && ports[name] == 0 {
		err = fmt.Errorf("it refers to a port that %s no longer has; run `paddock up` to apply the whole file", resource.ID)
	}
	return Value{Text: strconv.Itoa(ports[name])}, err
}

// Path expands each template in turn against the one before it, starting from
// the file's folder, and returns an absolute path.
func (s *Scope) Path(steps ...spec.Template) (string, error) {
	path := s.within(s.Location.Dir)
	for _, step := range steps {
		value, err := s.Expand(step)
		if err != nil {
			return "", err
		}
		path = PathFrom(path, value.Text, cmp.Or(s.Caller["HOME"], os.Getenv("HOME")))
	}
	return path, nil
}
