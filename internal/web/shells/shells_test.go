package shells

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

var usual = settings.Terminal{Enabled: true, ScrollbackBytes: 1 << 10, MaxSessions: 2}

type rig struct {
	*testing.T
	ctx      context.Context
	pool     *Pool
	place    Place
	attended atomic.Int32
}

func newRig(t *testing.T, limits settings.Terminal) *rig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, place: Place{Dir: t.TempDir(), Env: map[string]string{"PATH": os.Getenv("PATH"), unit.MarkerVariable: "inherited"}}}
	r.pool = NewPool(limits, func() (func(), bool) {
		r.attended.Add(1)
		return func() { r.attended.Add(-1) }, true
	})
	t.Cleanup(r.pool.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) open() (*Session, *Viewer) {
	r.Helper()
	session, err := r.pool.Open(r.place, Size{24, 80})
	r.must(err)
	return session, session.View(Size{})
}

func (r *rig) refuses(reason string) {
	r.Helper()
	if _, err := r.pool.Open(r.place, Size{24, 80}); err == nil || !strings.Contains(err.Error(), reason) {
		r.Fatalf("want a refusal that says %q, got %v", reason, err)
	}
}

// until reads up to a chunk that completes the text, and returns all of it and its live part.
func (r *rig) until(v *Viewer, text string) (all, live string) {
	r.Helper()
	var seen, answerable strings.Builder
	for from := 0; !strings.Contains(seen.String()[from:], text); {
		from = max(0, seen.Len()-len(text))
		chunk, err := v.Next(r.ctx)
		if err != nil {
			r.Fatalf("%v before %q, after %q", err, text, seen.String()[max(0, seen.Len()-500):])
		}
		if seen.Write(chunk.Data); chunk.Live {
			answerable.Write(chunk.Data)
		}
	}
	return seen.String(), answerable.String()
}

func (r *rig) run(v *Viewer, command string) string {
	r.Helper()
	r.must(v.Type([]byte(command + "; echo do''ne\n")))
	all, _ := r.until(v, "done")
	return all
}

func TestAShellHasItsSizeAndNoMarker(t *testing.T) {
	r := newRig(t, usual)
	_, v := r.open()
	r.must(v.Resize(Size{31, 107}))
	if seen := r.run(v, `echo "$(stty size) $TERM ${PADDOCK_UNIT-unmarked}"`); !strings.Contains(seen, "31 107 xterm-256color unmarked") {
		t.Fatal(seen)
	}
	if v.Resize(Size{0, 1 << 16}) == nil || v.Type(make([]byte, InputLimit+1)) == nil {
		t.Fatal("a size or an input past the limit was taken")
	}
}

func TestOnlyOneViewerAnswersAndNeverToAReplay(t *testing.T) {
	r := newRig(t, usual)
	session, first := r.open()
	r.run(first, "seq 2000")
	second := session.View(Size{})
	if all, live := r.until(second, "done"); strings.Contains(live, "done") || len(all) > 2*usual.ScrollbackBytes || !regexp.MustCompile(`^`+startOver+`1\d{3}\r\n`).MatchString(all) {
		t.Fatalf("replayed %q, of which live: %q", all, live)
	}
	r.must(first.Type([]byte("echo que''ry\n")))
	_, ofSecond := r.until(second, "query")
	_, ofFirst := r.until(first, "query")
	if !strings.Contains(ofFirst, "query") || strings.Contains(ofSecond, "query") {
		t.Fatalf("live to the one that typed: %q; to the other: %q", ofFirst, ofSecond)
	}
}

func TestAFloodIsBoundedAndAStalledViewerHoldsNobodyUp(t *testing.T) {
	r := newRig(t, usual)
	session, stalled := r.open()
	quick := session.View(Size{})
	const lines = 20000
	if seen := r.run(quick, "yes $(printf %060d 7) | head -n "+strconv.Itoa(lines)); strings.Count(seen, "007\r\n") != lines {
		t.Fatalf("the quick viewer saw %d lines", strings.Count(seen, "007\r\n"))
	}
	session.change(func() {
		if held := int(session.output.End() - session.output.Start()); held > 3*session.output.Keep {
			t.Errorf("%d bytes are held", held)
		}
	})
	if seen, _ := r.until(stalled, "done"); !strings.HasPrefix(seen, startOver) {
		t.Fatal("the stalled viewer was not told of its gap")
	}
	// With none but stalled viewers, the program still gets to its end.
	r.must(quick.Type([]byte("yes $(printf %060d 7) | head -n 20000; touch finished\n")))
	r.must(probes.Poll(r.ctx, func() bool { _, err := os.Stat(filepath.Join(r.place.Dir, "finished")); return err == nil }))
}

