package render

import (
	"flag"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/paddock-run/paddock/internal/file/review"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	pieces := rapid.SampledFrom([]string{
		"`", "```", "|", `\|`, `\`, "<script>", "</code>", "<!--", "&amp;", "*", "_", "~~", "[a](b)", "![a](b)", "\n", "\n# ", " ", "a",
		"https://example.com", "www.example.com", "a@example.com", "$x$", "é",
	})
	lastCell := regexp.MustCompile(`<td><code>([^<]*)</code></td>\n</tr>\n</tbody>\n</table>\n$`)
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "value"), "")
		change := review.Change{Change: reconcile.Change{ID: "check:" + value, Kind: "step", Action: review.Add, Fields: []reconcile.FieldChange{{Path: "run", To: &value}}}}
		var page strings.Builder
		if err := github.Convert([]byte(Comment{Changes: []review.Change{change}, Before: &spec.Project{}}.Markdown()), &page); err != nil {
			t.Fatal(err)
		}
		cell := lastCell.FindStringSubmatch(strings.ReplaceAll(page.String(), "<br>", "\n"))
		if cell == nil || html.UnescapeString(cell[1]) != value || strings.Contains(page.String(), "<a ") {
			t.Fatalf("%q became:\n%s", value, page.String())
		}
	})
}
