package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

type manifest struct {
	PackageManager string `json:"packageManager"`
}

type script struct {
	name, text string
	line       int
}

// parsePackage returns the scripts of the package in dir, and what goes before a script's name to run it.
func parsePackage(dir, text string) (scripts []script, run string, err error) {
	var declared manifest
	if err := json.Unmarshal([]byte(text), &declared); err != nil {
		return nil, "", err
	}
	if scripts, err = scriptsOf(text); err != nil {
		return nil, "", err
	}
	return scripts, packageManager(declared.PackageManager, dir) + " run ", nil
}

func readPackage(d *draft, text string) error {
	scripts, run, err := parsePackage(d.sourceDir, text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", d.source, lineAt(text, int(syntax.Offset)), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", d.source, err)
	}
	if len(scripts) > maxProcesses {
		return d.tooManyProcesses()
	}
	has := func(name string) bool {
		return slices.ContainsFunc(scripts, func(s script) bool { return s.name == name })
	}
	main := mainScript(scripts, has)
	for _, s := range scripts {
		invocation := run + shellQuote(s.name)
		switch {
		case s.name == main || isPartOfDev(s.name):
			p := &process{name: s.name, line: s.line, Command: command{shell: literal(invocation)}, Repo: d.repo()}
			p.comments = []string{"The script is: " + s.text}
			if takesPort(s.text) {
				p.Port, p.comments = preferredPort(s.text, 3000), append(p.comments, portComment)
			}
			if main != "" && s.name != main {
				p.Enabled, p.comments = new(false), append(p.comments, "It runs only when named, as "+main+" may run it already.")
			}
			d.processes = append(d.processes, p)
		case isCheck(s):
			d.checks = append(d.checks, step{Name: scalar(s.name), Run: literal(invocation), Dir: d.repo()})
		case strings.HasPrefix(s.name, "pre") && has(s.name[3:]), strings.HasPrefix(s.name, "post") && has(s.name[4:]):
			// A hook is the package manager's to run, with its script.
		default:
			d.notef(s.line, "the script %q is left out: it is not known as a server or a check", s.name)
		}
	}
	d.settleNames()
	if len(d.processes) == 0 && d.stack == nil {
		d.notef(0, "it has no dev, develop, serve or start script, so the process is an example")
		d.addStarter()
	}
	d.addProgramsDotenv(spec.FormatNode)
	return nil
}

func isPartOfDev(name string) bool { return strings.HasPrefix(name, "dev:") }

// mainScript is empty when there is none, or when dev:* scripts together stand for it.
func mainScript(scripts []script, has func(string) bool) string {
	if !has("dev") && slices.ContainsFunc(scripts, func(s script) bool { return isPartOfDev(s.name) }) {
		return ""
	}
	for _, name := range []string{"dev", "develop", "start:dev", "serve", "start"} {
		if has(name) {
			return name
		}
	}
	return ""
}

func isCheck(s script) bool {
	// `npm init` writes a test script that only fails.
	return slices.Contains([]string{"lint", "typecheck", "type-check", "check", "test"}, s.name) && !strings.Contains(s.text, "no test specified")
}

// scriptsOf walks valid JSON by token, since decoding a map loses order and lines.
func scriptsOf(text string) ([]script, error) {
	var scripts []script
	err := eachMember(text, func(key string, value json.RawMessage, end int) error {
		if key != "scripts" || value[0] != '{' {
			return nil
		}
		scripts = nil
		line, counted := lineAt(text, end-len(value)), 0
		seen := map[string]int{}
		return eachMember(string(value), func(name string, body json.RawMessage, end int) error {
			line, counted = line+strings.Count(string(value[counted:end]), "\n"), end
			s := script{name: name, line: line}
			// Anything but a string is a comment by convention, and has no text.
			_ = json.Unmarshal(body, &s.text)
			if i, repeated := seen[name]; repeated {
				scripts[i] = s
			} else {
				seen[name], scripts = len(scripts), append(scripts, s)
			}
			return nil
		})
	})
	return scripts, err
}

func eachMember(object string, visit func(key string, value json.RawMessage, end int) error) error {
	decoder := json.NewDecoder(strings.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		if err := visit(fmt.Sprint(key), value, int(decoder.InputOffset())); err != nil {
			return err
		}
	}
	return nil
}

// packageManager looks upwards as far as the checkout's root, where a workspace keeps its lockfile.
func packageManager(declared, dir string) string {
	lockfiles := [][2]string{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
	}
	for {
		if name, _, _ := strings.Cut(declared, "@"); slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
			return name
		}
		for _, lockfile := range lockfiles {
			if isFile(filepath.Join(dir, lockfile[0])) {
				return lockfile[1]
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return "npm"
		}
		dir = filepath.Dir(dir)
		var parent manifest
		if file := filepath.Join(dir, "package.json"); isFile(file) {
			// A broken manifest above says nothing about this package.
			text, _ := readText(file)
			_ = json.Unmarshal([]byte(text), &parent)
		}
		declared = parent.PackageManager
	}
}
