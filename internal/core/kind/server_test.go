//go:build unix

package kind

import (
	"fmt"
	"testing"
	"time"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

func TestBackoffDoublesUpToALimit(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: 0, 1: 100 * time.Millisecond, 2: 200 * time.Millisecond, 5: 1600 * time.Millisecond, 10: 30 * time.Second, 1000: 30 * time.Second} {
		if got := Backoff(failures); got != want {
			t.Errorf("after %d quick failures: got %s, want %s", failures, got, want)
		}
	}
}

func TestAServerThatKeepsDyingBacksOffAndIsGivenUp(t *testing.T) {
	dead := Sighting{Ended: reconcile.Crashed, Restartable: true, StableAfter: time.Minute}
	definition := Definition{Resource: &spec.Resource{}}
	server := NewServer(definition, nil, dead.StableAfter)
	var waits []time.Duration
	for range 10 {
		server.DiedAt = server.StartedAt.Add(time.Second)
		retryAt := server.Observe(dead).RetryAt
		if retryAt.IsZero() {
			break
		}
		waits = append(waits, retryAt.Sub(server.DiedAt))
		server = NewServer(definition, &server, dead.StableAfter)
	}
	if got := fmt.Sprint(waits); got != "[0s 100ms 200ms 400ms 800ms]" {
		t.Fatalf("waited %s", got)
	}
	server.DiedAt = server.StartedAt.Add(time.Hour)
	if got := server.Observe(dead).RetryAt; !got.Equal(server.DiedAt) {
		t.Fatalf("after a long run it is retried at %s, and not at once", got)
	}
}
