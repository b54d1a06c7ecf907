package service

import (
	"cmp"
	"context"
	"maps"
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

// Ports returns the TCP listeners on a port, or all of them for 0, with their owners.
func (s *Service) Ports(_ context.Context, port int) ([]api.Port, error) {
	found, err := s.listenings(port)
	ports := []api.Port{}
	for _, l := range found {
		ports = append(ports, l.Port)
	}
	return ports, err
}

func (s *Service) listenings(port int) ([]listening, error) {
	listeners, err := probes.Listeners(port)
	if err != nil || len(listeners) == 0 {
		return nil, err
	}
	table, err := probes.Snapshot()
	if err != nil {
		return nil, err
	}
	claims := s.claims(table)
	var found []listening
	for i, holders := range probes.Holders(listeners, table.All()) {
		l := listening{Port: api.Port{Port: listeners[i].Port, Address: listeners[i].Address.String(), Ownership: api.Unknown, Candidates: []api.Candidate{}}}
		if len(holders) > 0 {
			l.owner = holders[0]
			l.PID, l.Command = &l.owner.PID, new(claims.shownCommand(l.owner))
			l.Ownership, l.Candidates = claims.rank(listeners[i].Port, holders)
		}
		found = append(found, l)
	}
	return found, nil
}

func (c claims) shownCommand(p probes.Process) string {
	line := cmp.Or(strings.Join(probes.CommandLine(p.PID), " "), p.Name)
	return redact.Text(redact.Values(line, slices.Collect(maps.Keys(c.secrets))))
}

// claims is what the projects know that can tie a process to a resource.
type claims struct {
	members map[int]api.Candidate
	folders []folderClaim
	secrets map[string]bool
}

type folderClaim struct {
	api.Candidate
	repo  string
	ports []spec.Port
}

func (s *Service) claims(table *probes.Table) claims {
	c := claims{members: map[int]api.Candidate{}, secrets: map[string]bool{}}
	for _, p := range s.openAll() {
		path := p.location().Path
		for id, got := range p.observe() {
			if k, ok := p.kinds[got.Kind].(interface{ Secrets(id string) []string }); ok {
				maps.Copy(c.secrets, setOf(k.Secrets(id)))
			}
			members := p.kinds[got.Kind].Members(id, table)
			for _, member := range members {
				candidate := api.Candidate{Project: path, ID: id, Confidence: high}
				if member.Group == members[0].Group {
					candidate.Confidence = exact
				}
				c.members[member.PID] = candidate
			}
		}
		d := p.current().clone()
		scope := p.resolver(d, true).scope
		for _, resource := range d.Spec.Resources {
			if resource.Kind != spec.KindProcess || resource.Process.Command.IsZero() {
				continue
			}
			if repo, err := scope.Path(resource.Process.Repo); err == nil {
				c.folders = append(c.folders, folderClaim{api.Candidate{Project: path, ID: resource.ID}, repo, resource.Ports})
			}
		}
	}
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
		score := 2 * len(claim.repo)
		if slices.ContainsFunc(claim.ports, func(p spec.Port) bool { return p.Fixed == port || p.Prefer == port }) {
			score++
		}
		if score < best || !matches(claim.repo) {
			continue
		}
		if score > best {
			candidates, best = candidates[:0], score
		}
		claim.Confidence = confidence
		candidates = append(candidates, claim.Candidate)
	}
	return candidates
}
