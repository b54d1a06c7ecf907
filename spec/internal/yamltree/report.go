package yamltree

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxProblems bounds the errors, and apart from them the warnings, of one run.
const maxProblems = 200

// maxDrift is how many columns away from a token its text is looked for.
const maxDrift = 120

// A File is the text that positions point into.
type File struct {
	Name  string
	lines []string
}

// NewFile returns the File of a text that DecodeText gave.
func NewFile(name, text string) *File { return &File{Name: name, lines: strings.Split(text, "\n")} }

// A Position is a stretch of one line. All three numbers count characters.
type Position struct {
	File                *File
	Line, Column, Width int
	// typed is the text at the position, when Column is only the lexer's word.
	typed string
}

// aligned corrects the column, which the lexer gets wrong after a tab or a tag
// and before trailing spaces, to the nearest place that has the typed text.
func (p Position) aligned() Position {
	source, typed := []rune(p.Source()), []rune(p.typed)
	p.typed = ""
	for distance := range maxDrift {
		for _, start := range []int{p.Column - 1 - distance, p.Column - 1 + distance} {
			if start >= 0 && start+len(typed) <= len(source) && slices.Equal(source[start:start+len(typed)], typed) {
				p.Column = start + 1
				return p
			}
		}
	}
	return p
}

// StartOf returns the position for a problem with a whole file.
func StartOf(name string) Position { return Position{File: &File{Name: name}, Line: 1, Column: 1} }

// Source returns the text of the position's line.
func (p Position) Source() string {
	if p.Line < 1 || p.Line > len(p.File.lines) {
		return ""
	}
	return p.File.lines[p.Line-1]
}

// From words the position for a message that is reported at other.
func (p Position) From(other Position) string {
	if p.File != other.File {
		return fmt.Sprintf("%s:%d", p.File.Name, p.Line)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// Find narrows a scalar's position to a piece of its text, if the file spells
// that piece without escapes or line breaks.
func (n *Node) Find(piece string) Position {
	at := n.aligned()
	piece, _, _ = strings.Cut(piece, "\n")
	// Each source line of a scalar adds at least a line break or a space to it.
	for range 2 + strings.Count(n.Text, "\n") + strings.Count(n.Text, " ") {
		source := []rune(at.Source())
		if before, _, found := strings.Cut(string(source[min(at.Column-1, len(source)):]), piece); found {
			at.Column += utf8.RuneCountInString(before)
			at.Width = utf8.RuneCountInString(piece)
			return at
		}
		at.Line, at.Column = at.Line+1, 1
	}
	return n.Position
}

// A Problem is an error, a warning or a hint.
type Problem struct {
	Position
	Message string
	Warning bool
	Hint    bool
}

// A Report collects problems. The zero value is ready to use.
type Report struct {
	Problems                []Problem
	errors, warnings, hints int
	seen                    map[Problem]bool
}

// Errorf records a mistake.
func (r *Report) Errorf(at Position, format string, args ...any) {
	if r.Full() || !r.add(Problem{Position: at, Message: fmt.Sprintf(format, args...)}) {
		return
	}
	if r.errors++; r.Full() {
		r.add(Problem{Position: at, Message: fmt.Sprintf("stopping after %d errors; there may be more", maxProblems)})
	}
}

// Warnf records a likely mistake.
func (r *Report) Warnf(at Position, format string, args ...any) {
	if r.warnings < maxProblems && r.add(Problem{Position: at, Message: fmt.Sprintf(format, args...), Warning: true}) {
		r.warnings++
	}
}

// Hintf records advice. Unlike a warning, it may be given for a file that a release passed under --strict.
func (r *Report) Hintf(at Position, format string, args ...any) {
	if r.hints < maxProblems && r.add(Problem{Position: at, Message: fmt.Sprintf(format, args...), Hint: true}) {
		r.hints++
	}
}

// add drops repeats, which an anchor that is used many times gives.
func (r *Report) add(problem Problem) bool {
	if r.seen[problem] {
		return false
	}
	if r.seen == nil {
		r.seen = map[Problem]bool{}
	}
	r.seen[problem] = true
	problem.Position = problem.aligned()
	r.Problems = append(r.Problems, problem)
	return true
}

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return r.errors > 0 }

// Full reports that further errors are dropped, and so not worth wording.
func (r *Report) Full() bool { return r.errors >= maxProblems }
