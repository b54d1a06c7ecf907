package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/template"
	"github.com/paddock-run/paddock/spec"
)

// A stack is the services of a docker compose file, on their way into a draft.
type stack struct {
	*draft
	composeFile
	services []*service
	// byHost holds each service under every name by which the others reach it.
	byHost map[string]*service
	// known holds the values of .env, or else of its example.
	known map[string]string
}

// A service becomes a container, or the native kind or preset that its image stands for.
type service struct {
	*stack
	// process holds its name, its comments and what every kind has.
	*process
	declaredName string
	keys         map[string]any
	read         map[string]bool
	// at is the place of the key that was last taken.
	at place
	// native is "postgres" or a preset, and empty for a container.
	native string
	ports  []publishedPort
	body   any
	// database is that of a cluster's url.
	user, database string
}

func readDockerCompose(d *draft, text string) error {
	file, err := loadComposeFile(d, text)
	if err != nil {
		return err
	}
	s := &stack{draft: d, composeFile: file, byHost: map[string]*service{}, known: d.addDotenv(composeFormat)}
	if s.known == nil {
		s.known, _ = spec.ReadEnvFile(filepath.Join(d.sourceDir, ".env.example"), nil)
	}
	if err := s.gather(); err != nil {
		return err
	}
	if name := textOf(file.values["name"]); !strings.Contains(name, "$") {
		d.top.Name = literal(name)
	}
	for _, step := range []func(*service){(*service).identify, (*service).readNeeds, (*service).convertNative, (*service).convertContainer, (*service).reportRest} {
		for _, one := range s.services {
			step(one)
		}
	}
	d.stack = s
	d.remarks = append(d.remarks, "Unlike under compose, what fails is restarted, `needs` waits until it is ready, and ports are open to this machine only.")
	return nil
}

func (s *stack) gather() error {
	declared, seen := mapAt(s.values, "services"), map[string]bool{}
	if len(declared) > maxProcesses {
		return s.tooManyProcesses()
	}
	var named []*process
	for _, name := range s.order {
		keys := mapAt(declared, name)
		if _, exists := declared[name]; seen[name] || !exists {
			continue
		}
		seen[name] = true
		at := s.places["services."+name]
		if keys["image"] == nil && keys["build"] == nil {
			s.noteAt(at, `%q is left out: it has neither "image" nor "build"`, name)
			continue
		}
		one := &service{stack: s, process: &process{name: name, line: at.line}, declaredName: name, keys: keys, read: map[string]bool{}}
		s.services, named, s.byHost[name] = append(s.services, one), append(named, one.process), one
	}
	if len(s.services) == 0 {
		return fmt.Errorf(`%s has nothing to convert: expected "services", each with an "image" or a "build"`, s.source)
	}
	s.settle(named)
	return nil
}

// take marks a key as carried over.
func (s *service) take(key string) any {
	s.read[key] = true
	s.at = cmp.Or(s.places["services."+s.declaredName+"."+key], s.places["services."+s.declaredName])
	return s.keys[key]
}

func (s *service) notef(format string, args ...any) { s.noteAt(s.at, format, args...) }

// value keeps the variables in a text as references.
func (s *service) value(text string) scalar {
	return s.referencesIn(text, func(format string, args ...any) { s.notef(format, args...) })
}

// fixed fills the variables in, for a key that takes no reference. It never reads the caller's own.
func (s *service) fixed(text string) string {
	filled, err := template.SubstituteWithOptions(text, func(name string) (string, bool) {
		value, found := s.known[name]
		if here, isFolder := map[string]string{"PWD": ".", "HOME": "~"}[name]; isFolder {
			return here, true
		}
		return value, found
	}, template.WithoutLogging)
	if err != nil {
		return ""
	}
	return filled
}

func (s *service) flag(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(s.fixed(textOf(s.take(key)))))
}

// path places one of the service's own as the written file needs it.
func (s *service) path(written string) scalar {
	if text := literal(written); isAnchored(text) {
		return text
	}
	placed := s.inBase(literal(path.Join(s.dirs[s.declaredName], written)))
	if strings.HasPrefix(string(placed), ".") && (placed == "." || placed == ".." || strings.HasPrefix(string(placed), "../")) {
		return placed
	}
	return scalar("./" + strings.TrimPrefix(string(placed), "./"))
}

// identify settles what the others must know of it: its kind, its ports and its other names.
func (s *service) identify() {
	if s.keys["build"] == nil && !s.keepContainers {
		s.native = nativeOf(s.fixed(textOf(s.keys["image"])))
	}
	s.readPorts()
	for _, alias := range append(s.aliases(), s.fixed(textOf(s.take("container_name")))) {
		if s.byHost[alias] == nil && alias != "" {
			s.byHost[alias] = s
		}
	}
	active := strings.Split(s.known["COMPOSE_PROFILES"], ",")
	profiles := textsOf(s.take("profiles"))
	for _, profile := range profiles {
		s.addToProfile(profile, s.name)
	}
	if len(profiles) > 0 && !slices.ContainsFunc(profiles, func(profile string) bool { return slices.Contains(active, profile) }) {
		s.Enabled = new(false)
	}
}

func (s *service) aliases() (aliases []string) {
	networks, _ := s.take("networks").(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		aliases = append(aliases, textsOf(mapAt(networks, name)["aliases"])...)
	}
	return aliases
}

func (s *service) readNeeds() {
	conditions, _ := s.keys["depends_on"].(map[string]any)
	for _, written := range slices.Concat(textsOf(s.take("links")), textsOf(s.take("depends_on"))) {
		name, alias, _ := strings.Cut(written, ":")
		other, options := s.byHost[name], mapAt(conditions, name)
		switch {
		case other == nil || other == s:
			s.notef("the dependency on %q is left out: this file has no such service to run", name)
		case other.Enabled != nil && s.Enabled == nil && options["required"] == "false":
			s.notef("the dependency on %q is left out: it is not required, and to need it would start it", name)
		case !slices.Contains(s.Needs, scalar(other.name)):
			s.Needs = append(s.Needs, scalar(other.name))
			other.Once = other.Once || other.native == "" && options["condition"] == "service_completed_successfully"
		}
		if alias != "" && other != nil {
			s.byHost[alias] = other
		}
	}
}

func (s *service) reportRest() {
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		if s.read[key] || strings.HasPrefix(key, "x-") || s.take(key) == nil {
			continue
		}
		reason := "paddock has nothing that matches it here"
		switch {
		case s.native != "":
			reason = "it is no container any more"
		case key == "network_mode":
			reason = "a project's containers share one network, and reach this machine by a reference such as ${{ ID.url }}"
		case key == "logging":
			reason = "paddock keeps the logs itself; see `paddock logs`"
		}
		s.notef("%q is left out: %s", key, reason)
	}
}

// joinProcesses has what runs natively wait for the services, and find them where .env had them.
func (s *stack) joinProcesses() {
	var needs []scalar
	for _, one := range s.services {
		if one.Enabled == nil && one.keys["build"] == nil {
			needs = append(needs, scalar(one.name))
		} else if one.Enabled == nil {
			s.noteAt(s.places["services."+one.declaredName], "%q is built here; if a process is the same application, give one of them `enabled: false`", one.name)
		}
	}
	for _, p := range s.processes {
		p.Needs = slices.Concat(p.Needs, needs)
		linked := s.localHosts()
		for name, value := range s.known {
			if reference, found := s.localAddress(value); found {
				linked[scalar(name)] = reference
			}
		}
		maps.Copy(linked, p.Env)
		p.Env = linked
	}
}
