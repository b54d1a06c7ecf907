// Package stack spares a short-lived goroutine the cost of growing its stack step by step.
package stack

// never is a variable, so that the compiler keeps the frame below.
var never bool

// Grow makes the stack as large as a start or a stop needs. Call it first, while there is
// little to copy: the four doublings that it replaces are a tenth of the cost of a spawn.
//
//go:noinline
func Grow() {
	if never {
		var frame [16 << 10]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
