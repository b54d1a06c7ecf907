package errorline

import (
	"strings"
	"testing"
)

func FuzzTheErrorIsOneThatWasPrinted(f *testing.F) {
	f.Add("Traceback (most recent call last):\n  File \"a\"\nKeyError: 'X'\nnpm error code 1\n{\"level\":\"error\"}")
	f.Fuzz(func(t *testing.T, output string) {
		var lines []Line
		var grader Grader
		for text := range strings.SplitSeq(output, "\n") {
			grader.Next(text)
			if strings.TrimSpace(text) != "" {
				lines = append(lines, Line{Text: text, Stderr: true})
			}
		}
		named, likely := Named(lines), Likely(lines)
		if named != "" && likely != named || !strings.Contains(output, likely) {
			t.Fatalf("it names %q, and finds %q likely", named, likely)
		}
	})
}
