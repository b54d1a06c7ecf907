//go:build unix

package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/runtime/unit"
)

// The labels by which paddock knows its own.
const (
	ownerLabel    = "paddock.owner"
	resourceLabel = "paddock.resource"
)

// The states of a container that are not some way of having ended.
const (
	Running = "running"
	Paused  = "paused"
)

// A Container is what the engine reports of one. Owner is empty for one that paddock did not make.
type Container struct{ ID, Name, State, Owner, Resource string }

// List returns every container in one call, strangers too. An error is a SilentError.
func (e Engine) List(ctx context.Context) (all []Container, err error) {
	label := func(name string) string { return `{{json (.Label "` + name + `")}}` }
	if e.IsPodman {
		label = func(name string) string { return `{{json (index .Labels "` + name + `")}}` }
	}
	format := `[{{json .ID}},{{json .Names}},{{json .State}},` + label(ownerLabel) + "," + label(resourceLabel) + "]"
	text, err := e.output(ctx, "ps", "--all", "--no-trunc", "--format", format)
	if err != nil {
		return nil, SilentError{e, err}
	}
	for line := range strings.Lines(text) {
		var cells [5]string
		if err := json.Unmarshal([]byte(line), &cells); err != nil {
			return nil, SilentError{e, err}
		}
		all = append(all, Container{ID: cells[0], Name: cells[1], State: stateOf(cells[2]), Owner: cells[3], Resource: cells[4]})
	}
	return all, nil
}

// stateOf also takes the "Up 2 minutes" of a podman before version 4.4.
func stateOf(text string) string {
	if strings.HasPrefix(text, "Up ") {
		return Running
	}
	return strings.ToLower(text)
}

// Events is the command that prints a line for each change to an owner's containers from now on.
func (e Engine) Events(owner string) unit.Command {
	since := time.Now().Format(time.RFC3339Nano)
	return e.Command("events", "--since", since, "--filter", "type=container", "--filter", "label="+ownerLabel+"="+owner, "--format", "{{json .}}")
}

// ParseEvent returns the container that a line of Events is about, if the line tells its state.
func ParseEvent(line []byte) (changed Container, ok bool) {
	type actor struct {
		ID         string
		Attributes map[string]string
	}
	// docker fills Action and Actor, and podman the rest.
	var event struct {
		Action, Status string
		Actor          actor
		actor
	}
	if json.Unmarshal(line, &event) != nil {
		return changed, false
	}
	if event.Actor.ID == "" {
		event.Actor = event.actor
	}
	states := map[string]string{"start": Running, "unpause": Running, "pause": Paused, "die": "exited", "died": "exited"}
	changed = Container{
		ID: event.Actor.ID, State: states[cmp.Or(event.Action, event.Status)],
		Owner: event.Actor.Attributes[ownerLabel], Resource: event.Actor.Attributes[resourceLabel],
	}
	return changed, changed.State != ""
}

// Stop sends a container its stop signal, and kills it after the grace.
func (e Engine) Stop(ctx context.Context, id string, grace time.Duration) error {
	_, err := e.outputWithin(ctx, grace+answerLimit, "stop", "-t", strconv.Itoa(int(math.Ceil(grace.Seconds()))), id)
	return err
}

// Remove kills a container, and deletes it with the volumes that have no name.
func (e Engine) Remove(ctx context.Context, id string) error {
	args := []string{"rm", "--force", "--volumes"}
	if e.IsPodman {
		args = append(args, "--time", "0")
	}
	_, err := e.output(ctx, append(args, id)...)
	return err
}

// Pause freezes a container's processes.
func (e Engine) Pause(ctx context.Context, id string) error {
	_, err := e.output(ctx, "pause", id)
	return err
}

// Unpause lets them go on.
func (e Engine) Unpause(ctx context.Context, id string) error {
	_, err := e.output(ctx, "unpause", id)
	return err
}
