// Package lazy puts work off until it is first needed, since every command pays for what a package does at start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
