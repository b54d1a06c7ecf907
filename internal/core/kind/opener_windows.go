package kind

// Nothing runs on Windows, so there a kind is its descriptor alone.
type opener any
