// Package spec turns a paddock.yaml into a validated, typed Project.
//
// The types here are also a stored format: the supervisor keeps the last
// applied Project as JSON. A field added later must therefore mean "as before"
// when it is absent.
package spec

import (
	"sync/atomic"
	"time"
)

// A Project is a whole file with the schema's defaults filled in. It comes
// from the text alone: paths are as written and references are not expanded.
type Project struct {
	// Name is empty when the file gives none.
	Name string `json:"name,omitempty"`
	// Environment holds the top-level env, env_file and path.
	Environment  Environment   `json:"environment,omitzero"`
	Applications []Application `json:"applications,omitempty"`
	// Resources are in the order of the file.
	Resources []*Resource `json:"resources,omitempty"`
	Check     []Step      `json:"check,omitempty"`
	Release   []Step      `json:"release,omitempty"`

	Tasks []Task `json:"tasks,omitempty"`
	// Profiles holds the sorted ids of each.
	Profiles map[string][]string `json:"profiles,omitempty"`
	Requires []Requirement       `json:"requires,omitempty"`
	Included []Included          `json:"included,omitempty"`
	// Sources lists the other files that it was read from or would be, from the project's folder.
	Sources []string `json:"sources,omitempty"`
	HTTPS   bool     `json:"https,omitempty"`
	// SleepAfter is zero when the file gives none. See IdleLimit.
	SleepAfter time.Duration `json:"sleep_after,omitempty"`
	// Worktrees is nil when the file has no such key.
	Worktrees *Worktrees `json:"worktrees,omitempty"`
	// Linked is set only with Worktrees, and only in a linked worktree.
	Linked *Linked `json:"linked,omitempty"`

	// positions caches a map from id to index in Resources.
	positions atomic.Value
}

// An Application groups processes, whose ids start with its name.
type Application struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source is as in a Resource.
	Source string `json:"source,omitempty"`
}

// A Resource is one thing that paddock keeps in its declared state. It stands
// alone: what it inherits from its application and project is merged in.
// The one of Process, Postgres, Container and DevDaemon that matches Kind is set, or
// Keys for a kind that Register added.
type Resource struct {
	// ID is "name" or "application/name".
	ID          string `json:"id"`
	Kind        string `json:"kind"`
	Description string `json:"description,omitempty"`
	// Source is the Included.File that declares it, from whose folder its paths count. It is empty for the project's own file.
	Source string `json:"source,omitempty"`
	// ReplicaOf is the name that stands for it and the other replicas, if it is one.
	ReplicaOf string `json:"replica_of,omitempty"`
	// Enabled is false when the resource or its application is disabled.
	Enabled bool `json:"enabled,omitempty"`
	// EnabledInApplication is true when only its application is disabled, so
	// that naming or needing the application still includes the resource.
	EnabledInApplication bool `json:"enabled_in_application,omitempty"`
	Optional             bool `json:"optional,omitempty"`
	// Needs holds sorted, distinct resource ids; applications are expanded.
	Needs []string `json:"needs,omitempty"`
	// Ports are sorted by name, so the main one comes first.
	Ports []Port `json:"ports,omitempty"`
	// Hostname, if set, is the first part of the name under which its main port is served.
	Hostname string `json:"hostname,omitempty"`
	// StandIn is set for what a linked worktree does not run itself.
	StandIn string `json:"stand_in,omitempty"`

	Process   *Process   `json:"process,omitempty"`
	Postgres  *Postgres  `json:"postgres,omitempty"`
	DevDaemon *DevDaemon `json:"dev_daemon,omitempty"`
	Container *Container `json:"container,omitempty"`
	// Keys holds the keys that have no field above, with their defaults. A value is
	// a map[string]any, a []any, nil, or a string, which is the text of a Template.
	// What the schema takes only as a boolean or a whole number has one spelling.
	Keys map[string]any `json:"keys,omitempty"`
}

// A Port is fixed when Fixed is set, and leased otherwise.
type Port struct {
	// Name is empty for `port`, and the key for an entry of `ports`.
	Name   string `json:"name,omitempty"`
	Fixed  int    `json:"fixed,omitempty"`
	Prefer int    `json:"prefer,omitempty"`
}

// An Environment is the merged env, env_file and path of a project,
// application and process or step.
type Environment struct {
	// Files are in reading order: the project's first, and later ones win.
	Files []EnvFile `json:"files,omitempty"`
	// Variables are sorted by name, each from its innermost declaration.
	Variables []Variable `json:"variables,omitempty"`
	// Path is in search order: the innermost entries first.
	Path []Path `json:"path,omitempty"`
}

// A Variable is one entry of env.
type Variable struct {
	Name  string   `json:"name"`
	Value Template `json:"value,omitempty"`
	// Unset is true for `NAME: null`.
	Unset bool `json:"unset,omitempty"`
	// Borrowed is true if it was written in Options.OverrideFrom.
	Borrowed bool `json:"borrowed,omitempty"`
}

// An EnvFile is one entry of env_file.
type EnvFile struct {
	Path
	Required bool `json:"required,omitempty"`
	// Format is FormatNode, FormatForeman, or empty for docker compose's.
	Format string `json:"format,omitempty"`
}

// A Path is a path as written, with the repo in force where it was written.
// Repo resolves against the project's folder, and Path against Repo.
type Path struct {
	Repo Template `json:"repo"`
	Path Template `json:"path"`
}

// A Command is a shell string or a list of arguments; the zero value is none.
type Command struct {
	Shell Template   `json:"shell,omitempty"`
	Args  []Template `json:"args,omitempty"`
}

// IsZero reports whether no command was given.
func (c Command) IsZero() bool { return c.Shell == "" && len(c.Args) == 0 }

// A Step is one entry of a pipeline: a command, a built-in or a parallel group.
type Step struct {
	// Name defaults to Uses for a built-in.
	Name     string         `json:"name,omitempty"`
	Run      Command        `json:"run,omitzero"`
	Uses     string         `json:"uses,omitempty"`
	With     map[string]any `json:"with,omitempty"`
	Parallel []Step         `json:"parallel,omitempty"`

	Dir         Template      `json:"dir,omitempty"`
	Environment Environment   `json:"environment,omitzero"`
	Needs       []string      `json:"needs,omitempty"`
	Inputs      []string      `json:"inputs,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"`
	Public      bool          `json:"public,omitempty"`
}
