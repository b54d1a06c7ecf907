package importer

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// composeFormat is the default, and so is not written.
const composeFormat = ""

func (d *draft) dotenvPath() string { return filepath.Join(filepath.Dir(d.source), ".env") }

// readDotenv returns the variables of the .env beside the source, if it has any.
func (d *draft) readDotenv(format string) map[string]string {
	contents, _ := spec.ReadEnvFileAs(d.dotenvPath(), format, os.LookupEnv)
	return contents.Variables
}

// addDotenv makes the .env beside the source an env_file, and returns its variables.
func (d *draft) addDotenv(format string) map[string]string {
	file := d.dotenvPath()
	if !isFile(file) && !isFile(file+".example") {
		return nil
	}
	// It is optional because a .env is seldom committed.
	d.top.EnvFile = []envFile{{Path: d.inBase(".env"), Format: format}}
	contents, err := spec.ReadEnvFileAs(file, format, os.LookupEnv)
	if err != nil && isFile(file) {
		d.notef(0, "nothing starts until its env file is mended: %v", err)
	}
	return contents.Variables
}

// addProgramsDotenv is addDotenv for programs that may load env files themselves, and prefer the environment to those.
func (d *draft) addProgramsDotenv(format string) {
	file, own, compose := d.dotenvPath(), d.readDotenv(format), d.readDotenv(composeFormat)
	layered := isFile(file+".local") || isFile(file+".development") || isFile(file+".development.local")
	// Vite and Next fill in a ${NAME}, which plain dotenv does not.
	expands := format == spec.FormatNode && slices.ContainsFunc(slices.Collect(maps.Values(own)), func(value string) bool { return strings.Contains(value, "${") })
	switch {
	case d.stack != nil:
		if names := namesWhere(own, func(name string) bool { return own[name] != compose[name] }); names != "" {
			d.notef(0, ".env is read as docker compose reads it, which changes %s; put those values in single quotes", names)
		}
	case layered && isFile(file):
		d.notef(0, ".env is left for the scripts to load: as an env_file it would override .env.local and .env.development")
	case layered:
	case expands:
		d.notef(0, ".env is left for the scripts to load: it has a ${NAME}, which some of them fill in and some do not")
	default:
		d.addDotenv(format)
		if names := namesWhere(compose, func(name string) bool { _, read := own[name]; return !read }); names != "" {
			d.notef(0, "`format: %s` passes over %s in .env; remove it to read the file as docker compose does", format, names)
		}
	}
}

func namesWhere(values map[string]string, wanted func(name string) bool) string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return !wanted(name) }), ", ")
}
