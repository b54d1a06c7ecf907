package errorline

import "regexp"

// A Level picks out lines by how grave they say they are.
type Level int

// The levels. Each takes the lines of the next too.
const (
	AnyLevel Level = iota
	Warnings
	Errors
)

const (
	errorWords = `(?i:\b(?:error|err|fatal|panic|crit|critical|emerg|exception|traceback)\b)|\w(?:Error|Exception)\b|"level": ?[56]0\b`
	warnWords  = `(?i:\bwarn(?:ing)?\b)|\wWarning\b|"level": ?40\b`
)

func (l Level) String() string { return [...]string{"all", "warnings", "errors"}[l] }

// Next returns the level after it, and after the last the first.
func (l Level) Next() Level { return (l + 1) % (Errors + 1) }

// Along returns one pattern for the lines of this level that also match a search, whose own text is given too.
func (l Level) Along(pattern, text string) string {
	words := errorWords
	if l == Warnings {
		words += "|" + warnWords
	}
	switch {
	case l == AnyLevel || regexp.MustCompile(words).MatchString(text):
		return pattern
	case pattern == "":
		return words
	}
	return "(?:" + words + ").*" + pattern + "|" + pattern + ".*(?:" + words + ")"
}
