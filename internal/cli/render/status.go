//go:build unix

package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// Status returns a project's heading and a row for each resource.
func (s Style) Status(status api.Status, now time.Time) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s  %s\n", s.paint(bold, display.Inert(status.Project.Name)), s.paint(faint, display.Inert(status.Project.Path)))
	rows := [][]string{s.header("ID", "STATE", "PID", "PORT", "UPTIME", "CPU", "MEMORY", "RESTARTS", "")}
	for _, r := range status.Resources {
		uptime, cpu, memory := "", "", ""
		if r.StartedAt != nil {
			uptime = display.Duration(now.Sub(*r.StartedAt))
		}
		if r.CPUSeconds != nil && r.MemoryBytes != nil {
			cpu, memory = display.Duration(time.Duration(*r.CPUSeconds*float64(time.Second))), humanize.IBytes(*r.MemoryBytes)
		}
		row := []string{r.ID, s.paint(lookOf(r.State), string(r.State)), number(api.Value(r.PID)), portsOf(r), uptime, cpu, memory, number(r.Restarts)}
		for i, cell := range row {
			row[i] = cmp.Or(cell, s.paint(faint, "-"))
		}
		remark := display.Inert(api.Value(r.Reason))
		if r.PublicURL != nil {
			remark = strings.TrimSpace(s.paint(cyan, *r.PublicURL) + "  " + remark)
		}
		rows = append(rows, append(row, remark))
	}
	if len(rows) > 1 {
		display.Table(&text, rows)
	}
	return text.String()
}

// State returns one word for how a resource stands, in its colour.
func (s Style) State(r api.Resource) string {
	if r.Lent {
		return s.AsState(r.State, "lent")
	}
	return s.AsState(r.State, string(r.State))
}

// AsState gives text the colour of a state.
func (s Style) AsState(state reconcile.State, text string) string {
	return s.paint(lookOf(state), text)
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func portsOf(r api.Resource) string {
	return strings.TrimSpace(number(api.Value(r.Port)) + " " + namedPorts(r))
}

func namedPorts(r api.Resource) string {
	var named []string
	for _, name := range slices.Sorted(maps.Keys(r.Ports)) {
		named = append(named, fmt.Sprintf("%s=%d", name, r.Ports[name]))
	}
	return strings.Join(named, " ")
}

// detail is where a resource can be reached or, failing that, why it stands as it does.
func (s Style) detail(r api.Resource) string {
	if r.State != reconcile.Ready || r.Reason != nil {
		return display.Inert(api.Value(r.Reason))
	}
	address := s.paint(cyan, api.Value(r.URL))
	if r.URL == nil && r.Port != nil {
		address = "port " + number(*r.Port)
	}
	if r.PublicURL != nil {
		address = s.paint(cyan, *r.PublicURL) + "  " + s.paint(faint, api.Value(r.URL))
	}
	return strings.TrimSpace(address + "  " + s.paint(faint, namedPorts(r)))
}

// Summary lists resources with their URLs. A cause that several have failed of is left for Failures to say once.
func (s Style) Summary(resources []api.Resource) string {
	failedOf := map[string]int{}
	for _, r := range resources {
		if r.State == reconcile.Blocked || r.State == reconcile.Crashed {
			failedOf[api.Value(r.Reason)]++
		}
	}
	var rows [][]string
	for _, r := range resources {
		if failedOf[api.Value(r.Reason)] > 1 {
			r.Reason = nil
		}
		rows = append(rows, []string{s.mark(r.State, ""), r.ID, s.paint(lookOf(r.State), string(r.State)), s.detail(r)})
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

// mark is a sign for a state, shown on a terminal only.
func (s Style) mark(state reconcile.State, busy string) string {
	if !s.enabled {
		return ""
	}
	sign := "·"
	switch state {
	case reconcile.Ready, reconcile.Done:
		sign = "✓"
	case reconcile.Crashed, reconcile.Blocked, reconcile.Unhealthy:
		sign = "✗"
	case reconcile.Starting, reconcile.Stopping:
		sign = cmp.Or(busy, "…")
	}
	return s.paint(lookOf(state), sign)
}

// Failures names each root cause, with its last lines and what waits on it.
func (s Style) Failures(failures []api.Failure) string {
	var text strings.Builder
	for _, f := range byCause(failures) {
		label := s.paint(red, "error:")
		if f.Optional {
			label = s.paint(yellow, "warning:") + " optional"
		}
		verb := map[reconcile.State]string{reconcile.Crashed: " crashed", reconcile.Blocked: " is blocked", reconcile.Unhealthy: " is unhealthy"}[f.State]
		if len(f.ids) > 1 {
			verb = strings.Replace(verb, " is ", " are ", 1)
		}
		fmt.Fprintf(&text, "%s %s%s: %s\n", label, s.paint(bold, strings.Join(f.ids, ", ")), verb, display.Inert(f.Reason))
		for _, line := range f.Lines {
			fmt.Fprintf(&text, "  %s %s\n", s.paint(faint, "|"), WithoutControls(line))
		}
		if len(f.Waiting) > 0 {
			fmt.Fprintf(&text, "  waiting on it: %s\n", strings.Join(f.Waiting, ", "))
		}
	}
	return text.String()
}

// A cause is a failure that one or more resources have in common.
type cause struct {
	api.Failure
	ids []string
}

func byCause(failures []api.Failure) (causes []cause) {
	for _, f := range failures {
		i := slices.IndexFunc(causes, func(c cause) bool {
			return c.State == f.State && c.Reason == f.Reason && c.Optional == f.Optional && slices.Equal(c.Lines, f.Lines)
		})
		if i < 0 {
			causes = append(causes, cause{f, []string{f.ID}})
			continue
		}
		causes[i].ids = append(causes[i].ids, f.ID)
		causes[i].Waiting = slices.Compact(slices.Sorted(slices.Values(slices.Concat(causes[i].Waiting, f.Waiting))))
	}
	return causes
}

// Ports returns a row for each listener.
func (s Style) Ports(ports []api.Port) string {
	const longestCommand = 60
	rows := [][]string{s.header("PORT", "ADDRESS", "PID", "OWNER", "COMMAND")}
	for _, p := range ports {
		command := []rune(display.Inert(api.Value(p.Command)))
		if len(command) > longestCommand && len(ports) > 1 {
			command = append(command[:longestCommand-1], '…')
		}
		rows = append(rows, []string{number(p.Port), p.Address, cmp.Or(number(api.Value(p.PID)), "-"), s.owner(p), string(command)})
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

func (s Style) owner(p api.Port) string {
	if len(p.Candidates) == 0 {
		return s.paint(faint, p.Ownership)
	}
	first := p.Candidates[0]
	name := fmt.Sprintf("%s in %s", first.ID, display.Inert(first.Project))
	switch p.Ownership {
	case api.Managed:
		return fmt.Sprintf("%s (%s)", s.paint(green, name), first.Confidence)
	case api.Ambiguous:
		return fmt.Sprintf("%s: %s, or %d more (%s)", s.paint(yellow, p.Ownership), name, len(p.Candidates)-1, first.Confidence)
	default:
		return fmt.Sprintf("%s, like %s (%s)", p.Ownership, name, first.Confidence)
	}
}
