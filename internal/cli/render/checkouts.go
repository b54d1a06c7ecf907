//go:build unix

package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/core/api"
)

// Checkouts is the table of `paddock checkouts`.
func (s Style) Checkouts(rows []api.CheckoutSummary) string {
	var waiting int64
	text := listing(s.header("", "BRANCH", "STATE", "MEMORY", "DISK", "PATH", "URLS"), rows, func(row api.CheckoutSummary) []string {
		waiting += row.WaitingBytes
		at, mark, state, memory, disk := api.Value(row.Project.Checkout), " ", row.State, "-", "-"
		if row.Current {
			mark = "*"
		}
		if at.Removed {
			state = "removed"
		}
		if row.MemoryBytes > 0 {
			memory = humanize.IBytes(row.MemoryBytes)
		}
		if row.DiskBytes > 0 {
			disk = byteSize(&row.DiskBytes)
		}
		return []string{mark, at.Branch, state, memory, disk, row.Project.Path, strings.Join(row.URLs, " ")}
	})
	if waiting > 0 {
		text += fmt.Sprintf("\n%s of data is no longer used; `paddock prune --data` deletes it.\n", byteSize(&waiting))
	}
	return text
}
