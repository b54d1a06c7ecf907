package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/spec"
)

// A Reach says how far the tools of one agent go. The zero value is every project, as applied.
type Reach struct {
	// Here keeps them to the project of the agent's folder, with what that shares read-only.
	Here bool
	// Apply, if set, adds `up` and `down`. It returns the request for the file as it is on disk.
	Apply func() (api.ApplyRequest, error)
}

const hereInstructions = ` These tools see this checkout alone. What it shares with the main checkout is read-only.`

func (t tools) instructions() string {
	switch {
	case t.reach.Apply != nil:
		return strings.Replace(instructions, `only "paddock up" in a shell`, "up", 1) + hereInstructions
	case t.reach.Here:
		return instructions + hereInstructions
	default:
		return instructions
	}
}

func (t tools) isInReach(projectID string) bool { return !t.reach.Here || projectID == t.home.ID() }

func (t tools) isOwn(port api.Port) bool {
	return port.Ownership == api.Managed && t.isInReach(port.Candidates[0].ProjectID)
}

// listeners returns those of one port, or of all for 0. Of another checkout's it tells only that the port is taken.
func (t tools) listeners(ctx context.Context, port int) ([]api.Port, error) {
	all, err := client.Call(ctx, t.service, api.Ports, port)
	if !t.reach.Here {
		return all, err
	}
	var shown []api.Port
	for _, l := range all {
		if port == 0 && !t.isOwn(l) {
			continue
		}
		if l.Ownership == api.Managed && !t.isOwn(l) {
			l.PID, l.Command = nil, nil
		}
		l.Candidates = slices.DeleteFunc(l.Candidates, func(c api.Candidate) bool { return !t.isInReach(c.ProjectID) })
		shown = append(shown, l)
	}
	return shown, err
}

func (t tools) checkPortIsOwn(ctx context.Context, port int) error {
	if !t.reach.Here {
		return nil
	}
	all, err := client.Call(ctx, t.service, api.Ports, port)
	if slices.ContainsFunc(all, func(l api.Port) bool { return !t.isOwn(l) }) {
		return api.Refusef("port %d is not held by a process of this checkout, and these tools touch no other", port)
	}
	return err
}

func (t tools) checkWritable(cluster dbtools.Cluster) error {
	if t.reach.Here && cluster.Shared {
		return api.Refusef("%s is shared with the main checkout, so it is read-only here", cluster.ID)
	}
	return nil
}

// checkStartable refuses a job that would work on the main checkout's data.
func (t tools) checkStartable(selection api.Selection) error {
	if !t.reach.Here {
		return nil
	}
	file, _ := checkout.Load(selection.Location.File, 0)
	if file == nil {
		return nil
	}
	if resource := file.Resource(selection.Names[0]); resource != nil && resource.StandIn == spec.StandInSkipped {
		return api.Refusef("%s would work on data that is shared with the main checkout, which is read-only here", resource.ID)
	}
	return nil
}

func (t tools) up(ctx context.Context, args waitArgs) (changed, error) {
	request, err := t.reach.Apply()
	if err != nil {
		return changed{}, err
	}
	accepted, err := client.Call(ctx, t.service, api.Apply, request)
	if err != nil {
		return changed{}, err
	}
	return t.awaitChange(ctx, accepted, args.timeout())
}

func (t tools) down(ctx context.Context, args waitArgs) (changed, error) {
	accepted, err := client.Call(ctx, t.service, api.Stop, api.StopRequest{Selection: api.Selection{Location: t.home}, Down: true})
	if err != nil {
		return changed{}, err
	}
	return t.awaitChange(ctx, accepted, args.timeout())
}
