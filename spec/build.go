package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A builder turns a tree that the schema has passed over into a Project, and
// checks on the way what a schema cannot say.
type builder struct {
	*yamltree.Report
	options Options
	names   namespace
	// needs and derivations are the two graphs that must have no cycle.
	needs, derivations graph
	portClaims         []portClaim
	// localAddresses are the values that spell out a port on this machine.
	localAddresses []*yamltree.Node
	// steering holds where each variable is set that aims Paseo at a daemon.
	steering map[Variable]yamltree.Position
	// hostnames maps each label to the id that has it.
	hostnames map[string]string
	// expanded counts the entries that inheritance and applications multiply.
	expanded int
}

// A scope is what a value inherits from where it is written.
type scope struct {
	// source is as in a Resource.
	source      string
	application string
	repo        Template
	// repoNode is where repo was written.
	repoNode    *yamltree.Node
	environment Environment
	tty         bool
}

// build takes the tree that the includer has merged.
func build(root *yamltree.Node, in *includer) *Project {
	kinds := in.kinds
	b := &builder{Report: in.Report, options: in.options, names: newNamespace(root, kinds, in.Report), steering: map[Variable]yamltree.Position{}}
	b.hostnames, b.names.unreadable = map[string]string{}, b.names.unreadable || in.incomplete
	project := &Project{Name: root.Get("name").String(), Sources: in.sources}
	// scopes is by top-level name.
	scopes := map[string]scope{}
	top := b.addPart(project, in.parts[0], scopes)
	project.Environment = top.environment
	for _, p := range in.parts[1:] {
		p.Environment = b.addPart(project, p, scopes).environment
		project.Included = append(project.Included, p.Included)
	}
	for _, d := range b.names.declared {
		project.Resources = append(project.Resources, b.resource(d, scopes[cmp.Or(d.application.Key, d.replicaOf, d.id)]))
	}
	project.Profiles, project.Tasks = b.profiles(root.Get("profiles"), project), b.tasks(root.Get("tasks"), top)
	project.Worktrees = b.worktrees(root.Get("worktrees"), project)
	project.HTTPS, project.SleepAfter = root.Get("https").Bool(), b.positiveDuration(root, "sleep_after")
	b.warnAboutSleep(root)
	project.Check = b.pipeline(project, "check", root.Get("check"), top)
	project.Release = b.pipeline(project, "release", root.Get("release"), top)

	b.checkCycles()
	b.checkPortClaims(project)
	for _, k := range kinds {
		if k.checkProject != nil {
			k.checkProject(b, project)
		}
	}
	b.warnAboutLocalAddresses()
	return project
}

// addPart takes in a file's applications and requirements, and notes what each of its names inherits. It returns its own scope.
func (b *builder) addPart(project *Project, p *part, scopes map[string]scope) scope {
	top := scope{source: p.File, repo: ".", tty: p.root.Get("tty").Bool()}
	top.environment = b.environment(p.root, top)
	project.Requires = append(project.Requires, b.requirements(p)...)
	for _, section := range p.root.Pairs() {
		if knownKinds().under(section.Key) != nil {
			for _, entry := range section.Value.Pairs() {
				scopes[entry.Key] = top
			}
		}
	}
	for _, entry := range p.root.Get("applications").Pairs() {
		project.Applications = append(project.Applications, Application{Name: entry.Key, Description: entry.Value.Get("description").String(), Source: p.File})
		s := scope{source: p.File, application: entry.Key, repoNode: entry.Value.Get("repo"), environment: top.environment, tty: top.tty}
		if tty := entry.Value.Get("tty"); tty.Written() {
			s.tty = tty.Bool()
		}
		s.repo = b.template(s.repoNode, s)
		s.environment = b.environment(entry.Value, s)
		scopes[entry.Key] = s
	}
	return top
}

func (b *builder) resource(d *declaration, s scope) *Resource {
	node := d.Value
	enabled := node.Get("enabled").Bool()
	// One that is in doubt counts as disabled, so that its ports clash with none.
	applicationEnabled := d.application.Value.Get("enabled")
	applicationDisabled := applicationEnabled != nil && !applicationEnabled.Bool()
	r := &Resource{
		ID:                   d.id,
		Kind:                 d.kind.Kind,
		Source:               s.source,
		ReplicaOf:            d.replicaOf,
		Description:          node.Get("description").String(),
		Enabled:              enabled && !applicationDisabled,
		EnabledInApplication: enabled && applicationDisabled,
		Optional:             node.Get("optional").Bool(),
		Needs:                b.resourceNeeds(d),
		Ports:                b.ports(d),
	}
	d.kind.build(b, d, s, r)
	if d.replica > 0 {
		b.numberReplica(d, r)
	}
	return r
}

