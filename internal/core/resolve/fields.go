package resolve

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// Fields collects the fields of one definition.
type Fields struct {
	hashKey []byte
	list    []reconcile.Field
}

// Fields begins a definition.
func (s *Scope) Fields() *Fields { return &Fields{hashKey: s.HashKey} }

// Add adds a field, unless its text is empty. A secret is kept as a keyed hash.
func (f *Fields) Add(path string, value Value, inPlace bool) {
	if value.Text != "" {
		f.add(path, value, inPlace)
	}
}

// Restart is Add for plain text whose change needs a restart.
func (f *Fields) Restart(path, text string) { f.Add(path, Value{Text: text}, false) }

// Environment adds what is declared of an environment, less the variables of ports.
func (f *Fields) Environment(e Environment, ports map[string]int) {
	ofPort := map[string]bool{}
	for name := range ports {
		ofPort[PortVariable(name)] = true
	}
	for name, value := range e.Declared {
		if !ofPort[name] {
			f.add("env."+name, value, false)
		}
	}
	for _, name := range e.Unset {
		f.Restart("env."+name, "(unset)")
	}
	f.Restart("path", strings.Join(e.Path, ", "))
}

// Epochs adds the fields that make a job run again when the contents of what it needs do.
func (f *Fields) Epochs(scope *Scope, job *spec.Resource, hasInputs bool) {
	for _, id := range scope.Project.WithNeeds(job.Needs) {
		epoch := scope.Epoch(scope.Project.Resource(id))
		f.Restart("needs."+id+".emptied", epoch.Emptied)
		if hasInputs {
			f.Restart("needs."+id+".created", epoch.Changed)
		}
	}
}

func (f *Fields) add(path string, value Value, inPlace bool) {
	field := reconcile.Field{Path: path, Value: value.Text, Secret: value.Secret || value.Private, InPlace: inPlace}
	if field.Secret {
		mac := hmac.New(sha256.New, f.hashKey)
		mac.Write([]byte(value.Text))
		field.Value = hex.EncodeToString(mac.Sum(nil)[:16])
	}
	// Stored as JSON, which would change any other bytes and so the field.
	field.Value = strings.ToValidUTF8(field.Value, "\uFFFD")
	f.list = append(f.list, field)
}

// List returns the fields by path.
func (f *Fields) List() []reconcile.Field {
	slices.SortFunc(f.list, func(a, b reconcile.Field) int { return cmp.Compare(a.Path, b.Path) })
	return f.list
}

// List gives the text of a field that is a list, so that different lists never read the same.
func List[T ~string](items []T) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(items)
	return strings.TrimSpace(text.String())
}
