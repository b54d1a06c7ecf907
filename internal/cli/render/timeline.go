//go:build unix

package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/ppd/timeline"
)

// Timeline gives each of an agent's items its type, and the gist of it.
func Timeline(items []timeline.Item) string {
	const typeWidth = len("assistant_message  ")
	var text strings.Builder
	for _, item := range items {
		itemType, gist := item.Summary()
		fmt.Fprintf(&text, "%-*s%s\n", typeWidth, display.Inert(itemType), strings.ReplaceAll(display.Foreign(strings.TrimSpace(gist)), "\n", "\n"+strings.Repeat(" ", typeWidth)))
	}
	return text.String()
}
