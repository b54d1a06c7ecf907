package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

var projectFields = []string{"id", "name", "dir", "main_dir"}

// errExplained is the error of a reference that fails for a mistake elsewhere.
var errExplained = errors.New("reported elsewhere")

// A usage says where a template's text ends up, which limits its references.
type usage int

const (
	asValue usage = iota
	asArgument
	asShell
)

func (b *builder) template(node *yamltree.Node, s scope) Template {
	return b.templateFor(asValue, node, s)
}

func (b *builder) templates(list *yamltree.Node, s scope) []Template {
	var templates []Template
	for _, item := range list.Elements() {
		templates = append(templates, b.template(item, s))
	}
	return templates
}

func (b *builder) command(node *yamltree.Node, s scope) Command {
	command := Command{Shell: b.templateFor(asShell, node, s)}
	for _, item := range node.Elements() {
		command.Args = append(command.Args, b.templateFor(asArgument, item, s))
	}
	if items := node.Elements(); len(items) > 0 && items[0].Is(yamltree.Scalar) && items[0].Text == "" {
		b.Errorf(items[0].Position, "a command's list starts with the program to run, which cannot be empty")
	}
	return command
}

// templateFor checks the references in a scalar and gives them their one spelling.
func (b *builder) templateFor(use usage, node *yamltree.Node, s scope) Template {
	text := node.String()
	if strings.Contains(text, "localhost:") || strings.Contains(text, "127.0.0.1:") || strings.Contains(text, "[::1]:") {
		b.localAddresses = append(b.localAddresses, node)
	}
	if !strings.Contains(text, referenceOpen) || b.Full() {
		return Template(text)
	}
	var canonical strings.Builder
	reported := map[string]bool{}
	for _, part := range splitTemplate(text) {
		if part.reference != nil && !reported[part.text] && !b.Full() {
			part.err = b.resolve(part.reference, s)
			if part.err == nil && use == asShell && b.safety(*part.reference) != ShellSafe {
				part.err = shellError(*part.reference)
			}
			if part.err == nil && use == asArgument && b.safety(*part.reference) == Secret {
				b.Warnf(node.Find(part.text), `%s is a secret, and any user can read a command line; pass it through "env"`, part.reference)
				reported[part.text] = true
			}
		}
		if part.err != nil && !errors.Is(part.err, errExplained) && !reported[part.text] && !b.Full() {
			b.Errorf(node.Find(part.text), "%v", part.err)
			reported[part.text] = true
		}
		if part.reference != nil {
			part.text = part.reference.canonical()
		}
		canonical.WriteString(part.text)
	}
	return Template(canonical.String())
}

// resolve checks that a reference has a value, and fills in its id and database.
func (b *builder) resolve(r *Reference, s scope) error {
	switch {
	case r.Field == "env" && strings.Contains(r.Name, "/"):
		return fmt.Errorf("%q is not the name of a variable", r.Name)
	case r.Field == "env":
		return nil
	case r.Resource == "" && !slices.Contains(projectFields, r.Field):
		return fmt.Errorf("the project has no %q%s", r.Field, suggest.Hint(r.Field, projectFields))
	case r.Resource == "":
		return nil
	}
	target := b.names.lookup(r.Resource, s.application)
	if target == nil {
		return b.undefinedResource(*r, s)
	}
	r.Resource = target.id
	if !target.Value.Is(yamltree.Map) {
		return errExplained
	}
	if target.kind.resolve != nil {
		if resolved, err := target.kind.resolve(r, target.Value); resolved {
			return err
		}
	}
	return checkField(r, target)
}

// checkField checks that a resource has what a reference asks of it.
func checkField(r *Reference, target *declaration) error {
	node := target.Value
	// Where a kind has a port, its URL is made from it.
	needsPort := r.Field == "port" || (r.Field == "url" && target.kind.offers("port"))
	switch {
	case r.Database != "":
		return fmt.Errorf("%q is not a PostgreSQL cluster, so it has no databases", target.id)
	case !target.kind.offers(r.Field):
		return fmt.Errorf("%q has no %q%s", target.id, r.Field, suggest.Hint(r.Field, target.kind.fields()))
	case r.Field == "ports" && node.Get("ports").Is(yamltree.Invalid):
		return errExplained
	case r.Field == "ports" && r.Name == "":
		return fmt.Errorf("name the port, as in %s.ports.NAME", target.id)
	case r.Field == "ports" && node.Get("ports").Get(r.Name) == nil:
		return fmt.Errorf("%q has no port named %q%s", target.id, r.Name, suggest.Hint(r.Name, keysOf(node.Get("ports"))))
	case r.Field == "public_url" && !hasHostname(node):
		return fmt.Errorf(`%s has no value, as %q has no hostname; add "hostname: true"`, r, target.id)
	case needsPort && node.Get("port") == nil:
		return fmt.Errorf(`%s has no value, as %q declares no "port"; add one, such as "port: auto"`, r, target.id)
	}
	return nil
}

func (b *builder) undefinedResource(r Reference, s scope) error {
	if replicas := b.names.replicasOf(r.Resource, s.application); replicas != nil {
		r.Resource = replicas[0].id
		return fmt.Errorf("%q has replicas, each with its own; name one, as in %s", replicas[0].replicaOf, r)
	}
	if members := b.names.members[r.Resource]; len(members) > 0 {
		application := r.Resource
		r.Resource = members[max(0, slices.IndexFunc(members, func(d *declaration) bool { return d.Value.Get("port") != nil }))].id
		return fmt.Errorf("%q is an application; name one of its processes, as in %s", application, r)
	}
	if b.names.unreadable {
		return errExplained
	}
	hint := b.names.hint(r.Resource, s.application)
	if reserved := []string{"env", "project"}; hint == "" && suggest.Closest(r.Resource, reserved) != "" {
		hint = suggest.Hint(r.Resource, reserved)
	}
	return fmt.Errorf("%s refers to %q, which is not defined%s", r, r.Resource, hint)
}

// safety says where the value of a resolved reference may go.
func (b *builder) safety(r Reference) Safety {
	switch {
	case r.Resource != "":
		target := b.names.byID[r.Resource]
		if target.kind.safety != nil {
			if safety, differs := target.kind.safety(r.Field, target.Value); differs {
				return safety
			}
		}
		return target.kind.References[r.Field]
	case r.Field == "id":
		return ShellSafe
	}
	return Plain
}

func shellError(r Reference) error {
	if r.Field == "env" && !r.HasDefault {
		return fmt.Errorf(`%s cannot go in a shell string, where its value would be parsed as shell; write "$%s"`, r, r.Name)
	}
	return fmt.Errorf(`%s cannot go in a shell string, where its value would be parsed as shell; set a variable to it under "env" and write "$NAME"`, r)
}

// sample stands a digit in for each reference, to check the text around them.
func sample(t Template) string {
	text, err := t.Expand(func(Reference) (string, error) { return "1", nil })
	if err != nil {
		return string(t)
	}
	return text
}

var writtenPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:password|secret|token|_pass|api_?key)["']?\s*[:=]\s*["']?[^\s"'$]|://[^\s/:@]*:[^\s/@$]+@`)
})

// holdsPassword reports whether a source line is unfit to be shown in a log.
func holdsPassword(line string) bool { return writtenPassword().MatchString(line) }
