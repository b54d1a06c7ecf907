package importer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A processComposeReader reads a process-compose file.
type processComposeReader struct {
	yamlReader
	lines      []string
	expandsEnv bool
	// shell is the program and flag that run a command, if the file names them.
	shell      []scalar
	globalVars map[string]any
	dotenv     map[string]string
	instances  []*instance
}

// An instance is a process, or one replica of it.
type instance struct {
	*process
	*processComposeReader
	declaredName string
	replicaName  string
	vars         map[string]any
	dependsOn    field
	namespaces   []string
	restartLine  int
	isDaemon     bool
	// scripts holds the text of its commands, to see which variables they use.
	scripts string
}

func readProcessCompose(d *draft, text string) error {
	documents, err := yamlnode.Parse(text)
	if err != nil {
		return fmt.Errorf("%s is not a process-compose file: %w", d.source, err)
	}
	if len(documents) == 0 {
		return fmt.Errorf("%s is not a process-compose file: it is empty", d.source)
	}
	if len(documents) > 1 {
		d.notef(documents[1].Line, "all from here on is left out: only the first YAML document counts")
	}
	r := &processComposeReader{yamlReader: yamlReader{draft: d}, lines: strings.Split(text, "\n"), dotenv: d.addDotenv(composeFormat)}
	root := r.mapping(r.field("the file", 1, documents[0]))
	r.readSettings(root)
	for _, declared := range r.mapping(root.take("processes")).fields {
		if err := r.readReplicas(declared); err != nil {
			return err
		}
	}
	r.reportRest(root)
	d.settleNames()
	r.linkDependencies()
	for _, p := range r.instances {
		for _, namespace := range p.namespaces {
			d.addToProfile(namespace, p.name)
		}
	}
	if r.exhausted() {
		return r.tooLarge()
	}
	if len(d.processes) == 0 {
		return fmt.Errorf(`%s has nothing to convert: expected "processes", each with a "command"`, d.source)
	}
	d.remarks = append(d.remarks, "As under process-compose, nothing restarts unless it asked to. Remove `restart: \"no\"` to restart on failure.")
	stem := strings.TrimSuffix(d.source, filepath.Ext(d.source))
	for _, override := range []string{stem + ".override.yaml", stem + ".override.yml"} {
		if isFile(override) {
			d.notef(0, "%s is left out: put its changes in paddock.override.yaml", filepath.Base(override))
		}
	}
	return nil
}

func (r *processComposeReader) readSettings(root *mapping) {
	// These two concern only how process-compose reads the file.
	root.take("version")
	root.take("is_strict")
	r.expandsEnv = !r.flag(root.take("disable_env_expansion"))
	r.globalVars = r.readVars(root.take("vars"))
	r.top.Name = scalar(r.text(root.take("name")))
	project := &instance{processComposeReader: r, vars: r.globalVars}
	r.top.Env = project.readEnvironment(root.take("environment"))

	shell := r.mapping(root.take("shell"))
	program, flag := project.value(shell.take("shell_command")), project.value(shell.take("shell_argument"))
	if flag == "" {
		flag = "-c"
	}
	if isDefault := (program == "sh" || program == "/bin/sh") && flag == "-c"; program != "" && !isDefault {
		r.shell = []scalar{program, flag}
	} else if isDefault {
		r.shell = []scalar{}
	}
	r.reportRest(shell)
}

func (r *processComposeReader) readReplicas(declared field) error {
	if declared.node == nil {
		r.notef(declared.line, "%q is left out: it has no command", declared.key)
	}
	if !r.expect(declared, yamlnode.Map, "a map") {
		return nil
	}
	replicas := max(1, r.number(r.mapping(declared).take("replicas")))
	if replicas > maxProcesses-len(r.processes) {
		return r.tooManyProcesses()
	}
	alike := 0
	if replicas > 1 && !r.tellsReplicasApart(declared.key) {
		alike, replicas = replicas, 1
		r.notef(declared.line, "the replicas of %q count from 1, and have their number in PADDOCK_REPLICA", declared.key)
	}
	for number := 0; number < replicas && !r.exhausted(); number++ {
		p := &instance{processComposeReader: r, declaredName: declared.key, replicaName: declared.key}
		if replicas > 1 {
			p.replicaName = fmt.Sprintf("%s-%0*d", declared.key, len(strconv.Itoa(replicas)), number)
		}
		p.process = &process{name: p.replicaName, line: declared.line, Replicas: alike}
		if number == 0 {
			p.comments = r.commentsAbove(declared.line)
		}
		keys := r.mapping(declared)
		keys.take("replicas")
		if !p.read(keys, number) {
			r.notef(declared.line, "%q is left out: it has no command", declared.key)
			return nil
		}
		p.setOwnVariable("PC_PROC_NAME", declared.key, replicas > 1)
		p.setOwnVariable("PC_REPLICA_NUM", strconv.Itoa(number), replicas > 1)
		r.instances, r.processes = append(r.instances, p), append(r.processes, p.process)
	}
	return nil
}

// tellsReplicasApart reports whether the file may use a replica's number, which counts from 0 there, or its name.
func (r *processComposeReader) tellsReplicasApart(name string) bool {
	r.spent += len(r.lines)
	return slices.ContainsFunc(r.lines, func(line string) bool {
		_, after, _ := strings.Cut(line, name+"-")
		return strings.Contains(line, "PC_REPLICA_NUM") || after != "" && unicode.IsDigit(rune(after[0]))
	})
}

// commentsAbove returns the comments that stand directly above a line and are indented no further.
func (r *processComposeReader) commentsAbove(line int) []string {
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
	var comments []string
	for _, above := range slices.Backward(r.lines[:line-1]) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(above), "#")
		if !isComment || indent(above) > indent(r.lines[line-1]) {
			break
		}
		comments = append(comments, strings.TrimSpace(comment))
	}
	slices.Reverse(comments)
	return comments
}

func whyLeftOut(key string) string {
	switch key {
	case "log_location", "log_configuration", "log_level", "log_length", "log_format", "truncate_log", "disable_ansi_colors":
		return "paddock keeps the logs itself; see `paddock logs`"
	case "initial_delay_seconds", "success_threshold", "failure_threshold", "timeout_seconds":
		return "paddock probes from the start until one attempt passes, and never kills for a failure"
	case "liveness_probe":
		return "paddock has one probe, and never restarts for its failure"
	case "backoff_seconds":
		return "paddock backs off from 100 ms, doubling"
	case "exit_on_end", "exit_on_skipped":
		return "the end of one process never stops the others"
	case "run_on_start":
		return "a scheduled job runs at its times, and when `paddock start` names it"
	case "max_concurrent":
		return "runs never overlap"
	case "env_cmds":
		return "set these variables in the command, or in an env_file"
	case "extends":
		return "copy in what it inherits"
	case "is_elevated":
		return "the command runs as you, without sudo"
	case "ordered_shutdown":
		return "paddock always stops in reverse order of need"
	case "watch":
		return `list the files as globs under paddock's own "watch"`
	}
	return "paddock has nothing that matches it here"
}
