package ports

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// The confidences of a candidate, surest first.
const (
	exact  = "exact"
	high   = "high"
	medium = "medium"
	low    = "low"
)

// A listening is one listener with the process behind it.
type listening struct {
	api.Port
	// owner is zero when the OS will not name one.
	owner probes.Process
}

// Owners finds out whose the listeners of this machine are.
type Owners struct {
	// Claims returns those of every project.
	Claims func(context.Context, *probes.Table) ([]Claim, error)
	// StopResource returns once the resource is gone.
	StopResource func(context.Context, api.Candidate) error
}

// A Claim is what a project knows that can tie a process to one of its resources.
type Claim struct {
	// Project is the project's path.
	Project, ProjectID, ID string
	// Members are its live processes, the main one first, and Secrets the values to hide in their command lines.
	Members []probes.Process
	Secrets []string
	// Forwarded holds the ports on which another program listens for it.
	Forwarded []int
	// Repo, if set, is where its command runs, and Ports are those that it declares.
	Repo  string
	Ports []spec.Port
}

// List returns the TCP listeners on a port, or all of them for 0, with their owners.
func (o Owners) List(ctx context.Context, port int) ([]api.Port, error) {
	found, err := o.listenings(ctx, port)
	ports := []api.Port{}
	for _, l := range found {
		ports = append(ports, l.Port)
	}
	return ports, err
}

func (o Owners) listenings(ctx context.Context, port int) ([]listening, error) {
	listeners, err := probes.Listeners(port)
	if err != nil || len(listeners) == 0 {
		return nil, err
	}
	table, err := probes.Snapshot()
	if err != nil {
		return nil, err
	}
	all, err := o.Claims(ctx, table)
	if err != nil {
		return nil, err
	}
	claims := indexClaims(all)
	var found []listening
	for i, holders := range probes.Holders(listeners, table.All()) {
		l := listening{Port: api.Port{Port: listeners[i].Port, Address: listeners[i].Address.String(), Ownership: api.Unknown, Candidates: []api.Candidate{}}}
		if len(holders) > 0 {
			l.owner = holders[0]
			l.PID, l.Command = &l.owner.PID, new(claims.shownCommand(l.owner))
			l.Ownership, l.Candidates = claims.rank(listeners[i].Port, holders)
		}
		if candidate, isForwarded := claims.forwarded[l.Port.Port]; isForwarded {
			l.Ownership, l.Candidates = api.Managed, []api.Candidate{candidate}
		}
		found = append(found, l)
	}
	return found, nil
}

func (c claims) shownCommand(p probes.Process) string {
	line := cmp.Or(strings.Join(probes.CommandLine(p.PID), " "), p.Name)
	return redact.Text(redact.Values(line, c.secrets))
}

// claims are those of all projects, arranged for looking up.
type claims struct {
	// members is by pid, and forwarded by port.
	members, forwarded map[int]api.Candidate
	folders            []Claim
	secrets            []string
}

func indexClaims(all []Claim) claims {
	c := claims{members: map[int]api.Candidate{}, forwarded: map[int]api.Candidate{}}
	for _, claim := range all {
		for _, port := range claim.Forwarded {
			c.forwarded[port] = api.Candidate{Project: claim.Project, ProjectID: claim.ProjectID, ID: claim.ID, Confidence: high}
		}
		c.secrets = append(c.secrets, claim.Secrets...)
		for _, member := range claim.Members {
			candidate := api.Candidate{Project: claim.Project, ProjectID: claim.ProjectID, ID: claim.ID, Confidence: high}
			if member.Group == claim.Members[0].Group {
				candidate.Confidence = exact
			}
			c.members[member.PID] = candidate
		}
		if claim.Repo != "" {
			c.folders = append(c.folders, claim)
		}
	}
	slices.Sort(c.secrets)
	c.secrets = slices.Compact(c.secrets)
	return c
}

// rank takes the holders of one socket, oldest first. A name is never evidence.
func (c claims) rank(port int, holders []probes.Process) (ownership string, candidates []api.Candidate) {
	for _, holder := range holders {
		if candidate, ok := c.members[holder.PID]; ok && !slices.ContainsFunc(candidates, func(other api.Candidate) bool {
			return other.Project == candidate.Project && other.ID == candidate.ID
		}) {
			candidates = append(candidates, candidate)
		}
	}
	if len(candidates) == 1 {
		return api.Managed, candidates
	}
	if len(candidates) == 0 {
		dir := probes.WorkingDir(holders[0].PID)
		candidates = c.hints(port, medium, func(repo string) bool { return strings.HasPrefix(dir+"/", repo+"/") })
	}
	if len(candidates) == 0 {
		line := strings.Join(probes.CommandLine(holders[0].PID), " ") + " "
		candidates = c.hints(port, low, func(repo string) bool { return strings.Contains(line, repo+"/") || strings.Contains(line, repo+" ") })
	}
	if len(candidates) > 1 {
		return api.Ambiguous, candidates
	}
	return api.Unmanaged, candidates
}

// hints returns the resources with the innermost repo that matches or, if some
// of those declare this very port, only them.
func (c claims) hints(port int, confidence string, matches func(repo string) bool) []api.Candidate {
	candidates, best := []api.Candidate{}, 0
	for _, claim := range c.folders {
		score := 2 * len(claim.Repo)
		if slices.ContainsFunc(claim.Ports, func(p spec.Port) bool { return p.Fixed == port || p.Prefer == port }) {
			score++
		}
		if score < best || !matches(claim.Repo) {
			continue
		}
		if score > best {
			candidates, best = candidates[:0], score
		}
		candidates = append(candidates, api.Candidate{Project: claim.Project, ProjectID: claim.ProjectID, ID: claim.ID, Confidence: confidence})
	}
	return candidates
}