// environment lays the env, env_file and path of node over those of its scope.
func (b *builder) environment(node *yamltree.Node, s scope) Environment {
	var own Environment
	files := node.Get("env_file").Elements()
	if single := node.Get("env_file"); single.Is(yamltree.Scalar) || single.Is(yamltree.Map) {
		files = []*yamltree.Node{single}
	}
	for _, file := range files {
		path, required, format := file, true, ""
		if file.Is(yamltree.Map) {
			path, required = file.Get("path"), file.Get("required").Bool()
			if named := file.Get("format").String(); named != "compose" {
				format = named
			}
		}
		own.Files = append(own.Files, EnvFile{Path: Path{Repo: s.repo, Path: b.template(path, s)}, Required: required, Format: format})
	}
	for _, entry := range node.Get("env").Pairs() {
		variable := Variable{Name: entry.Key, Value: b.template(entry.Value, s), Unset: entry.Value.Is(yamltree.Null)}
		variable.Borrowed = b.options.OverrideFrom != "" && entry.Value != nil && entry.Value.File.Name == b.options.OverrideFrom
		own.Variables = append(own.Variables, variable)
		b.hintAtShellSyntax(entry.Value)
		if !variable.Unset && slices.Contains(steeringVariables, variable.Name) {
			b.steering[variable] = entry.KeyAt
		}
	}
	for _, path := range b.templates(node.Get("path"), s) {
		own.Path = append(own.Path, Path{Repo: s.repo, Path: path})
	}

	outer := s.environment
	if node == nil || !b.expand(node.Position, len(outer.Files)+len(outer.Variables)+len(outer.Path)) {
		return own
	}
	variables := slices.Concat(own.Variables, outer.Variables)
	slices.SortStableFunc(variables, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return Environment{
		Files:     slices.Concat(outer.Files, own.Files),
		Variables: slices.CompactFunc(variables, func(a, b Variable) bool { return a.Name == b.Name }),
		Path:      slices.Concat(own.Path, outer.Path),
	}
}

var shellReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:?-([^}']*))?\}`) })

// hintAtShellSyntax gives paddock's spelling of a ${NAME} or ${NAME:-default}, which no shell expands here.
func (b *builder) hintAtShellSyntax(value *yamltree.Node) {
	if !strings.Contains(value.String(), "${") {
		return
	}
	if match := shellReference().FindStringSubmatch(value.Text); match != nil && match[2] == "" {
		b.Hintf(value.Position, "${%s} stays as typed; to use that variable, write ${{ env.%[1]s }}", match[1])
	} else if match != nil {
		b.Hintf(value.Position, "${%s…} stays as typed; to use that variable, write ${{ env.%[1]s || '%s' }}", match[1], match[3])
	}
}

// expand counts entries that a short text multiplies, as aliases do, and reports
// whether they are within the same limit.
func (b *builder) expand(at yamltree.Position, entries int) bool {
	if b.expanded > yamltree.MaxNodes {
		return false
	}
	if b.expanded += entries; b.expanded > yamltree.MaxNodes {
		b.Errorf(at, "inherited variables and needed applications come to more than 1,000,000 entries, which is the limit")
	}
	return b.expanded <= yamltree.MaxNodes
}

func (b *builder) duration(node *yamltree.Node) time.Duration {
	if !node.Is(yamltree.Scalar) {
		return 0
	}
	duration, err := time.ParseDuration(node.Text)
	if err != nil {
		b.Errorf(node.Position, "the duration %s is too long; the longest is about 290 years", node.Text)
	}
	return duration
}

// positiveDuration refuses zero, which in a Project means that none was given.
func (b *builder) positiveDuration(parent *yamltree.Node, key string) time.Duration {
	node := parent.Get(key)
	if duration, err := time.ParseDuration(node.String()); err == nil && duration == 0 {
		b.Errorf(node.Position, "%q must be longer than 0; leave it out for the default", key)
	}
	return b.duration(node)
}

func (b *builder) globs(list *yamltree.Node) []string {
	var globs []string
	for _, item := range list.Elements() {
		switch pattern := strings.TrimPrefix(item.String(), "!"); {
		case !item.Is(yamltree.Scalar):
		case strings.Contains(pattern, referenceOpen):
			b.Errorf(item.Position, "a glob cannot hold a reference; write it relative to the repo")
		case pattern == "" || !doublestar.ValidatePattern(pattern):
			b.Errorf(item.Position, "%q is not a valid glob; close each [ and {, or escape it with a backslash", item.Text)
		}
		globs = append(globs, item.String())
	}
	return globs
}

func sortedByKey(node *yamltree.Node) []yamltree.Entry {
	return slices.SortedFunc(slices.Values(node.Pairs()), func(a, b yamltree.Entry) int { return strings.Compare(a.Key, b.Key) })
}

func keysOf(node *yamltree.Node) []string {
	var keys []string
	for _, entry := range node.Pairs() {
		keys = append(keys, entry.Key)
	}
	return keys
}
