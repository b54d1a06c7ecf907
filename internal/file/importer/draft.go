package importer

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A draft is the file being written.
type draft struct {
	// source is the file that is being read, and sources are all so far.
	source, sourceDir string
	sources           []string
	outputDir         string
	keepContainers    bool
	// base is the source's folder, as seen from the written file.
	base string

	remarks   []string
	top       topLevel
	processes []*process
	// stack is nil unless a compose file was read.
	stack    *stack
	profiles map[scalar][]scalar
	// taken holds the names that are in use, in lower case.
	taken  map[string]bool
	footer string
	checks []step

	notes []Note
	noted map[Note]bool
}

type topLevel struct {
	Name    scalar    `yaml:"name,omitempty"`
	EnvFile []envFile `yaml:"env_file,omitempty"`
	Env     variables `yaml:"env,omitempty"`
}

type envFile struct {
	Path     scalar `yaml:"path"`
	Required bool   `yaml:"required"`
	Format   string `yaml:"format,omitempty"`
}

type variables map[scalar]scalar

type process struct {
	name     string
	line     int
	comments []string
	// isServer is true for a known database or cache.
	isServer bool

	Description scalar    `yaml:"description,omitempty"`
	Command     command   `yaml:"command"`
	Repo        scalar    `yaml:"repo,omitempty"`
	Dir         scalar    `yaml:"dir,omitempty"`
	Port        port      `yaml:"port,omitempty,flow"`
	Once        bool      `yaml:"once,omitempty"`
	Schedule    scalar    `yaml:"schedule,omitempty"`
	Replicas    int       `yaml:"replicas,omitempty"`
	Optional    bool      `yaml:"optional,omitempty"`
	Enabled     *bool     `yaml:"enabled,omitempty"`
	Needs       []scalar  `yaml:"needs,omitempty,flow"`
	EnvFile     scalar    `yaml:"env_file,omitempty"`
	Env         variables `yaml:"env,omitempty"`
	Ready       ready     `yaml:"ready,omitempty"`
	Restart     scalar    `yaml:"restart,omitempty"`
	MaxRestarts int       `yaml:"max_restarts,omitempty"`
	Stop        stop      `yaml:"stop,omitempty"`
	TTY         bool      `yaml:"tty,omitempty"`
}

type port struct {
	Prefer int `yaml:"prefer"`
}

type ready struct {
	HTTP     scalar  `yaml:"http,omitempty"`
	Log      scalar  `yaml:"log,omitempty"`
	Exec     command `yaml:"exec,omitempty"`
	Interval string  `yaml:"interval,omitempty"`
}

func (r ready) IsZero() bool { return r.HTTP == "" && r.Log == "" && r.Exec.IsZero() }

type stop struct {
	Command command `yaml:"command,omitempty"`
	Signal  string  `yaml:"signal,omitempty"`
	Target  string  `yaml:"target,omitempty"`
	Grace   string  `yaml:"grace,omitempty"`
}

type step struct {
	Name scalar `yaml:"name"`
	Run  scalar `yaml:"run"`
	Dir  scalar `yaml:"dir,omitempty"`
}

// notef says a thing once, however many replicas or aliases repeat it.
func (d *draft) notef(line int, format string, args ...any) {
	d.noteAt(place{d.source, line}, format, args...)
}

func (d *draft) noteAt(at place, format string, args ...any) {
	note := Note{cmp.Or(at.file, d.source), at.line, fmt.Sprintf(format, args...)}
	if d.noted == nil {
		d.noted = map[Note]bool{}
	}
	if !d.noted[note] {
		d.noted[note] = true
		d.notes = append(d.notes, note)
	}
}

func (d *draft) addToProfile(profile, name string) {
	if d.profiles == nil {
		d.profiles = map[scalar][]scalar{}
	}
	key := scalar(cmp.Or(strings.Trim(notInName().ReplaceAllString(profile, "-"), "-_"), "profile"))
	d.profiles[key] = append(d.profiles[key], scalar(name))
}

func (d *draft) tooManyProcesses() error {
	return fmt.Errorf("%s has more than 5,000 processes, which is all that a paddock.yaml may hold", d.source)
}

// repo is the source's folder, or nothing when that is the default.
func (d *draft) repo() scalar {
	switch {
	case d.base == ".":
		return ""
	case strings.HasPrefix(d.base, "~"):
		return literal("./" + d.base)
	}
	return literal(d.base)
}

// inBase places a path that is relative to the source's folder.
func (d *draft) inBase(relative scalar) scalar {
	joined := path.Join(string(d.repo()), string(relative))
	if strings.HasPrefix(joined, "~") {
		joined = "./" + joined
	}
	return scalar(joined)
}

var (
	validName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	notInName = lazy.Regexp(`[^A-Za-z0-9_-]+`)
)

// settleNames renames the processes whose names paddock does not allow.
func (d *draft) settleNames() { d.settle(d.processes) }

func (d *draft) settle(processes []*process) {
	if d.taken == nil {
		d.taken = map[string]bool{"env": true, "project": true}
	}
	taken := d.taken
	claim := func(name string) bool {
		folded := strings.ToLower(name)
		free := !taken[folded]
		taken[folded] = true
		return free
	}
	// Good names are claimed first, so that a renamed process displaces none.
	var unsettled []*process
	for _, p := range processes {
		if !validName().MatchString(p.name) || !claim(p.name) {
			unsettled = append(unsettled, p)
		}
	}
	suffixes := map[string]int{}
	for _, p := range unsettled {
		reason := "that name is reserved or taken, ignoring case"
		if !validName().MatchString(p.name) {
			reason = "a name has letters, digits, _ and -, and starts with a letter or digit"
		}
		stem := cmp.Or(strings.Trim(notInName().ReplaceAllString(p.name, "-"), "-_"), "process")
		name := stem
		for folded := strings.ToLower(stem); !claim(name); {
			suffixes[folded]++
			name = fmt.Sprintf("%s-%d", stem, suffixes[folded]+1)
		}
		d.notef(p.line, "%q is renamed to %q: %s", p.name, name, reason)
		p.name = name
	}
}
