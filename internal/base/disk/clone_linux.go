package disk

func clone(_, _ string) bool { return false }
