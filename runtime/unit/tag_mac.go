//go:build darwin || maclike

package unit

// macOS has no tags. There a unit follows the ids of parents.
func setOwnTag(uint64) (undo func()) { return func() {} }
