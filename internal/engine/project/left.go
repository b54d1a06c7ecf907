package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// leftRunning says which of a foreground `up`'s resources run on after its end, why, and how to stop them.
func (p *Project) leftRunning(holder probes.Identity, before, after desired.State, have map[string]reconcile.Observed) (lines []string) {
	byReason := map[string][]string{}
	for _, resource := range before.Spec.Resources {
		want, stays := after.Wanted[resource.ID]
		if !stays || !have[resource.ID].Live || !slices.Contains(before.Wanted[resource.ID].Holders, holder) {
			continue
		}
		reason := "also asked for by `paddock up -d` or `paddock start`"
		if p.shared.Kinds.Traits(resource).OutlivesUp {
			reason = "kept from one `paddock up` to the next"
		} else if !want.Detached {
			reason = fmt.Sprintf("also held by another paddock, pid %d", want.Holders[0].PID)
		}
		byReason[reason] = append(byReason[reason], resource.ID)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		ids := byReason[reason]
		lines = append(lines, fmt.Sprintf("Left running: %s (%s). To stop: paddock stop %s", strings.Join(ids, ", "), reason, strings.Join(ids, " ")))
	}
	return lines
}