func TestClosingEndsAJobThatIgnoresTheHangUp(t *testing.T) {
	r := newRig(t, usual)
	session, v := r.open()
	r.must(v.Type([]byte(`sh -c 'trap "" HUP; echo job=$$ wai""ts; exec sleep 600' &` + "\n")))
	seen, _ := r.until(v, "waits")
	pid, _ := strconv.Atoi(regexp.MustCompile(`job=(\d+)`).FindStringSubmatch(seen)[1])
	job, found := probes.Lookup(pid)
	if !found || r.attended.Load() != 1 || !r.pool.Busy() {
		t.Fatal("the job does not run, or the supervisor is not held")
	}
	r.pool.Close()
	if job.Alive() || session.shell.leader.Alive() || r.attended.Load() != 0 {
		t.Fatal("the job, the shell or the hold is left")
	}
	r.refuses("leaving")
}

func TestExitSparesAJobUnderNohup(t *testing.T) {
	r := newRig(t, usual)
	_, v := r.open()
	r.must(v.Type([]byte(`nohup sh -c 'echo job=$$ wai""ts >&3; exec sleep 600' 3>&1 >/dev/null &` + "\n")))
	seen, _ := r.until(v, "waits")
	pid, _ := strconv.Atoi(regexp.MustCompile(`job=(\d+)`).FindStringSubmatch(seen)[1])
	job, _ := probes.Lookup(pid)
	defer func() { r.must(unit.Signal(job.Identity, syscall.SIGKILL)) }()
	r.must(v.Type([]byte("exit\n")))
	r.must(probes.Poll(r.ctx, func() bool { return r.attended.Load() == 0 }))
	if !job.Alive() {
		t.Fatal("the job was ended")
	}
}

func TestASizeReturnsWhenASmallerWindowLeaves(t *testing.T) {
	session, v := newRig(t, usual).open()
	large := Size{50, 200}
	if err := v.Resize(large); err != nil {
		t.Fatal(err)
	}
	small := session.View(Size{10, 40})
	during := session.Info().Size
	if small.Leave(); during != (Size{10, 40}) || session.Info().Size != large {
		t.Fatal(during, session.Info().Size)
	}
}

func TestAPictureRebuildsTheScreenWhereverTheOutputIsCut(t *testing.T) {
	output := "prompt\r\n\x1b[?1049h\x1b[?1h\x1b[2;4r\x1b[31m\x1b(0lqk\x1b(B é\x1b[4;1H" + strings.Repeat("line\r\n", 5) + "end\x1b[?1049l\x1b[r!"
	size := Size{5, 20}
	whole := newScreen(size, 1000)
	defer whole.close()
	whole.write([]byte(output))
	for cut := range len(output) {
		first, second := newScreen(size, 1000), newScreen(size, 1000)
		first.write([]byte(output[:cut]))
		second.write(first.picture())
		same := second.visible() == first.visible()
		second.write([]byte(output[cut:]))
		if !same || second.emulator.String() != whole.emulator.String() {
			t.Errorf("cut after %q: got %q", output[:cut], second.visible())
		}
		first.close()
		second.close()
	}
}

func TestTheLastWordsOfAShellStayToBeRead(t *testing.T) {
	r := newRig(t, usual)
	session, v := r.open()
	r.must(v.Type([]byte("echo by''e; exit 3\n")))
	r.must(probes.Poll(r.ctx, func() bool { return r.attended.Load() == 0 }))
	r.until(v, "bye")
	var err error
	for err == nil {
		_, err = v.Next(r.ctx)
	}
	if exit := session.Info().Exit; !errors.Is(err, io.EOF) || *exit != (Exit{Text: "exited with code 3"}) || r.pool.Busy() {
		t.Fatal(err, exit)
	}
}

func TestOnlyAShellThatNobodyViewsIsReaped(t *testing.T) {
	limits := usual
	limits.IdleTimeout = 500 * time.Millisecond
	r := newRig(t, limits)
	_, watching := r.open()
	abandoned, v := r.open()
	r.refuses("PADDOCK_TERMINAL_MAX_SESSIONS")
	v.Leave()
	r.must(probes.Poll(r.ctx, func() bool { return r.pool.Find(abandoned.Info().ID) == nil }))
	r.run(watching, "true")
	r.open()
}

func TestRefusalsNameTheirCause(t *testing.T) {
	r := newRig(t, usual)
	r.place.Env["SHELL"] = "/no/such/shell"
	r.refuses("set SHELL")
	r.place.Dir += "/gone"
	r.refuses("no such folder")
	r.pool.limits.Enabled = false
	r.refuses("PADDOCK_TERMINAL_ENABLED")
	if r.attended.Load() != 0 {
		t.Fatal("a shell that never ran holds the supervisor")
	}
}
