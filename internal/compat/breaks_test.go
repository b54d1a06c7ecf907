package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// breaks says, a line each, how the current facts fail a program that relies on the released ones.
func breaks(released, current facts) []string {
	// One Go field often feeds many commands, so a problem is told once, with all its places.
	places := map[string][]string{}
	report := func(s subject, problem string) {
		sentence := fmt.Sprintf("%s %s %s", s.category, s.name, problem)
		places[sentence] = append(places[sentence], s.place)
	}
	for s, before := range released {
		now, exists := current[s]
		switch {
		case !exists && !wentWithItsParent(s, released, current):
			report(s, "is gone")
		case exists && s.category == argument && slices.Contains(before, absent) && !slices.Contains(now, absent):
			report(s, "is now required")
		case exists && !keeps(s.category, before, now):
			report(s, fmt.Sprintf("was %v and is now %v", before, now))
		}
	}
	for s, now := range current {
		_, existed := released[s]
		_, parentExisted := released[parentOf(s)]
		if s.category == argument && !existed && parentExisted && !slices.Contains(now, absent) {
			report(s, "is new and required")
		}
	}
	var lines []string
	for sentence, where := range places {
		slices.Sort(where)
		lines = append(lines, sentence+", in: "+strings.Join(where, "; "))
	}
	slices.Sort(lines)
	return lines
}

// keeps reports whether a subject's present values serve a program that knew the earlier ones.
func keeps(c category, before, now []string) bool {
	if !c.isReadByPrograms() {
		return containsAll(now, before)
	}
	types := slices.DeleteFunc(slices.Clone(before), func(value string) bool { return value == null || value == absent })
	if len(types) == 0 {
		// The key was only seen empty, so the record does not know its type.
		return slices.Contains(before, absent) || !slices.Contains(now, absent)
	}
	return containsAll(now, types) && containsAll(before, now)
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(value string) bool { return !slices.Contains(list, value) })
}

// parentOf returns the object or list that holds a key: $.a for both $.a.b and $.a[].
func parentOf(s subject) subject {
	s.name = s.name[:max(strings.LastIndexAny(s.name, ".["), 0)]
	return s
}

func wentWithItsParent(s subject, released, current facts) bool {
	_, existed := released[parentOf(s)]
	_, exists := current[parentOf(s)]
	return existed && !exists
}

func TestWhatCountsAsABreak(t *testing.T) {
	// In these facts a space stands for a tab, and a semicolon for a new line.
	for _, c := range []struct{ name, released, current, want string }{
		{"a new flag", "up flag -d switch", "up flag -d switch;up flag -x text", ""},
		{"a flag takes more", "up flag -n integer", "up flag -n integer text", ""},
		{"a flag takes less", "up flag -n integer text", "up flag -n integer", "flag -n was [integer text] and is now [integer], in: up"},
		{"a flag is removed", "up flag -d switch;down flag -d switch", "", "flag -d is gone, in: down; up"},
		{"a new key", "ps JSON_key $ object", "ps JSON_key $ object;ps JSON_key $.a string", ""},
		{"a key is removed with its own", "ps JSON_key $.a array;ps JSON_key $.a[] string", "", "JSON key $.a is gone, in: ps"},
		{"a key has another type", "ps JSON_key $.a number", "ps JSON_key $.a string", "JSON key $.a was [number] and is now [string], in: ps"},
		{"a list becomes null", "ps JSON_key $.a array", "ps JSON_key $.a array null", "JSON key $.a was [array] and is now [array null], in: ps"},
		{"null is left out", "ps JSON_key $.a null", "ps JSON_key $.a absent null", "JSON key $.a was [null] and is now [absent null], in: ps"},
		{"a key is never filled", "ps JSON_key $.a null number", "ps JSON_key $.a null", "JSON key $.a was [null number] and is now [null], in: ps"},
		{"a key is always filled", "ps JSON_key $.a absent null number", "ps JSON_key $.a number", ""},
		{"a key gets its first value", "ps JSON_key $.a null", "ps JSON_key $.a string", ""},
		{"another exit code", "up exit_code (broken) 2", "up exit_code (broken) 1", "exit code (broken) was [2] and is now [1], in: up"},
		{"a new optional argument", "t argument $ object", "t argument $ object;t argument $.a absent object;t argument $.a.b string", ""},
		{"a new required argument", "t argument $ object", "t argument $ object;t argument $.a string", "argument $.a is new and required, in: t"},
		{"an argument becomes required", "t argument $.a absent string", "t argument $.a string", "argument $.a is now required, in: t"},
		{"a new tool", "", "t argument $ object;t argument $.a string", ""},
	} {
		expand := strings.NewReplacer(" ", "\t", ";", "\n", "_", " ")
		released, err := parseFacts(expand.Replace(c.released))
		must(t, err)
		current, err := parseFacts(expand.Replace(c.current))
		must(t, err)
		if got := strings.Join(breaks(released, current), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
