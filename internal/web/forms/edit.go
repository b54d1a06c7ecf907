package forms

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/file/yamledit"
)

// Each change parses the whole file.
const maxChanges = 200

// An Edit is what the user did in a form.
type Edit struct {
	Target Target `json:"target"`
	// Version is that of the Entry that the form started from.
	Version string `json:"version"`
	// Name is what the entry is to be called.
	Name    string   `json:"name"`
	Changes []Change `json:"changes"`
	Remove  bool     `json:"remove"`
}

// A Change sets, deletes or renames one key, whose path starts inside the entry.
type Change struct {
	Path   []string `json:"path"`
	Value  any      `json:"value"`
	Delete bool     `json:"delete"`
	Rename string   `json:"rename"`
}

var validName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// named is the target under its new name.
func (e Edit) named() Target { return Target{e.Target.Kind, e.Target.Application, e.Name} }

func (e Edit) apply(text []byte, shown *screen) (_ []byte, err error) {
	named := e.named()
	switch {
	case e.Remove && e.Target.Name == "":
		return nil, errors.New("name the entry to remove")
	case e.Remove:
		if users := usersOf(text, e.Target); len(users) > 0 {
			return nil, fmt.Errorf("%s is still used by %s; change that first", e.Target.id(), strings.Join(users, ", "))
		}
		return yamledit.Delete(text, e.Target.path())
	case !validName().MatchString(e.Name):
		return nil, errors.New("a name has letters, digits, _ and -, and starts with a letter or digit")
	case len(e.Changes) > maxChanges:
		return nil, fmt.Errorf("a form saves at most %d changes at once", maxChanges)
	case slices.ContainsFunc(e.Changes, func(c Change) bool { return len(c.Path) == 0 }):
		return nil, errors.New("a change names no key")
	}
	if _, taken, _ := yamledit.Get(text, named.path()); taken && named != e.Target {
		return nil, fmt.Errorf("the name %q is taken; choose another", named.id())
	}
	if e.Target.Name == "" {
		added, err := e.add(text, named)
		return added, cmp.Or(err, checkMentions(text, added, e.Target, named))
	}
	for _, change := range e.Changes {
		if text, err = change.apply(text, e.Target, shown); err != nil {
			return nil, err
		}
	}
	if text, err = e.dropEmptied(text); err != nil || named == e.Target {
		return text, err
	}
	renamed, err := yamledit.Rename(renameMentions(text, e.Target, e.Name), e.Target.path(), e.Name)
	return renamed, cmp.Or(err, checkMentions(text, renamed, e.Target, named))
}

// add writes the entry in one piece, so that it is laid out as a whole.
func (e Edit) add(text []byte, named Target) ([]byte, error) {
	entry := yamledit.Map{}
	for _, change := range e.Changes {
		if !change.Delete {
			entry = with(entry, change.Path, fromJSON(change.Value))
		}
	}
	if len(leadsOf(entry)) > 0 {
		return nil, errMaskMoved
	}
	return yamledit.Set(text, named.path(), entry)
}

func with(entries yamledit.Map, path []string, value any) yamledit.Map {
	i := slices.IndexFunc(entries, func(e yamledit.Entry) bool { return e.Key == path[0] })
	if i < 0 {
		i, entries = len(entries), append(entries, yamledit.Entry{Key: path[0]})
	}
	if len(path) > 1 {
		inner, _ := entries[i].Value.(yamledit.Map)
		value = with(inner, path[1:], value)
	}
	entries[i].Value = value
	return entries
}

func (c Change) apply(text []byte, target Target, shown *screen) ([]byte, error) {
	path := target.path(c.Path...)
	if c.Delete {
		return yamledit.Delete(text, path)
	} else if c.Rename != "" {
		return yamledit.Rename(text, path, c.Rename)
	}
	old, _, _ := yamledit.Get(text, path)
	value, err := shown.reveal(path[len(path)-1], old, fromJSON(c.Value))
	if err != nil {
		return nil, err
	}
	// The line break that ends a | block cannot be seen in a form.
	was, _ := old.(string)
	if typed, isText := value.(string); isText && typed != "" && strings.HasSuffix(was, "\n") && !strings.HasSuffix(typed, "\n") && c.Path[0] != "env" {
		value = typed + "\n"
	}
	return yamledit.Update(text, path, value)
}

// dropEmptied takes out a key such as env once its last entry is deleted.
func (e Edit) dropEmptied(text []byte) (_ []byte, err error) {
	for _, change := range e.Changes {
		if key := change.Path[:1]; change.Delete && len(change.Path) > 1 && len(mapAt(text, e.Target.path(key...)...)) == 0 {
			if text, err = yamledit.Delete(text, e.Target.path(key...)); err != nil {
				return nil, err
			}
		}
	}
	return text, nil
}

func fromJSON(value any) any {
	switch value := value.(type) {
	case float64:
		if value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
			return fmt.Sprint(value)
		}
		return int(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = fromJSON(item)
		}
		return items
	case map[string]any:
		entries := yamledit.Map{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			entries = append(entries, yamledit.Entry{Key: key, Value: fromJSON(value[key])})
		}
		return entries
	}
	return value
}
