//go:build unix

package render

import "strings"

// Foreign makes lines that a database, a web page or a device has supplied safe to print on a terminal.
func Foreign(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = inert(line)
	}
	return strings.Join(lines, "\n")
}
