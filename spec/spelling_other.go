//go:build !darwin

package spec

func spelledOnDisk(path string) string { return path }
