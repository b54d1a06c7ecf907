package errorline

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestTheLineThatNamesTheError(t *testing.T) {
	samples, err := txtar.ParseFile("testdata/crashes.txtar")
	if err != nil || len(samples.Files) == 0 {
		t.Fatal("no samples:", err)
	}
	for _, sample := range samples.Files {
		t.Run(sample.Name, func(t *testing.T) {
			want, output, _ := strings.Cut(string(sample.Data), "\n")
			want = strings.TrimSpace(strings.TrimPrefix(want, "want:"))
			var lines []Line
			for text := range strings.Lines(output) {
				if text, stdout := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "stdout: "); strings.TrimSpace(text) != "" {
					lines = append(lines, Line{text, !stdout})
				}
			}
			if got := Likely(lines); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}
