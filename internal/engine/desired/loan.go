package desired

import (
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// A Loan is a resource that the user runs in paddock's place.
type Loan struct {
	// Borrower is the process whose end ends it. With none it lasts until the resource is started or stopped.
	Borrower probes.Identity `json:"borrower,omitzero"`
	// WasWanted is false if paddock is not to run it afterwards.
	WasWanted bool `json:"was_wanted,omitempty"`
}

// loanOf returns the loan that a request asks for.
func (s State) loanOf(request api.ApplyRequest, named []string, traitsOf TraitsOf) (*Loan, error) {
	if len(named) != 1 {
		return nil, api.Usagef("lend takes one process; name one of %s", strings.Join(named, ", "))
	}
	resource := request.Spec.Resource(named[0])
	w, wanted := s.Wanted[resource.ID]
	switch traits := traitsOf(resource); {
	case resource.StandIn == spec.StandInShared:
		return nil, api.Refusef("%s is shared, so only the main checkout can lend it", resource.ID)
	case traits.HasContents:
		return nil, api.Refusef("%s keeps data, which only paddock's own run of it may open", resource.ID)
	case traits.Job:
		return nil, api.Usagef("%s is a job, so nothing waits at its port; run it with `paddock exec %[1]s -- COMMAND`", resource.ID)
	case traits.External || traits.Forwarded || traits.OutlivesUp:
		return nil, api.Usagef("%s is not a command that paddock runs on this machine, so it cannot be lent", resource.ID)
	case w.Loan != nil && w.Loan.Borrower != request.Borrower && w.Loan.Borrower.PID != 0:
		return nil, api.Refusef("%s is lent to pid %d; end that first, or take it back with `paddock start %[1]s`", resource.ID, w.Loan.Borrower.PID)
	case w.Loan != nil:
		wanted = w.Loan.WasWanted
	}
	return &Loan{Borrower: request.Borrower, WasWanted: wanted}, nil
}

// setLoans gives the named resources a loan, or with nil takes theirs away.
func (s State) setLoans(named []string, loan *Loan) {
	for id, w := range s.Wanted {
		if (loan != nil || w.Loan != nil) && slices.Contains(named, id) {
			w.Loan = loan
			s.Wanted[id] = w
		}
	}
}

// AsRun returns a resource as it is to be run: itself, or its stand-in while it is lent.
func (s State) AsRun(resource *spec.Resource) *spec.Resource {
	if s.Wanted[resource.ID].Loan == nil {
		return resource
	}
	lent := *resource
	lent.StandIn = spec.StandInLent
	return &lent
}
