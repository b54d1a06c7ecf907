package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/base/await"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/requires"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A proposal is what an apply would make of the desired state. Making one takes
// no lock and changes nothing, and may be slow: it reads files and asks servers.
type proposal struct {
	base   store.Snapshot
	next   desired.State
	leases *ports.Draft
	// scope holds the wanted ids that the apply speaks for.
	scope []string
	// changes are fit to show: their secrets are hidden.
	changes []reconcile.Change
	notes   []api.Note
	// standalone holds the definitions of what starts at once, and depends on no other resource.
	standalone map[string]kind.Definition
}

// A proposer makes the proposals for one request.
type proposer struct {
	project *Project
	request api.ApplyRequest
	// refuses is true if a definition that is not safe fails the request, and does not just block its resource.
	refuses bool
	pipes   *resolve.Pipes
	// drifts holds what servers have answered, so that a second proposal need not ask again.
	drifts map[string][]reconcile.FieldChange
}

func (p *Project) proposer(request api.ApplyRequest) *proposer {
	return &proposer{project: p, request: request, pipes: p.resolving.Pipes, drifts: map[string][]reconcile.FieldChange{}}
}

// propose gives up as soon as ctx ends.
func (pr *proposer) propose(ctx context.Context) (proposal, error) {
	return await.Result(ctx, func() (proposal, error) {
		p, request := pr.project, pr.request
		base := p.store.Snapshot()
		d := &draft{proposer: pr, proposal: proposal{base: base, next: base.Clone(), leases: p.shared.Leases.Draft(p.ID)}}
		keepsCallers := len(request.Caller) == 0 && len(base.Caller) > 0
		request.Spec, request.Caller = orApplied(base.State, request.Spec, request.Caller)
		taken, err := d.next.Take(request, p.shared.Kinds.Traits)
		if err != nil {
			return proposal{}, err
		}
		d.scope = taken.Scope
		d.next.ChangeInherit(request.Inherit, d.scope)
		if !keepsCallers {
			d.next.ChangeCaller(request.Caller, desired.Set(d.scope))
		}
		err = d.resolve(ctx, taken)
		return d.proposal, err
	})
}

// A draft is a proposal in the making.
type draft struct {
	*proposer
	proposal
	resolver    *resolver.Resolver
	have        map[string]reconcile.Observed
	definitions map[string]kind.Definition
}

func (d *draft) resolve(ctx context.Context, taken desired.Taken) error {
	resolving := d.project.resolving
	resolving.Pipes = d.pipes
	d.resolver = resolving.Resolver(d.next, d.leases)
	if err := d.resolver.CheckSize(d.scope); err != nil {
		return err
	}
	d.resolver.DropStaleLeases()
	d.have, d.definitions = d.resolver.Observed(), map[string]kind.Definition{}
	if d.request.Mode == api.ModeRestart {
		if err := d.next.CheckNeedsRun(taken.Named, d.have); err != nil {
			return err
		}
	}
	d.next.AskStarts(d.request.Mode, taken, d.have, time.Now(), d.project.shared.Kinds.Traits)

	d.leaveDeletedFolder()
	d.scope = append(d.scope, d.affectedReferrers()...)
	var refusals failures.List
	for _, id := range d.scope {
		if err := d.define(ctx, id); err != nil && d.refuses && api.Classify(err).Code == api.Refused {
			refusals.Add(fmt.Errorf("%s: %w", id, err))
		}
	}
	if err := cmp.Or(refusals.Err(), ctx.Err()); err != nil {
		return err
	}

	// What cannot start is blocked now, before its running predecessor is stopped for it.
	for _, change := range d.plan() {
		if definition, ok := d.definitions[change.ID]; ok && (change.Action == reconcile.Start || change.Action == reconcile.Restart) {
			d.next.SetTarget(change.ID, d.next.Wanted[change.ID].Resolved(definition.Fields, d.resolver.Obstacle(definition)))
		}
	}
	if err := d.checkRequirements(ctx); err != nil {
		return err
	}
	d.next.MarkRechecks(d.scope, d.plan(), d.have, d.project.shared.Kinds.Traits)
	d.changes = redact.Changes(d.plan())
	for i, change := range d.changes {
		// Every field differs between a resource and its stand-in.
		if isLent := d.next.Wanted[change.ID].Loan != nil; isLent != d.have[change.ID].Lent && d.next.IsWanted(change.ID) {
			d.changes[i].Fields, d.changes[i].Reason = []reconcile.FieldChange{}, "its loan begins or ends"
		}
	}
	d.gatherNotes()
	d.gatherStandalone()
	return nil
}

