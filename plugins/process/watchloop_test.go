//go:build unix

package process

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// A writer returns its next write to a watched file, given when the process stopped and started again.
type writer func(round int, stopped, started time.Time) (name string, at time.Time)

// simulate returns the number of restarts until a write is taken for the process's own, and the glob for it.
func simulate(rounds int, write writer) (restarts int, glob string) {
	d, now := &loopDetector{lastWritten: map[string]time.Time{}}, time.Unix(1000, 0)
	for round := range rounds {
		wait, _ := d.beginTrial()
		started := now.Add(wait)
		name, at := write(round, now, started)
		for at.Before(started) {
			d.acquit()
			name, at = write(round, at, started)
		}
		if _, found := d.sift([]string{name}, started, at); len(found) > 0 {
			return round, found[0].Glob
		}
		now = at
	}
	return rounds, ""
}

func TestAProcessThatRestartsItselfIsRecognised(t *testing.T) {
	for _, c := range []struct {
		name     func(round int) string
		delay    time.Duration
		restarts int
		glob     string
	}{
		{func(int) string { return "src/out.log" }, 60 * time.Millisecond, 4, "src/out.log"},
		{func(int) string { return "src/[id]/app.pid" }, 12 * time.Second, 4, `src/\[id\]/app.pid`},
		{func(round int) string { return fmt.Sprintf("src/run-%d.log", round) }, time.Second, 4, "src/*.log"},
		{func(int) string { return "src/version.js" }, time.Second, 31, "src/version.js"},
	} {
		restarts, glob := simulate(100, func(round int, _, started time.Time) (string, time.Time) { return c.name(round), started.Add(c.delay) })
		if restarts != c.restarts || glob != c.glob {
			t.Errorf("got %q after %d restarts, want %q after %d", glob, restarts, c.glob, c.restarts)
		}
	}
}

func TestAPersonIsNotTakenForTheProcess(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, pace := range []time.Duration{100 * time.Millisecond, 700 * time.Millisecond, 1500 * time.Millisecond, 3 * time.Second, 10 * time.Second} {
		for name, gap := range map[string]func() time.Duration{
			"steady":   func() time.Duration { return pace },
			"unsteady": func() time.Duration { return time.Duration(float64(pace) * (0.2 + random.ExpFloat64())) },
		} {
			restarts, glob := simulate(1000, func(_ int, stopped, _ time.Time) (string, time.Time) { return "src/a.py", stopped.Add(gap()) })
			if glob != "" {
				t.Errorf("%s saves about every %s were ignored after %d", name, pace, restarts)
			}
		}
	}
}

func TestOwnOutputHidesNoOtherSave(t *testing.T) {
	started := time.Unix(1000, 0)
	d := &loopDetector{lastWritten: map[string]time.Time{}, own: []ownOutput{{"gen.js", 3 * time.Second}}}
	for _, c := range []struct {
		after time.Duration
		want  string
	}{{time.Second, "[a.js]"}, {3500 * time.Millisecond, "[a.js]"}, {time.Minute, "[gen.js a.js]"}} {
		if rest, _ := d.sift([]string{"gen.js", "a.js"}, started, started.Add(c.after)); fmt.Sprint(rest) != c.want {
			t.Errorf("after %s: got %v, want %s", c.after, rest, c.want)
		}
	}
}
