//go:build unix

package project

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/probes"
)

// watchLoans is called with watches.updating held.
func (p *Project) watchLoans(state desired.State) {
	borrowers := map[probes.Identity]bool{}
	for id, w := range state.Wanted {
		if w.Loan != nil && w.Loan.Borrower.PID != 0 {
			borrowers[w.Loan.Borrower] = true
			if !p.watches.borrowers[w.Loan.Borrower] {
				go p.takeBackAtExit(id, *w.Loan)
			}
		}
	}
	p.watches.borrowers = borrowers
}

// takeBackAtExit also waits for the ports, which a child of a killed borrower may go on serving.
func (p *Project) takeBackAtExit(id string, loan desired.Loan) {
	if _, _, err := probes.AwaitExit(p.ctx, loan.Borrower); err != nil {
		return
	}
	stillHolds := func(state desired.State) bool { return api.Value(state.Wanted[id].Loan) == loan }
	isHeld := func(port int) bool {
		listeners, err := probes.Listeners(port)
		return err != nil || len(listeners) > 0
	}
	for began := time.Now(); stillHolds(p.State()); {
		if status := p.view().Resources[id]; !status.Lent || !slices.ContainsFunc(slices.Collect(maps.Values(status.Ports)), isHeld) {
			break
		}
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(probes.Pace(time.Since(began))):
		}
	}
	selection := api.Selection{Names: []string{id}}
	var err error
	if loan.WasWanted {
		_, err = p.apply(p.ctx, p.proposer(api.ApplyRequest{Selection: selection, Mode: api.ModeStart}), stillHolds)
	} else if stillHolds(p.State()) {
		_, err = p.Stop(context.Background(), api.StopRequest{Selection: selection})
	}
	if err != nil && p.ctx.Err() == nil {
		p.notify(id, "cannot be taken back: "+err.Error())
	}
}