func (d *draft) gatherStandalone() {
	d.standalone = map[string]kind.Definition{}
	isToAResource := func(reference spec.Reference) bool { return reference.Resource != "" }
	for _, change := range d.changes {
		definition, isDefined := d.definitions[change.ID]
		startsNow := isDefined && change.Action == reconcile.Start && d.next.Wanted[change.ID].Blocked == ""
		if startsNow && len(definition.Needs) == 0 && !slices.ContainsFunc(definition.References(), isToAResource) {
			d.standalone[change.ID] = definition
		}
	}
}

// checkRequirements fails an apply that would start something. A plan alone runs no program, so it is not checked.
func (d *draft) checkRequirements(ctx context.Context) error {
	starts := func(change reconcile.Change) bool {
		return change.Action != reconcile.Stop && change.Action != reconcile.Forget && change.Action != reconcile.Update
	}
	if !d.refuses || len(d.next.Spec.Requires) == 0 || !slices.ContainsFunc(d.plan(), starts) {
		return nil
	}
	var unmet []string
	for _, finding := range requires.Check(ctx, d.resolver.Scope) {
		if finding.Remedy != "" {
			unmet = append(unmet, fmt.Sprintf("%s %s; %s", finding.Name, finding.Detail, finding.Remedy))
		}
	}
	if len(unmet) == 0 {
		return nil
	}
	return fmt.Errorf("nothing was started, since the file requires what is not here:\n  %s", strings.Join(unmet, "\n  "))
}

// leaveDeletedFolder restarts what was started in a folder that has since been made anew.
func (d *draft) leaveDeletedFolder() {
	d.next.Folder = checkout.Stamp(d.project.Location().Dir)
	if d.base.Folder == "" || d.next.Folder == "" || d.base.Folder == d.next.Folder {
		return
	}
	for _, resource := range d.next.Spec.Resources {
		got, traced := d.have[resource.ID]
		if traced && resource.StandIn == "" && d.project.shared.Kinds.Outline(resource).Repo != "" {
			d.next.AskRestart(resource.ID, got.Generation)
		}
	}
}

// gatherNotes says once what holds for several resources.
func (d *draft) gatherNotes() {
	places := map[string]int{}
	for _, id := range d.scope {
		if d.next.Wanted[id].Blocked != "" {
			continue
		}
		for _, text := range d.resolver.Advise(d.definitions[id]) {
			if _, said := places[text]; !said {
				places[text] = len(d.notes)
				d.notes = append(d.notes, api.Note{Text: text})
			}
			note := &d.notes[places[text]]
			note.IDs = append(note.IDs, id)
		}
	}
}

// affectedReferrers returns what runs outside the scope and refers to a value that the
// apply changes, such as a port. Left alone, it would go on with a dead address.
func (d *draft) affectedReferrers() (ids []string) {
	inScope := desired.Set(d.scope)
	before := sync.OnceValue(func() *resolver.Resolver { return d.project.dryResolver(d.base.State) })
	for _, resource := range d.next.Spec.Resources {
		if inScope[resource.ID] || !d.next.IsWanted(resource.ID) {
			continue
		}
		changes := func(reference spec.Reference) bool {
			return inScope[reference.Resource] && before().ValueOf(resource.ID, reference) != d.resolver.ValueOf(resource.ID, reference)
		}
		if slices.ContainsFunc(resource.References(), changes) {
			ids = append(ids, resource.ID)
		}
	}
	return ids
}

// define sets the target of one resource, and returns what blocks it.
func (d *draft) define(ctx context.Context, id string) error {
	definition, err := d.resolver.Define(d.next.Spec.Resource(id))
	target := d.next.Wanted[id].Resolved(definition.Fields, err)
	if got := d.have[id]; err == nil && got.Live {
		if _, asked := d.drifts[id]; !asked {
			d.drifts[id] = d.resolver.Drift(ctx, definition)
		}
		got.Drift = d.drifts[id]
		if len(got.Drift) > 0 {
			d.have[id], target.Recheck = got, "its contents differ from the file"
		}
	}
	d.next.SetTarget(id, target)
	d.definitions[id] = definition
	return err
}

// plan returns the changes that are this apply's to tell of.
func (d *draft) plan() []reconcile.Change {
	visible := maps.Clone(d.have)
	maps.DeleteFunc(visible, func(id string, _ reconcile.Observed) bool { return d.next.Kept[id] })
	return slices.DeleteFunc(reconcile.Plan(d.next.Targets(d.project.shared.Kinds.Traits), visible), func(change reconcile.Change) bool {
		_, inScope := d.definitions[change.ID]
		return !inScope && len(d.request.Names) > 0 && d.next.IsWanted(change.ID) == d.base.IsWanted(change.ID)
	})
}
