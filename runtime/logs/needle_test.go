package logs

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestANeedleFindsWhatItsPatternDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sought := rapid.StringMatching(`[aAxX0.]{1,3}`).Draw(t, "sought")
		pattern := rapid.SampledFrom([]string{"", "(?i)"}).Draw(t, "flags") + regexp.QuoteMeta(sought)
		text := rapid.StringMatching(`[aAxX0.é\n]{0,30}`).Draw(t, "text")
		n := needleOf(pattern)
		if n == nil {
			return
		}
		got, want := n.first([]byte(text)), regexp.MustCompile(pattern).FindStringIndex(text)
		if (got < 0) != (want == nil) || want != nil && (got < want[0] || strings.Contains(text[want[0]:got], "\n")) {
			t.Fatalf("got %d, want %v", got, want)
		}
	})
}
