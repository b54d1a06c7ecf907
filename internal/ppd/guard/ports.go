package guard

// The ports that a dev daemon gets when it names none.
const (
	FirstPort = 7800
	LastPort  = 7899
)
