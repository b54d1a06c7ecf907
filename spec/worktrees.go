package spec

import (
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// Worktrees says how a project runs in a linked git worktree.
type Worktrees struct {
	// Data is "copy" or "empty".
	Data string `json:"data"`
	// Share holds the sorted ids of the resources that are the main checkout's.
	Share      []string      `json:"share,omitempty"`
	SleepAfter time.Duration `json:"sleep_after,omitempty"`
}

// Linked is what a project has been given to run in a linked worktree. No file's text alone gives one.
type Linked struct {
	// MainPorts maps each port that the file fixes or prefers to its resource. They are left to the main checkout.
	MainPorts map[int]string `json:"main_ports,omitempty"`
	// Skipped lists the jobs that run only when they are named.
	Skipped []string `json:"skipped,omitempty"`
	// Notes say what differs from the text.
	Notes []Note `json:"notes,omitempty"`
}

// A Note is about one resource or, with no ID, the project.
type Note struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

// The values of Resource.StandIn.
const (
	// StandInShared is a resource that the main checkout runs.
	StandInShared = "shared"
	// StandInSkipped is a job that counts as done without running.
	StandInSkipped = "skipped"
	// StandInLent is a resource that the user runs. No file has it.
	StandInLent = "lent"
)

// Unskipped returns a job as it is when it is named, and any other resource as it is.
func (r *Resource) Unskipped() *Resource {
	if r.StandIn != StandInSkipped {
		return r
	}
	named := *r
	named.StandIn = ""
	return &named
}

// CopiesData reports whether new data is filled from the main checkout's.
func (p *Project) CopiesData() bool { return p.Linked != nil && p.Worktrees.Data == "copy" }

func (b *builder) worktrees(node *yamltree.Node, project *Project) *Worktrees {
	if !node.Is(yamltree.Map) {
		return nil
	}
	w := &Worktrees{Data: node.Get("data").String(), SleepAfter: b.positiveDuration(node, "sleep_after")}
	w.Share = b.selected(node.Get("share"), project, "cannot share")
	return w
}
