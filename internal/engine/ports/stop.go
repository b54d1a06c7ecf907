package ports

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/runtime/unit"
)

// Stop ends what listens on a port: a resource through its own stop, and
// anything else by its single pid, since its group may be the user's shell.
func (o Owners) Stop(ctx context.Context, request api.StopPortRequest) (api.PortStopped, error) {
	if request.Port == leases.PaseoPort {
		return api.PortStopped{}, api.Refusef("port %d is the Paseo daemon's, which paddock never touches", request.Port)
	}
	found, err := o.listenings(ctx, request.Port)
	if err != nil {
		return api.PortStopped{}, err
	} else if len(found) == 0 {
		return api.PortStopped{Remaining: []api.Port{}}, nil
	}
	if err := checkOneOwner(found); err != nil {
		return api.PortStopped{}, err
	}
	if request.PID != 0 && !slices.ContainsFunc(found, func(l listening) bool { return l.owner.PID == request.PID }) {
		return api.PortStopped{}, api.Refusef("port %d is no longer held by pid %d; look at its new owner first", request.Port, request.PID)
	}
	var result api.PortStopped
	if l := found[0]; l.Ownership == api.Managed {
		result.Stopped, err = &l.Candidates[0].ID, o.stopCandidate(ctx, l.Candidates[0], request)
	} else {
		result.Stopped, err = new(unit.Describe([]probes.Process{l.owner})), stopStranger(ctx, l.owner, request)
	}
	if err != nil {
		return api.PortStopped{}, err
	}
	// A dead process is not a free port: a child may have inherited the socket.
	result.Remaining, err = o.List(ctx, request.Port)
	return result, err
}

func checkOneOwner(found []listening) error {
	first := found[0]
	for _, l := range found {
		sameResource := l.Ownership == api.Managed && first.Ownership == api.Managed &&
			l.Candidates[0].Project == first.Candidates[0].Project && l.Candidates[0].ID == first.Candidates[0].ID
		switch {
		case l.Ownership == api.Unknown:
			return api.Refusef("the OS will not say who holds port %d; it is probably another user, so look with sudo", l.Port.Port)
		// Where the candidates are mere guesses it is a stranger, whose pid is known.
		case l.Ownership == api.Ambiguous && l.Candidates[0].Confidence != medium && l.Candidates[0].Confidence != low:
			var ids []string
			for _, candidate := range l.Candidates {
				ids = append(ids, candidate.ID)
			}
			return api.Refusef("the owner of port %d is ambiguous: %s could belong to any of %s; if you are sure, run `kill %d`",
				l.Port.Port, unit.Describe([]probes.Process{l.owner}), strings.Join(ids, ", "), l.owner.PID)
		case l.owner.PID != first.owner.PID && !sameResource:
			return api.Refusef("the owner of port %d is ambiguous: it has separate listeners in %s; see `paddock ports %[1]d`",
				l.Port.Port, unit.Describe([]probes.Process{first.owner, l.owner}))
		}
	}
	return nil
}

func (o Owners) stopCandidate(ctx context.Context, candidate api.Candidate, request api.StopPortRequest) error {
	if candidate.Project != request.Location.Path && !request.Force {
		refusal := api.Refusef("port %d belongs to %q of another project, %s", request.Port, candidate.ID, candidate.Project)
		return api.WithRemedy(refusal, api.OtherProjectsPort, "add --force to stop it")
	}
	return o.StopResource(ctx, candidate)
}

func stopStranger(ctx context.Context, owner probes.Process, request api.StopPortRequest) error {
	name := unit.Describe([]probes.Process{owner})
	isOwner := func(p probes.Process) bool { return p.PID == owner.PID }
	paseo, err := probes.Listeners(leases.PaseoPort)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s is the Paseo daemon, so it is left running: %w", name, err)
	}
	switch {
	case owner.PID == 1:
		return api.Refusef("port %d is held by pid 1, which the whole system depends on", request.Port)
	case owner.PID == os.Getpid() || owner.PID == request.Caller:
		return api.Refusef("port %d is held by paddock itself", request.Port)
	case slices.ContainsFunc(probes.Ancestors(request.Caller), isOwner) || owner.PID == os.Getppid():
		return api.Refusef("port %d is held by %s, which started this command", request.Port, name)
	case len(slices.Concat(probes.Holders(paseo, []probes.Process{owner})...)) > 0:
		return api.Refusef("%s also holds port %d, the Paseo daemon's, which paddock never touches", name, leases.PaseoPort)
	}
	return unit.StopProcess(ctx, owner, request.Grace)
}
