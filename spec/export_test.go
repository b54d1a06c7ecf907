package spec

// ForgetRegistered undoes Register, so that a test's kind does not show in other tests' messages.
func ForgetRegistered() {
	registered.Lock()
	defer registered.Unlock()
	registered.kinds = nil
}

// ReadWithin reads a file with other time limits than the usual ones.
var ReadWithin = readWithin
