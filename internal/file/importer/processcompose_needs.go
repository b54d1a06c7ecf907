package importer

import (
	"github.com/paddock-run/paddock/internal/file/yamlnode"
	"github.com/paddock-run/paddock/spec"
)

const (
	whenStarted   = "process_started"
	whenEnded     = "process_completed"
	whenSucceeded = "process_completed_successfully"
)

type dependency struct {
	from, on  *instance
	condition string
	line      int
}

// linkDependencies turns conditions, which process-compose puts on each edge,
// into what paddock puts on the process that is needed.
func (r *processComposeReader) linkDependencies() {
	dependencies := r.readDependencies()
	mustSucceed := map[*instance]bool{}
	for _, d := range dependencies {
		d.from.Needs = append(d.from.Needs, scalar(d.on.name))
		d.on.Once = d.on.Once || d.condition == whenEnded || d.condition == whenSucceeded
		mustSucceed[d.on] = mustSucceed[d.on] || d.condition == whenSucceeded
	}
	for _, d := range dependencies {
		switch {
		case d.condition == whenEnded && mustSucceed[d.on]:
			r.notef(d.line, "%q now has to succeed first, not only end, since another process asks that of it", d.on.declaredName)
		case d.condition == whenEnded:
			d.on.Optional = true
		case d.on.Once && d.condition != whenSucceeded && !d.on.isDaemon:
			r.notef(d.line, "%q is a job, so this now waits until it has ended", d.on.declaredName)
		case d.condition == whenStarted && (!d.on.Ready.IsZero() || d.on.Port.Prefer != 0):
			r.notef(d.line, "this now waits until %q is ready, not only started", d.on.declaredName)
		}
	}
	for _, p := range r.instances {
		p.settleJob()
	}
}

func (p *instance) settleJob() {
	if p.Optional {
		p.comments = append(p.comments, "It is optional: what needs it starts even if it fails.")
	}
	switch {
	case !p.Once && p.Port.Prefer != 0:
		p.comments = append(p.comments, portComment)
	case !p.Once:
	case p.Restart == spec.RestartNo:
		p.Restart = ""
	case p.Restart == spec.RestartAlways:
		p.Restart = spec.RestartOnFailure
		p.notef(p.restartLine, `"always" became "on-failure": this is a job, which is not run again once it has succeeded`)
	}
}

func (r *processComposeReader) readDependencies() []dependency {
	named := map[string][]*instance{}
	for _, p := range r.instances {
		named[p.declaredName] = append(named[p.declaredName], p)
		if p.replicaName != p.declaredName {
			named[p.replicaName] = append(named[p.replicaName], p)
		}
	}
	var dependencies []dependency
	for _, p := range r.instances {
		for _, entry := range r.dependencyEntries(p.dependsOn) {
			condition := r.readCondition(entry)
			if len(named[entry.key]) == 0 {
				r.notef(entry.line, "the dependency on %q is left out: this file has no such process to run", entry.key)
			}
			r.spent += len(named[entry.key])
			if r.exhausted() {
				return nil
			}
			for _, target := range named[entry.key] {
				if target.Enabled != nil && p.Enabled == nil {
					r.notef(entry.line, "the dependency on %q is left out: it is disabled, and to need it would start it", entry.key)
				} else {
					dependencies = append(dependencies, dependency{p, target, condition, entry.line})
				}
			}
		}
	}
	return dependencies
}

// dependencyEntries also takes a list of names, as docker compose has it.
func (r *processComposeReader) dependencyEntries(f field) []field {
	if !f.is(yamlnode.List) {
		return r.mapping(f).fields
	}
	var entries []field
	for _, item := range r.items(f) {
		entries = append(entries, field{key: r.text(item), line: item.line})
	}
	return entries
}

func (r *processComposeReader) readCondition(f field) string {
	if !f.is(yamlnode.Scalar) {
		options := r.mapping(f)
		f = options.take("condition")
		r.reportRest(options)
	}
	switch condition := r.setting(f); condition {
	case whenStarted, whenEnded, whenSucceeded, "process_healthy", "process_log_ready":
		return condition
	case "":
	default:
		r.notef(f.line, "the condition %q is not known, and counts as %s", condition, whenStarted)
	}
	return whenStarted
}
