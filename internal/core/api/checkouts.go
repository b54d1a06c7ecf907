//go:build unix

package api

// A CheckoutSummary is one project as one checkout of its repository has it.
type CheckoutSummary struct {
	Project Project `json:"project"`
	// Current is true for the one that was asked from.
	Current bool `json:"current"`
	// State is the Status of a Tally.
	State       string   `json:"state"`
	URLs        []string `json:"urls"`
	MemoryBytes uint64   `json:"memory_bytes"`
	DiskBytes   int64    `json:"disk_bytes"`
	// WaitingBytes is the part of DiskBytes that `prune --data` would delete.
	WaitingBytes int64 `json:"waiting_bytes"`
}
