package spec

import (
	"fmt"
	"slices"
)

// KindDevDaemon is the Resource.Kind of an entry of `dev_daemons`.
const KindDevDaemon = "dev_daemon"

var devDaemonKind = &kind{
	Section: Section{
		Key:        "dev_daemons",
		Kind:       KindDevDaemon,
		References: map[string]Safety{"port": ShellSafe, "host": ShellSafe, "url": ShellSafe, "dir": Plain},
	},
	build:        buildDevDaemon,
	templates:    templatesInDevDaemon,
	checkPort:    checkDevDaemonPort,
	checkProject: checkDaemonUsers,
}

// A DevDaemon is an isolated Paseo daemon.
type DevDaemon struct {
	Workspace Template   `json:"workspace,omitempty"`
	Plugins   []Template `json:"plugins,omitempty"`
	FakeAgent bool       `json:"fake_agent,omitempty"`
	KeepHome  bool       `json:"keep_home,omitempty"`
}

func templatesInDevDaemon(r *Resource) []Template {
	if r.DevDaemon == nil {
		return nil
	}
	return append([]Template{r.DevDaemon.Workspace}, r.DevDaemon.Plugins...)
}

func buildDevDaemon(b *builder, d *declaration, s scope, r *Resource) {
	node := d.Value
	r.DevDaemon = &DevDaemon{
		Workspace: b.template(node.Get("workspace"), s),
		Plugins:   b.templates(node.Get("plugins"), s),
		FakeAgent: node.Get("fake_agent").Bool(),
		KeepHome:  node.Get("keep_home").Bool(),
	}
	b.derive(d.id+".dir", r.DevDaemon.Workspace, node.Get("workspace"))
}

const firstUnprivilegedPort = 1024

func checkDevDaemonPort(number int) error {
	if number < firstUnprivilegedPort {
		return fmt.Errorf("a dev daemon cannot use a port under %d; choose another, or auto", firstUnprivilegedPort)
	}
	return nil
}

// steeringVariables tell Paseo's programs which daemon to talk to.
var steeringVariables = []string{"PASEO_HOME", "PASEO_HOST", "PASEO_LISTEN"}

// checkDaemonUsers keeps whatever needs a dev daemon from being aimed at another, such as the real one.
func checkDaemonUsers(b *builder, project *Project) {
	isDaemon := func(id string) bool { r := project.Resource(id); return r != nil && r.Kind == KindDevDaemon }
	check := func(environment Environment, needs []string) {
		for _, variable := range environment.Variables {
			if at, steers := b.steering[variable]; steers && slices.ContainsFunc(project.WithNeeds(needs), isDaemon) {
				b.Errorf(at, "%s would lead away from the dev daemon that this needs; remove it, since paddock sets PASEO_HOME itself", variable.Name)
				delete(b.steering, variable)
			}
		}
	}
	for _, resource := range project.Resources {
		if resource.Process != nil {
			check(resource.Process.Environment, resource.Needs)
		}
	}
	for _, stage := range slices.Concat(project.Check, project.Release) {
		for _, step := range append(slices.Clone(stage.Parallel), stage) {
			check(step.Environment, step.Needs)
		}
	}
}
