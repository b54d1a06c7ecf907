package pipeline

import (
	"io"
	"slices"
	"testing"
)

func TestMaskingDoesNotDependOnHowOutputArrives(t *testing.T) {
	const (
		printed = "a hunter22-production b hunter22 c secret d \x1b[01;31m\x1b[Khunt\x1b[m\x1b[Ker22 e hunt\x1b[1med f hunter22"
		want    = "a (secret) b (secret) c (secret) d \x1b[01;31m\x1b[K(secret)\x1b[m\x1b[K e hunt\x1b[1med f (secret)\n"
	)
	for size := 1; size <= len(printed); size++ {
		r := newRecorder(io.Discard, []string{"hunter22", "secret", "secret", "hunter22-production"})
		for piece := range slices.Chunk([]byte(printed), size) {
			_, _ = r.Write(piece)
		}
		if got := r.finish(); got != want {
			t.Fatalf("in pieces of %d bytes it reads %q, want %q", size, got, want)
		}
	}
}
