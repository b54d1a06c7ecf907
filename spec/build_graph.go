package spec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// An edge is a dependency, with the place that declares it.
type edge struct {
	to string
	at yamltree.Position
}

// A graph keeps its vertices in the order of the file, so reports are stable.
type graph struct {
	vertices []string
	edges    map[string][]edge
}

func (g *graph) add(from string, edges ...edge) {
	if g.edges == nil {
		g.edges = map[string][]edge{}
	}
	g.vertices = append(g.vertices, from)
	g.edges[from] = append(g.edges[from], edges...)
}

// cycles calls found with cycles such as "a -> b -> a", and the edge that closes
// each: at most one for a vertex.
func (g *graph) cycles(found func(cycle string, at yamltree.Position)) {
	var trail []string
	placeInTrail, visited, reported := map[string]int{}, map[string]bool{}, map[string]bool{}
	var visit func(vertex string)
	visit = func(vertex string) {
		if visited[vertex] {
			return
		}
		visited[vertex], placeInTrail[vertex] = true, len(trail)
		trail = append(trail, vertex)
		for _, e := range g.edges[vertex] {
			if start, onTrail := placeInTrail[e.to]; onTrail && !reported[vertex] && !reported[e.to] {
				reported[vertex], reported[e.to] = true, true
				found(vertex+" -> "+strings.Join(trail[start:], " -> "), e.at)
			}
			visit(e.to)
		}
		trail = trail[:len(trail)-1]
		delete(placeInTrail, vertex)
	}
	for _, vertex := range g.vertices {
		visit(vertex)
	}
}

func (b *builder) checkCycles() {
	b.needs.cycles(func(cycle string, at yamltree.Position) {
		b.Errorf(at, "the needs form a cycle, so none of these can start: %s; remove one of them", cycle)
	})
	b.derivations.cycles(func(cycle string, at yamltree.Position) {
		b.Errorf(at, "the references form a cycle, so they have no value: %s; spell one of them out", cycle)
	})
}

// derive records that value, the ID.dir or ID.url of a resource, is made from
// template. A cluster's user and password count as part of its url.
func (b *builder) derive(value string, template Template, node *yamltree.Node) {
	for _, reference := range template.References() {
		switch {
		case reference.Resource != "" && reference.Field == "dir":
			b.derivations.add(value, edge{to: reference.Resource + ".dir", at: node.Position})
		case reference.Database != "" && reference.Field != "name":
			b.derivations.add(value, edge{to: reference.Resource + ".url", at: node.Position})
		}
	}
}

func (b *builder) resourceNeeds(d *declaration) []string {
	edges := b.resolveNeeds(d.Value.Get("needs"), strconv.Quote(d.id), d)
	b.needs.add(d.id, edges...)
	return targets(edges)
}

// resolveNeeds turns the names in the needs of self, which messages call subject,
// into ids.
func (b *builder) resolveNeeds(list *yamltree.Node, subject string, self *declaration) []edge {
	var edges []edge
	for _, item := range list.Elements() {
		name := item.String()
		target := b.names.lookup(name, self.application.Key)
		members, isApplication := b.names.members[name]
		if target == self && (b.names.byID[name] != nil || isApplication) {
			// Nothing needs itself, so backend/db can need the top-level db.
			target = b.names.byID[name]
		}
		switch replicas := b.names.replicasOf(name, self.application.Key); {
		case target != nil:
			edges = append(edges, edge{to: target.id, at: item.Position})
		case replicas != nil:
			if b.expand(item.Position, len(replicas)) {
				for _, replica := range replicas {
					edges = append(edges, edge{to: replica.id, at: item.Position})
				}
			}
		case isApplication && b.expand(item.Position, len(members)):
			for _, member := range members {
				if member != self && member.Value.Get("enabled").Bool() {
					edges = append(edges, edge{to: member.id, at: item.Position})
				}
			}
		case name != "" && !isApplication && !b.names.unreadable && !b.Full():
			b.Errorf(item.Position, "%s needs %q, which is not defined%s", subject, name, b.names.hint(name, self.application.Key))
		}
	}
	return edges
}

func targets(edges []edge) []string {
	var ids []string
	for _, e := range edges {
		ids = append(ids, e.to)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
