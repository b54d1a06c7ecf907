package importer

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/paddock-run/paddock/spec"
)

type container struct {
	Image      scalar                   `yaml:"image,omitempty"`
	Build      any                      `yaml:"build,omitempty"`
	Entrypoint *[]scalar                `yaml:"entrypoint,omitempty"`
	Command    []scalar                 `yaml:"command,omitempty"`
	Port       *publishedPort           `yaml:"port,omitempty,flow"`
	Ports      map[scalar]publishedPort `yaml:"ports,omitempty"`
	Scheme     string                   `yaml:"scheme,omitempty"`
	Once       bool                     `yaml:"once,omitempty"`
	Enabled    *bool                    `yaml:"enabled,omitempty"`
	Needs      []scalar                 `yaml:"needs,omitempty,flow"`
	Inherit    *bool                    `yaml:"inherit,omitempty"`
	EnvFile    []envFile                `yaml:"env_file,omitempty"`
	Env        variables                `yaml:"env,omitempty"`
	Volumes    map[scalar]any           `yaml:"volumes,omitempty"`
	User       scalar                   `yaml:"user,omitempty"`
	Workdir    scalar                   `yaml:"workdir,omitempty"`
	Ready      ready                    `yaml:"ready,omitempty"`
	Restart    scalar                   `yaml:"restart,omitempty"`
	Stop       stop                     `yaml:"stop,omitempty"`
	TTY        bool                     `yaml:"tty,omitempty"`
	EngineArgs []scalar                 `yaml:"engine_args,omitempty"`
}

type build struct {
	Context    scalar    `yaml:"context"`
	Dockerfile scalar    `yaml:"dockerfile,omitempty"`
	Target     scalar    `yaml:"target,omitempty"`
	Args       variables `yaml:"args,omitempty"`
}

func (s *service) convertContainer() {
	if s.native != "" {
		return
	}
	// Under compose, .env fills in the file and reaches no container by itself.
	c := &container{Once: s.Once, Enabled: s.Enabled, Needs: s.Needs, Inherit: new(false), Build: s.readBuild()}
	image := textOf(s.take("image"))
	// A service may run the image that another builds.
	for _, other := range s.services {
		if c.Build == nil && image != "" && textOf(other.keys["image"]) == image {
			c.Build = other.readBuild()
		}
	}
	if c.Build == nil {
		c.Image = s.value(image)
	}
	if s.keys["entrypoint"] != nil {
		c.Entrypoint = new(append([]scalar{}, s.arguments(s.take("entrypoint"))...))
	}
	c.Command, c.Volumes = s.arguments(s.take("command")), s.readVolumes()
	for i, port := range s.ports {
		if i == 0 {
			c.Port, c.Scheme, c.Ports = &port, schemes[port.Container], map[scalar]publishedPort{}
		} else {
			c.Ports[scalar(portName(port.Container))] = port
		}
	}
	c.EnvFile, c.Env = s.readEnvFiles(), s.variables(s.take("environment"))
	s.overrideNativeAddresses(c)
	s.linkVariables(c.Env)
	c.User, c.Workdir = s.value(textOf(s.take("user"))), s.value(textOf(s.take("working_dir")))
	s.take("stdin_open")
	c.TTY, c.EngineArgs = s.flag("tty"), s.readEngineArgs()
	s.readLife(c)
	for _, text := range slices.Concat(slices.Sorted(maps.Values(c.Env)), c.Ready.Exec.args) {
		s.noteLostHosts(text)
	}
	s.body = c
}

// arguments splits a string as compose does, with no shell.
func (s *service) arguments(written any) (args []scalar) {
	words := textsOf(written)
	if line, isLine := written.(string); isLine {
		// Compose fills in before it splits, and paddock after, so a variable of several words has to be settled now.
		line = substitution().ReplaceAllStringFunc(line, func(use string) string {
			if !strings.ContainsAny(use, " \t") {
				return use
			}
			s.notef("%s in a command is taken as it stands now, since it has several words", use)
			return strings.ReplaceAll(s.fixed(use), "$", "$$")
		})
		var err error
		if words, err = shellwords.Parse(line); err != nil {
			s.notef("this command is left out: a quote in it is never closed")
		}
	}
	for _, word := range words {
		args = append(args, s.withAddresses(s.value(word)))
	}
	s.noteLostHosts(s.withAddresses(literal(strings.Join(words, " "))))
	return args
}

func (s *service) variables(written any) variables {
	env := variables{}
	for _, entry := range textsOf(written) {
		name, text, hasValue := strings.Cut(entry, "=")
		if !hasValue {
			text = "${" + name + "}"
		}
		if variableName().MatchString(name) {
			env[scalar(name)] = s.value(text)
		} else {
			s.notef("the variable %q is left out: a name has letters, digits, _, . and -", name)
		}
	}
	return env
}

func (s *service) readBuild() any {
	written := s.take("build")
	keys, isMap := written.(map[string]any)
	context := s.fixed(cmp.Or(textOf(written), textOf(keys["context"]), "."))
	switch {
	case written == nil:
		return nil
	case strings.Contains(context, "://") || strings.HasPrefix(context, "git@"):
		s.notef("paddock builds only from a folder; clone %s, and name that", context)
	}
	b := build{Context: s.path(context), Dockerfile: s.value(textOf(keys["dockerfile"])), Target: s.value(textOf(keys["target"])), Args: s.variables(keys["args"])}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains([]string{"context", "dockerfile", "target", "args"}, key) {
			s.notef("%q of the build is left out: paddock has nothing that matches it here", key)
		}
	}
	if b.Dockerfile == "Dockerfile" {
		b.Dockerfile = ""
	}
	if !isMap || b.Dockerfile == "" && b.Target == "" && len(b.Args) == 0 {
		return b.Context
	}
	return b
}

