package errorline

import (
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A Grade is how grave a line says it is. It is empty for one that does not say.
type Grade string

// The grades.
const (
	Debug   Grade = "debug"
	Info    Grade = "info"
	Warning Grade = "warn"
	Error   Grade = "error"
)

// headBytes is how far into a line of prose its grade may stand.
const headBytes = 160

var gradeOfWord = map[string]Grade{
	"trace": Debug, "debug": Debug, "dbg": Debug, "verbose": Debug,
	"info": Info, "inf": Info, "notice": Info, "log": Info,
	"warning": Warning, "warn": Warning, "wrn": Warning,
	"error": Error, "err": Error, "fatal": Error, "panic": Error, "critical": Error, "crit": Error,
	"alert": Error, "emergency": Error, "emerg": Error, "severe": Error,
}

var (
	jsonGrade   = lazy.Regexp(`"(?:level|severity|lvl|levelname|log\.level)"\s*:\s*"?(\w+)`)
	logfmtGrade = lazy.Regexp(`(?:^|\s)(?:level|lvl|severity)="?(\w+)`)
	thrown      = lazy.Regexp(`^(?:Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.$:]*(?:Error|Exception)(?::|$| \[)|^Traceback \(most|^thread '.*' panicked|\([\w:]+Error\)$`)
	// A stack's lines are mostly indented. These are not.
	stackLine = lazy.Regexp(`^(?:\[signal |goroutine \d|created by |[\w./*()]+\(.*\)$|\d+ +\||During handling|The above exception|[\w.]+(?:Exit|Interrupt|DoesNotExist|NotFound)\b)`)
)

// A Grader grades the lines of one program in order, so that a stack counts as the error above it.
type Grader struct{ last Grade }

// Next grades the next line.
func (g *Grader) Next(line string) Grade {
	grade := gradeOf(line)
	if grade == "" && (g.last == Error || g.last == Warning) && mayBeOfStack(line) {
		grade = g.last
	}
	g.last = grade
	return grade
}

func mayBeOfStack(line string) bool {
	return line == "" || line[0] == ' ' || line[0] == '\t' || stackLine().MatchString(line)
}

func gradeOf(line string) Grade {
	if strings.HasPrefix(strings.TrimSpace(line), "{") {
		return gradeOfField(jsonGrade().FindStringSubmatch(line))
	}
	head := line[:min(len(line), headBytes)]
	if strings.Contains(head, "l=") || strings.Contains(head, "severity=") {
		if grade := gradeOfField(logfmtGrade().FindStringSubmatch(head)); grade != "" {
			return grade
		}
	}
	if grade := gradeOfTag(head); grade != "" {
		return grade
	}
	mayBeThrown := strings.Contains(line, "Error") || strings.Contains(head, "Exception") || strings.HasPrefix(head, "Traceback") || strings.HasPrefix(head, "thread ")
	if mayBeThrown && thrown().MatchString(line) {
		return Error
	}
	return ""
}

func gradeOfField(match []string) Grade {
	if match == nil {
		return ""
	}
	n, err := strconv.Atoi(match[1])
	if err != nil {
		return gradeOfWord[strings.ToLower(match[1])]
	}
	// syslog counts down from 7 for debug, and pino up from 10 for trace.
	switch {
	case n <= 3, n >= 50:
		return Error
	case n == 4, n >= 40:
		return Warning
	case n <= 6, n >= 30:
		return Info
	}
	return Debug
}

// gradeOfTag finds a word in capitals anywhere, and any other only before the prose begins: "no error found" reports nothing.
func gradeOfTag(head string) Grade {
	const longestWord = len("emergency")
	isLetter := func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
	inProse, depth := false, 0
	for start := 0; start < len(head); start++ {
		switch c := head[start]; {
		case c == '[':
			depth++
		case c == ']':
			depth = max(depth-1, 0)
		case isLetter(c) && c < 0x80:
			end := start
			for end < len(head) && isLetter(head[end]) {
				end++
			}
			word := head[start:end]
			isCapitals := len(word) <= longestWord && word == strings.ToUpper(word)
			if endsTag := end == len(head) || strings.IndexByte("[]:!|)/ \t", head[end]) >= 0; endsTag && !strings.HasSuffix(head[:start], " /") && len(word) <= longestWord && (!inProse || isCapitals) {
				if grade := gradeOfWord[strings.ToLower(word)]; grade != "" {
					return grade
				}
			}
			isPartOfTime := isCapitals && len(word) <= len("CEST")
			inProse = inProse || depth == 0 && !isPartOfTime && word != "npm"
			start = end - 1
		}
	}
	return ""
}
