package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// Past these a graph cannot be read, and Mermaid soon refuses to draw it.
const (
	mostNodes = 60
	mostEdges = 200
)

// A need is an edge from a resource to one that it needs.
type need struct{ from, to string }

func needsOf(project *spec.Project, ids map[string]bool) map[need]bool {
	needs := map[need]bool{}
	if project != nil {
		for _, resource := range project.Resources {
			ids[resource.ID] = true
			for _, id := range resource.Needs {
				needs[need{resource.ID, id}] = true
			}
		}
	}
	return needs
}

// graph draws the needs, marking what changed. Ids hold only letters, digits, _, - and /.
func (c Comment) graph() string {
	ids := map[string]bool{}
	before, after := needsOf(c.Before, ids), needsOf(c.After, ids)
	classes := map[string]string{}
	for _, change := range c.Changes {
		if isResource := spec.SectionOf(change.Kind).Key != ""; isResource {
			ids[change.ID], classes[change.ID] = true, graphClass(change.Action)
		}
	}
	edges := maps.Clone(after)
	maps.Copy(edges, before)
	if len(ids) > mostNodes || len(edges) > mostEdges {
		// Only what changed, and its neighbours.
		maps.DeleteFunc(edges, func(edge need, _ bool) bool { return classes[edge.from]+classes[edge.to] == "" })
		maps.DeleteFunc(ids, func(id string, _ bool) bool { return classes[id] == "" })
		for edge := range edges {
			ids[edge.from], ids[edge.to] = true, true
		}
	}
	if len(classes) == 0 || len(ids) > mostNodes || len(edges) > mostEdges {
		return ""
	}
	var text strings.Builder
	text.WriteString("```mermaid\nflowchart LR\n")
	nodes := map[string]string{}
	for i, id := range slices.Sorted(maps.Keys(ids)) {
		nodes[id] = fmt.Sprint("n", i)
		if classes[id] == "" {
			fmt.Fprintf(&text, "  %s[\"%s\"]\n", nodes[id], id)
		} else {
			fmt.Fprintf(&text, "  %s[\"%s (%s)\"]:::%[3]s\n", nodes[id], id, classes[id])
		}
	}
	var lines []string
	for edge := range edges {
		arrow := "-->"
		if !after[edge] {
			arrow = "-.->"
		} else if c.Before != nil && !before[edge] {
			arrow = "==>"
		}
		lines = append(lines, fmt.Sprintf("  %s %s %s\n", nodes[edge.from], arrow, nodes[edge.to]))
	}
	slices.Sort(lines)
	return text.String() + strings.Join(lines, "") +
		"  classDef added stroke:#2da44e,stroke-width:3px\n" +
		"  classDef changed stroke:#d4a72c,stroke-width:3px\n" +
		"  classDef removed stroke:#cf222e,stroke-width:2px,stroke-dasharray:4\n" +
		"```\n\nAn arrow points to what is needed. A thick one is new, and a dotted one is gone.\n"
}