func (s *service) readEnvFiles() (files []envFile) {
	for _, entry := range listOf(s.take("env_file")) {
		long, _ := entry.(map[string]any)
		if name := s.fixed(cmp.Or(textOf(entry), textOf(long["path"]))); name != "" {
			files = append(files, envFile{Path: s.path(name), Required: long["required"] != "false"})
		}
	}
	return files
}

// overrideNativeAddresses takes from the env files each variable that names a service which is no longer a container.
func (s *service) overrideNativeAddresses(c *container) {
	for _, file := range c.EnvFile {
		path := filepath.Join(s.outputDir, string(file.Path))
		if !isFile(path) {
			path += ".example"
		}
		values, _ := spec.ReadEnvFile(path, nil)
		for name, text := range values {
			host, parts := text, urlAddress().FindStringSubmatch(text)
			if parts != nil {
				host = parts[3]
			} else if !hostKey().MatchString(name) {
				continue
			}
			host, _, _ = strings.Cut(host, ":")
			target := s.byHost[host]
			if _, declared := c.Env[scalar(name)]; declared || target == nil || target.native == "" {
				continue
			} else if parts == nil {
				c.Env[scalar(name)] = literal(text)
			} else if before, rest, _ := strings.Cut(text, parts[0]); before == "" || before == "jdbc:" {
				// The login stays in the file.
				c.Env[scalar(name)] = literal(before+strings.Replace(parts[0], parts[2], "", 1)) + s.plainRest(rest)
			} else {
				s.notef("%s in %s names %s, which is no container any more; set it under env, with a reference", name, file.Path, host)
			}
		}
	}
}

// readLife reads how it is probed, restarted and stopped.
func (s *service) readLife(c *container) {
	check, _ := s.take("healthcheck").(map[string]any)
	test := textsOf(check["test"])
	if _, isLine := check["test"].(string); isLine {
		test = []string{"CMD-SHELL", test[0]}
	}
	switch {
	case check["disable"] == "true" || slices.Contains(test, "NONE"):
		s.notef("if the image has a health check, paddock waits for it; give `ready` another probe")
	case len(test) < 2 || c.Once:
	case test[0] == "CMD-SHELL":
		c.Ready.Exec.args = []scalar{"sh", "-c", s.value(test[1])}
	case test[0] == "CMD":
		for _, word := range test[1:] {
			c.Ready.Exec.args = append(c.Ready.Exec.args, s.value(word))
		}
	}
	switch policy := s.fixed(textOf(s.take("restart"))); {
	case policy == "no" && !c.Once:
		c.Restart = spec.RestartNo
	case (policy == "always" || policy == "unless-stopped") && !c.Once:
		c.Restart = spec.RestartAlways
	}
	if grace, err := time.ParseDuration(s.fixed(textOf(s.take("stop_grace_period")))); err == nil && grace >= time.Millisecond {
		c.Stop.Grace = grace.Round(time.Millisecond).String()
	}
	if signal := s.fixed(textOf(s.take("stop_signal"))); slices.Contains(slices.Collect(maps.Values(signalNames)), strings.TrimPrefix(signal, "SIG")) {
		c.Stop.Signal = signal
	} else if signal != "" {
		c.EngineArgs = append(c.EngineArgs, "--stop-signal="+literal(signal))
	}
}

// The keys that paddock has none for, and that are flags of `docker run`.
var (
	valueFlags = map[string]string{
		"cap_add": "cap-add", "cap_drop": "cap-drop", "cpus": "cpus", "devices": "device", "dns": "dns", "dns_search": "dns-search", "group_add": "group-add",
		"hostname": "hostname", "ipc": "ipc", "labels": "label", "mem_limit": "memory", "pid": "pid", "platform": "platform", "security_opt": "security-opt",
		"shm_size": "shm-size", "sysctls": "sysctl", "tmpfs": "tmpfs", "userns_mode": "userns",
	}
	switchFlags = map[string]string{"init": "init", "privileged": "privileged", "read_only": "read-only"}
)

func (s *service) readEngineArgs() (args []scalar) {
	add := func(flag, text string) { args = append(args, scalar("--"+flag+"=")+s.value(text)) }
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		if flag := switchFlags[key]; flag != "" && s.flag(key) {
			args = append(args, scalar("--"+flag))
		} else if flag := valueFlags[key]; flag != "" {
			for _, text := range textsOf(s.take(key)) {
				add(flag, text)
			}
		}
	}
	for _, host := range textsOf(hostList(s.take("extra_hosts"))) {
		add("add-host", strings.Replace(host, "=", ":", 1))
	}
	for _, alias := range s.aliases() {
		add("network-alias", alias)
	}
	if s.name != s.declaredName {
		add("network-alias", s.declaredName)
	}
	limits, _ := s.take("ulimits").(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		add("ulimit", name+"="+cmp.Or(textOf(limits[name]), textOf(mapAt(limits, name)["soft"])+":"+textOf(mapAt(limits, name)["hard"])))
	}
	return append(args, s.tmpfsMounts()...)
}
