package errorline

// A Level picks out lines by how grave they say they are.
type Level int

// The levels. Each takes the lines of the next too.
const (
	AnyLevel Level = iota
	Warnings
	Errors
)

func (l Level) String() string { return [...]string{"all", "warnings", "errors"}[l] }

// Next returns the level after it, and after the last the first.
func (l Level) Next() Level { return (l + 1) % (Errors + 1) }

// Takes reports whether lines of a grade are of this level.
func (l Level) Takes(grade Grade) bool {
	return l == AnyLevel || grade == Error || grade == Warning && l == Warnings
}
