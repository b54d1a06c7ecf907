//go:build unix

package render

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
)

// Shell returns commands for a POSIX shell, and the names that it cannot hold.
func Shell(environment api.Environment) (script string, skipped []string) {
	shellName := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(environment.Declared)) {
		if !shellName.MatchString(name) {
			skipped = append(skipped, name)
			continue
		}
		fmt.Fprintf(&text, "export %s='%s'\n", name, strings.ReplaceAll(environment.Declared[name], "'", `'\''`))
	}
	for _, name := range environment.Unset {
		if shellName.MatchString(name) {
			fmt.Fprintf(&text, "unset %s\n", name)
		}
	}
	return text.String(), skipped
}

// Dotenv returns a file that docker compose and env_file read back unchanged.
func Dotenv(environment api.Environment) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\n", `\n`, "\r", `\r`)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(environment.Declared)) {
		// Single quotes mean the same to every reader, but cannot hold everything.
		if value := environment.Declared[name]; strings.ContainsAny(value, "'\\\n\r") {
			fmt.Fprintf(&text, "%s=\"%s\"\n", name, escape.Replace(value))
		} else {
			fmt.Fprintf(&text, "%s='%s'\n", name, value)
		}
	}
	return text.String()
}
