package schema

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue/cuecontext"
)

// WithSection returns the source of a schema with one more top-level key, which holds named
// resources. entry is the CUE for one of them.
func WithSection(source, key, entry string) string {
	// The entry gets a definition of its own. Written in place, the embedded #Resource would
	// close it against its own keys.
	definition := fmt.Sprintf("#Section%x", key)
	// #Project is closed too, so the key has to stand inside its braces.
	const opening = "\n#Project: {\n"
	source = strings.Replace(source, opening, fmt.Sprintf("%s%q?: {[#Name]: %s}\n", opening, key, definition), 1)
	return fmt.Sprintf("%s\n%s: {\n#Resource\n%s\n}\n", source, definition, entry)
}

// CheckSection returns why WithSection would give a schema that cannot be used.
func CheckSection(source, key, entry string) error {
	if _, taken := NewOutline(source).Key(key); taken {
		return fmt.Errorf("the file has a top-level key %q already; choose another", key)
	}
	extended := cuecontext.New().CompileString(WithSection(source, key, entry))
	if err := extended.Validate(); err != nil {
		return fmt.Errorf("its schema is not valid CUE: %w", err)
	}
	return nil
}
