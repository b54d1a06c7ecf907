package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
)

const (
	// diagnosisWait lets a start that is about to succeed or fail do so.
	diagnosisWait = time.Second
	causeLines    = 8
)

type diagnosis struct {
	Up        bool    `json:"up"`
	Summary   string  `json:"summary"`
	Causes    []cause `json:"causes" jsonschema:"What is down by itself, and not for want of something else."`
	Truncated bool    `json:"truncated"`
}

type cause struct {
	ApplicationID string          `json:"application_id"`
	ProcessID     string          `json:"process_id"`
	State         reconcile.State `json:"state"`
	Reason        string          `json:"reason"`
	Optional      bool            `json:"optional"`
	ExitCode      *int            `json:"exit_code"`
	Restarts      int             `json:"restarts"`
	Waiting       []string        `json:"waiting" jsonschema:"What waits on it, each after what it needs."`
	PortOwners    []listener      `json:"port_owners" jsonschema:"Others that listen on its ports."`
	LastLines     []string        `json:"last_lines" jsonschema:"Its last output, on either stream."`
	ErrorLines    []string        `json:"error_lines" jsonschema:"Its last output on stderr."`
}

func (t tools) diagnose(ctx context.Context, args scopeArgs) (diagnosis, error) {
	found, err := t.scope(ctx, args)
	if err != nil {
		return diagnosis{}, err
	}
	ids, err := found.startable()
	if err != nil {
		return diagnosis{}, err
	}
	outcome, err := t.outcome(ctx, api.Goal{Location: found.location, Up: ids}, diagnosisWait)
	if err != nil {
		return diagnosis{}, err
	}
	states, err := t.states(ctx, found.location)
	if err != nil {
		return diagnosis{}, err
	}
	up := outcome != nil && !outcome.Failed()
	if outcome == nil {
		up = !slices.ContainsFunc(ids, func(id string) bool { return !isUp(states[id]) && !states[id].Optional })
		outcome = &api.Outcome{Failures: holdingUp(found.applied, ids, states)}
	}
	var b budget
	result := diagnosis{Up: up, Summary: summarizeFailures(found.name, up, outcome.Failures), Causes: []cause{}}
	for _, failure := range outcome.Failures {
		explained, err := t.explain(ctx, found, failure, states)
		if err != nil {
			return diagnosis{}, err
		} else if !b.admits(explained) {
			break
		}
		result.Causes = append(result.Causes, explained)
	}
	result.Truncated = b.exceeded
	return result, nil
}

func isUp(r api.Resource) bool { return r.State == reconcile.Ready || r.State == reconcile.Done }

// holdingUp returns what is still on its way, for which the service has no verdict yet.
func holdingUp(project *spec.Project, ids []string, states map[string]api.Resource) (failures []api.Failure) {
	seen := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		id, state := queue[0], states[queue[0]]
		switch declared := project.Resource(id); {
		case seen[id] || declared == nil || isUp(state):
		case state.State == reconcile.Waiting:
			queue = append(queue, declared.Needs...)
		default:
			failures = append(failures, api.Failure{ID: id, State: state.State, Reason: api.Value(state.Reason), Optional: state.Optional})
		}
		seen[id] = true
	}
	return failures
}

func summarizeFailures(name string, up bool, failures []api.Failure) string {
	sentences := []string{name + " is up"}
	if !up {
		sentences[0] = name + " is not up"
	}
	for _, failure := range failures {
		sentences = append(sentences, strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", failure.ID, failure.State, failure.Reason), ": "))
	}
	return clip(strings.Join(sentences, ". ") + ".")
}

func (t tools) explain(ctx context.Context, found target, failure api.Failure, states map[string]api.Resource) (c cause, err error) {
	state := states[failure.ID]
	c = cause{
		ApplicationID: api.ApplicationID(found.location.ID(), failure.ID), ProcessID: failure.ID,
		State: failure.State, Reason: clip(failure.Reason), Optional: failure.Optional, ExitCode: state.ExitCode, Restarts: state.Restarts,
		Waiting: waitingOn(failure.ID, found.applied, states), LastLines: []string{}, ErrorLines: []string{},
	}
	// The output of one that was never started, or was stopped on purpose, would mislead.
	if failure.State != reconcile.Blocked && failure.State != reconcile.Stopped {
		selection := api.Selection{Location: found.location, Names: []string{failure.ID}}
		if c.LastLines, err = t.lastLines(ctx, selection, "", state); err != nil {
			return c, err
		}
		if c.ErrorLines, err = t.lastLines(ctx, selection, logs.Stderr, state); err != nil {
			return c, err
		}
	}
	c.PortOwners, err = t.othersOnPorts(ctx, found.location, state)
	return c, err
}

func waitingOn(root string, project *spec.Project, states map[string]api.Resource) []string {
	waiting, held := []string{}, map[string]bool{root: true}
	for _, id := range project.WithNeeds(slices.Sorted(maps.Keys(states))) {
		if states[id].State == reconcile.Waiting && slices.ContainsFunc(project.Resource(id).Needs, func(need string) bool { return held[need] }) {
			waiting, held[id] = append(waiting, id), true
		}
	}
	return waiting
}

func (t tools) lastLines(ctx context.Context, selection api.Selection, stream logs.Stream, state api.Resource) ([]string, error) {
	query := logs.Query{Stream: stream, Tail: causeLines, Since: api.Value(state.StartedAt)}
	page, err := t.lastPage(ctx, api.LogsRequest{Selection: selection, Query: query})
	return mapped(page.Lines, func(line logLine) string { return line.Message }), err
}

func (t tools) othersOnPorts(ctx context.Context, project spec.Location, state api.Resource) ([]listener, error) {
	ports := slices.Sorted(maps.Values(state.Ports))
	if state.Port != nil {
		ports = slices.Insert(ports, 0, *state.Port)
	}
	others := []listener{}
	for _, port := range ports {
		listeners, err := t.listeners(ctx, port)
		if err != nil {
			return nil, err
		}
		for _, l := range listeners {
			if own := l.Ownership == api.Managed && l.Candidates[0].Project == project.Path && l.Candidates[0].ID == state.ID; !own {
				others = append(others, newListener(l))
			}
		}
	}
	return others, nil
}
