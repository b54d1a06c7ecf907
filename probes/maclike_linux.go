//go:build maclike

package probes

// The maclike tag is for tests. It leaves Linux with no more than a Mac has; see docs/macos.md.

// Variable never finds one, as with Apple's own programs.
func Variable(int, string) (string, bool) { return "", false }

func forkCount() uint64 { return 0 }

// OriginOf knows nothing, where a Mac would know the parent.
func OriginOf(int) Origin { return Origin{} }
