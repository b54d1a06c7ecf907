// Package errorline finds, in what a program printed before it failed, the line that names the error.
// It also grades the lines of a log, and reads those of one level.
package errorline

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// linesRead leaves room for a long stack trace after the line.
	linesRead = 1000
	// longest is how much of a line is looked at and returned.
	longest = 200
)

// A Line is one line of output.
type Line struct {
	Text   string
	Stderr bool
}

// Read returns the last lines that a resource has printed since a time.
func Read(ctx context.Context, store *logs.Store, project, id string, since time.Time) (lines []Line) {
	query := logs.Query{Project: project, IDs: []string{id}, Since: since, Tail: linesRead}
	// A log that cannot be read names no error.
	_ = store.Read(ctx, query, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if !entry.Note && strings.TrimSpace(entry.Message) != "" {
				lines = append(lines, Line{clip(entry.Message), entry.Stream == logs.Stderr})
			}
		}
		return nil
	})
	return lines
}

func clip(text string) string {
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

type patterns struct {
	traceback, rustPanic, nodeThrow, exception, compiler, fatal, tagged, npm, complaint, aside *regexp.Regexp
}

// compiled keeps the patterns out of start-up.
var compiled = sync.OnceValue(func() patterns {
	anyOf := func(choices ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(choices, "|")) }
	return patterns{
		traceback: anyOf(`^Traceback \(most recent call last\):`),
		rustPanic: anyOf(`^thread '.*panicked at .*:$`),
		nodeThrow: anyOf("^\\(Use `node --trace-uncaught"),
		exception: anyOf(
			`^(Uncaught |\[)?[\w.$]*(Error|Exception)( \[\w+\])?(: |$)`, // Node, Python, Java
			`^(Exception in thread "|Caused by: )`,                      // Java
			`^\S+:\d+:in .*\([A-Z][\w:]*\)$`,                            // Ruby
			`^(panic|fatal error): `,                                    // Go
			`^thread '.*panicked at `,                                   // Rust before 1.73
		),
		compiler: anyOf(`^\S+\.go:\d+:\d+: `, `^error\[E\d+\]: `, `^\S+[:(]\d+\S* (- )?(fatal )?error[: ]`),
		fatal:    anyOf(`\b(FATAL|PANIC|CRITICAL)\b`, `(?i)(^|\[|level\W{1,4})(fatal|emerg)\b`),
		tagged:   anyOf(`\bERROR\b`, `(?i)\berror[:\]]`, `(?i)(^|level\W{1,4})error\b`),
		npm:      anyOf(`^npm (error|ERR!) `),
		complaint: anyOf(
			`(?i)\b(cannot|can't|could not|unable to|failed to|no such file|not found$|permission denied|connection refused|already in use)`,
		),
		// What surrounds an error and is not one: warnings, and the last words of runtimes and wrappers.
		aside: anyOf(
			`(?i)^[^:]{0,40}\bwarn(ing)?\b`, `\bWARN(ING)?\b`, `\wWarning: `, `(?i)level\W{1,4}warn`, "^\\(Use `node ", `^note: `,
			`^Node\.js v\d`, `^exit status \d+$`, `^npm (error|ERR!|notice)`, `ELIFECYCLE`, `^error Command failed`, `^info Visit `,
			`^error: (aborting due to|could not compile|compilation failed|script ".*" exited)`, `^g?make(\[\d+\])?: \*\*\*`,
			`^For more information about`, `^(Run|See) .(docker|podman) run --help`,
		),
	}
})

// Named returns the line that says of itself that it is an error, or "". The lines are oldest first, and none is blank.
func Named(lines []Line) string {
	p := compiled()
	for i, line := range slices.Backward(lines) {
		switch {
		case p.nodeThrow.MatchString(line.Text) && i > 0:
			return strings.TrimSpace(lines[i-1].Text)
		case p.rustPanic.MatchString(line.Text) && i+1 < len(lines):
			return clip(line.Text + " " + strings.TrimSpace(lines[i+1].Text))
		case p.traceback.MatchString(line.Text):
			// Python's exception may have any name. It follows the frames, which are indented.
			for _, later := range lines[i+1:] {
				if later.Stderr == line.Stderr && !isIndented(later) {
					return later.Text
				}
			}
		case p.compiler.MatchString(line.Text):
			// A compiler's later errors often follow from its first.
			return first(lines, p.compiler)
		case p.exception.MatchString(line.Text), p.fatal.MatchString(line.Text) && isMessage(line):
			return line.Text
		}
	}
	return last(lines, func(line Line) bool { return p.tagged.MatchString(line.Text) && isMessage(line) })
}

// Likely is Named, and failing that the line that most probably says what went wrong, or "".
func Likely(lines []Line) string {
	p := compiled()
	if named := Named(lines); named != "" {
		return named
	}
	if text := last(lines, func(line Line) bool { return line.Stderr && isMessage(line) }); text != "" {
		return text
	}
	// On a terminal everything is stdout.
	if text := last(lines, func(line Line) bool { return p.complaint.MatchString(line.Text) && isMessage(line) }); text != "" {
		return text
	}
	return first(slices.DeleteFunc(slices.Clone(lines), isNpmDetail), p.npm)
}

// isNpmDetail reports the lines such as "npm error code ENOENT" that come before npm's own message.
func isNpmDetail(line Line) bool {
	words := strings.Fields(line.Text)
	return len(words) > 2 && slices.Contains([]string{"code", "syscall", "path", "errno"}, words[2])
}

// isMessage is false for asides, and for the stack frames and quoted source that are indented under an error.
func isMessage(line Line) bool { return !isIndented(line) && !compiled().aside.MatchString(line.Text) }

// isIndented allows one space, which some loggers put before a padded level.
func isIndented(line Line) bool {
	return strings.HasPrefix(line.Text, "  ") || strings.HasPrefix(line.Text, "\t")
}

func first(lines []Line, pattern *regexp.Regexp) string {
	for _, line := range lines {
		if pattern.MatchString(line.Text) {
			return strings.TrimSpace(line.Text)
		}
	}
	return ""
}

func last(lines []Line, wanted func(Line) bool) string {
	for _, line := range slices.Backward(lines) {
		if wanted(line) {
			return strings.TrimSpace(line.Text)
		}
	}
	return ""
}
