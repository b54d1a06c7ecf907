package pipeline

import (
	"io"
	"slices"
	"testing"
)

func TestMaskingDoesNotDependOnHowOutputArrives(t *testing.T) {
	const (
		printed = "a hunter22-production b hunter22 c secret d hunter22"
		want    = "a (secret) b (secret) c (secret) d (secret)\n"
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
