package forms

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/file/yamledit"
)

// A handWritten is a file of one process, in a layout drawn at random. Each value holds a word that no other line has.
type handWritten struct {
	*rand.Rand
	strings.Builder
	words int
}

func (h *handWritten) word() string {
	h.words++
	return fmt.Sprintf("w%dq", h.words)
}

func (h *handWritten) either(choices ...string) string { return choices[h.IntN(len(choices))] }

func (h *handWritten) quoted() string { return fmt.Sprintf(h.either("%s", "'%s'", `"%s"`), h.word()) }

func (h *handWritten) line(indent int, text string) {
	margin := strings.Repeat(" ", indent)
	h.WriteString(h.either("", "", "\n", margin+"# Why.\n", margin+"# OLD: off\n", margin+"# - old\n") + margin + text + h.either("", "", " # one", "   # two") + "\n")
}

func (h *handWritten) list(indent int, key string) {
	count := 2 + h.IntN(3)
	switch h.IntN(3) {
	case 0:
		h.line(indent, key+": ["+h.quoted()+h.either(", ", ",", " , ")+h.quoted()+"]")
	case 1:
		h.line(indent, key+": [")
		for range count {
			h.line(indent+2, h.quoted()+",")
		}
		h.line(indent, "]")
	default:
		h.line(indent, key+":")
		step := 2 * h.IntN(3)
		for range count {
			h.line(indent+step, "- "+h.quoted())
		}
	}
}

func (h *handWritten) write() []byte {
	step := 2 + 2*h.IntN(2)
	in := 2 * step
	h.line(0, "processes:")
	h.line(step, "web:")
	if header := h.either("", "|", "|-", ">-"); header == "" {
		h.line(in, "command: "+h.quoted())
	} else {
		h.line(in, "command: "+header)
		for range 3 {
			h.WriteString(strings.Repeat(" ", in+step) + "run " + h.word() + "\n")
		}
	}
	for _, key := range []string{"needs", "watch", "env_file"} {
		h.list(in, key)
	}
	h.line(in, "port:")
	h.line(in+step, "prefer: "+h.word())
	h.line(in, "env:")
	for range 3 {
		h.line(in+step, strings.ToUpper(h.word())+":"+h.either(" ", "   ")+h.quoted())
	}
	h.line(step, "other: {command: x}")
	return []byte(strings.ReplaceAll(h.String(), "\n", h.either("\n", "\n", "\r\n")))
}

// change draws one edit, and returns the entry that it asks for and a word of the one line that may go.
func (h *handWritten) change(entry yamledit.Map) (_ Change, want yamledit.Map, touched string) {
	want = slices.Clone(entry)
	at := &want[h.IntN(len(want))]
	change := Change{Path: []string{at.Key}}
	switch old := at.Value.(type) {
	case string:
		words := slices.DeleteFunc(strings.Fields(old), func(word string) bool { return word == "run" })
		touched = h.either(words...)
		at.Value = strings.Replace(old, touched, h.word(), 1)
		change.Value = strings.TrimSpace(at.Value.(string))
	case []any:
		i := h.IntN(len(old))
		switch items := slices.Clone(old); h.IntN(3) {
		case 0:
			at.Value = slices.Insert(items, i+h.IntN(2), any(h.word()))
		case 1:
			touched, at.Value = old[i].(string), slices.Delete(items, i, i+1)
		default:
			touched, items[i] = old[i].(string), h.word()
			at.Value = items
		}
		change.Value = at.Value
	case yamledit.Map:
		pairs, i := slices.Clone(old), h.IntN(len(old))
		touched = old[i].Value.(string)
		switch choice := h.IntN(4); {
		case at.Key == "port":
			pairs[i].Value = h.word()
			change.Value = map[string]any{"prefer": pairs[i].Value}
		case choice == 0:
			pairs[i].Key = strings.ToUpper(h.word())
			change = Change{Path: []string{at.Key, old[i].Key}, Rename: pairs[i].Key}
		case choice == 1:
			pairs, change = slices.Delete(pairs, i, i+1), unset(at.Key+"."+old[i].Key)
		case choice == 2:
			touched, pairs = "", append(pairs, yamledit.Entry{Key: "NEW", Value: "a: b # c"})
			change = set(at.Key+".NEW", "a: b # c")
		default:
			pairs[i].Value = h.either(h.word(), `it's "so"`, "0640", "no")
			change = set(at.Key+"."+old[i].Key, pairs[i].Value)
		}
		at.Value = pairs
	}
	return change, want, touched
}

func TestAnyEditMeansWhatWasAskedAndKeepsEveryOtherLine(t *testing.T) {
	target := Target{Kind: kindProcess, Name: "web"}
	for seed := range uint64(2000) {
		h := &handWritten{Rand: rand.New(rand.NewPCG(seed, 1))}
		before := h.write()
		change, want, touched := h.change(mapAt(before, target.path()...))
		after, err := Edit{Target: target, Name: target.Name, Changes: []Change{change}}.apply(before, &screen{})
		if got := mapAt(after, target.path()...); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %+v on\n%s\ngave %v\n%s", seed, change, before, err, after)
		}
		rest := string(after)
		for line := range strings.Lines(string(before)) {
			isEdited := touched != "" && strings.Contains(line, touched) || strings.Contains(line, change.Path[0]+": [") && strings.Contains(line, "]")
			_, following, kept := strings.Cut(rest, line)
			if kept && !isEdited {
				rest = following
			} else if !isEdited {
				t.Fatalf("seed %d: %+v lost the line %q of\n%s\nin\n%s", seed, change, line, before, after)
			}
		}
		if added := strings.Count(string(after), "\n") - strings.Count(string(before), "\n"); added > 1 {
			t.Fatalf("seed %d: %+v added %d lines:\n%s", seed, change, added, after)
		}
	}
}
