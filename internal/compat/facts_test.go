package compat

import (
	"fmt"
	"slices"
	"strings"
)

// A category says what sort of thing a fact is about, in the words of a failure.
type category string

// A later release may add values to a fact of these categories, and must keep those it has.
const (
	command  category = "command"
	option   category = "flag"
	endpoint category = "endpoint"
	argument category = "argument"
	fileKey  category = "file key"
	word     category = "word in"
	goField  category = "Go field"
)

// Programs read these, so a new value is a surprise to them too.
const (
	jsonKey    category = "JSON key"
	exitCode   category = "exit code"
	httpStatus category = "HTTP status"
	toolResult category = "outcome"
)

func (c category) isReadByPrograms() bool {
	return c == jsonKey || c == exitCode || c == httpStatus || c == toolResult
}

// These stand beside the JSON types, for a key that may be left out or hold nothing.
const (
	absent = "absent"
	null   = "null"
)

// A subject is one thing that a program may rely on, such as the flag --tail of `paddock logs`.
type subject struct {
	category category
	// place is the command, route or tool that has it.
	place string
	name  string
}

// facts gives the values of each subject, such as the types of a JSON key, in order.
type facts map[subject][]string

func (f facts) add(s subject, values ...string) {
	all := slices.Concat(f[s], values)
	slices.Sort(all)
	f[s] = slices.Compact(all)
}

// String gives a line for each fact, with tabs between its place, category, name and values.
func (f facts) String() string {
	var lines []string
	for s, values := range f {
		fields := append([]string{s.place, string(s.category), s.name}, values...)
		lines = append(lines, strings.Join(fields, "\t")+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func parseFacts(text string) (facts, error) {
	parsed := facts{}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) < 3 {
			return nil, fmt.Errorf("cannot read %q: a fact is a place, a category and a name, with tabs between", line)
		}
		parsed.add(subject{category(fields[1]), fields[0], fields[2]}, fields[3:]...)
	}
	return parsed, nil
}
