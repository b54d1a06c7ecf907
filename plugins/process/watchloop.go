//go:build unix

package process

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// The kernel does not say who wrote a file, so a process that restarts itself is
// told by its timing. The same file changes equally long after each start. Then
// two starts are put off for a moment, as a trial. Someone else's saves go on
// meanwhile, or keep to their own time; the process's writes move with its start.
const (
	// A script that waits for each restart and then saves again passes the trial
	// too. So it takes a long run, unless the file's name suggests output.
	runForOutput = 3
	runForSource = 30
	trials       = 2
	// A change this long after a start is not taken for its effect.
	longestDelay = 30 * time.Second
	// shortestQuiet is the least value of ownOutput.Quiet.
	shortestQuiet = 3 * time.Second
	// A build writes thousands of files. Beyond mostFiles they are known by folder
	// and extension, and the user is told of mostNamed.
	mostFiles = 20
	mostNamed = 3
)

var outputName = regexp.MustCompile(`\.(log|out|err|pid|lock|sock|tmp|cache|db|sqlite3?|rdb|aof|jsonl|ndjson)([-.][\w-]+)?$|(^|/)(logs?|tmp)/`)

// An ownOutput is a watched file that the process writes itself.
type ownOutput struct {
	Glob string `json:"glob"`
	// Quiet is how long after the start, and after its last change, a change is
	// someone else's again. So a generated file can still be edited.
	Quiet time.Duration `json:"quiet"`
}

func (o ownOutput) String() string {
	return fmt.Sprintf("it writes %s each time it starts, so that no longer restarts it; add %q to its `watch`", o.Glob, "!"+o.Glob)
}

// A cause is what ended one start: the files that changed, and how long after it.
type cause struct {
	paths []string
	delay time.Duration
}

// A loopDetector follows the restarts of one process by its watch. It outlives each instance.
type loopDetector struct {
	mu sync.Mutex
	// run holds the latest causes in a row that have a suspect in common.
	run      []cause
	suspects []string
	// counted is the start that the last cause ended.
	counted time.Time
	// onTrial is true if the present start was put off, and passed counts the trials that pointed at the process.
	onTrial bool
	passed  int
	own     []ownOutput
	// lastWritten holds when each of own last changed, by its glob.
	lastWritten map[string]time.Time
}

// loopOf returns the detector of a process, which is kept for as long as the runner is.
func (r *runner) loopOf(id string) *loopDetector {
	detector, _ := r.loops.LoadOrStore(id, &loopDetector{lastWritten: map[string]time.Time{}})
	return detector.(*loopDetector)
}

func (d *loopDetector) known() []ownOutput {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.own)
}

// remember takes over what an earlier supervisor found.
func (d *loopDetector) remember(own []ownOutput) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.own = slices.Clone(own)
	for _, output := range own {
		d.lastWritten[output.Glob] = time.Now()
	}
}

// sift returns those of the changed paths that call for a restart, and any output that it has just recognised.
func (d *loopDetector) sift(paths []string, started, now time.Time) (rest []string, found []ownOutput) {
	d.mu.Lock()
	defer d.mu.Unlock()
	paths = d.withoutOwn(paths, started, now)
	if len(paths) == 0 || d.counted.Equal(started) {
		return paths, nil
	}
	d.counted = started
	d.count(cause{paths, now.Sub(started)})
	if d.passed < trials {
		return paths, nil
	}
	globs := d.suspects
	if len(globs) > mostFiles {
		globs = nil
		for _, glob := range d.suspects {
			globs = append(globs, siblingGlob(glob))
		}
		globs = slices.Compact(slices.Sorted(slices.Values(globs)))
	}
	for _, glob := range globs {
		output := ownOutput{Glob: glob, Quiet: max(2*d.usualDelay(), shortestQuiet)}
		found = append(found, output)
		d.own = append(slices.DeleteFunc(d.own, func(o ownOutput) bool { return o.Glob == glob }), output)
	}
	d.acquit()
	return d.withoutOwn(paths, started, now), found[:min(len(found), mostNamed)]
}

func (d *loopDetector) withoutOwn(paths []string, started, now time.Time) []string {
	for _, own := range d.own {
		if now.Sub(started) > own.Quiet && now.Sub(d.lastWritten[own.Glob]) > own.Quiet {
			continue
		}
		before := len(paths)
		paths = slices.DeleteFunc(paths, func(name string) bool { return doublestar.MatchUnvalidated(own.Glob, name) })
		if len(paths) < before {
			d.lastWritten[own.Glob] = now
		}
	}
	return paths
}

func (d *loopDetector) count(latest cause) {
	suspects := commonGlobs(d.suspects, latest.paths)
	switch {
	case len(suspects) == 0 || latest.delay > longestDelay || d.onTrial && !d.isUsual(latest.delay):
		d.acquit()
		suspects = nil
		for _, name := range latest.paths {
			suspects = append(suspects, escapeGlob(name))
		}
	case d.onTrial:
		d.passed++
	}
	d.onTrial, d.suspects = false, suspects
	d.run = append(d.run[max(0, len(d.run)+1-runForSource):], latest)
}

func (d *loopDetector) acquit() { d.run, d.suspects, d.onTrial, d.passed = nil, nil, false, 0 }

// commonGlobs returns the suspects that are among the paths. With none it tries
// their folder and extension, since a name may hold a time or a pid.
func commonGlobs(suspects, paths []string) []string {
	present := map[string]bool{}
	for _, name := range paths {
		present[escapeGlob(name)], present[siblingGlob(escapeGlob(name))] = true, true
	}
	var same, alike []string
	for _, glob := range suspects {
		if present[glob] {
			same = append(same, glob)
		} else if present[siblingGlob(glob)] {
			alike = append(alike, siblingGlob(glob))
		}
	}
	if len(same) > 0 {
		return same
	}
	return slices.Compact(slices.Sorted(slices.Values(alike)))
}

func siblingGlob(glob string) string { return path.Join(path.Dir(glob), "*"+path.Ext(glob)) }

var globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)

func escapeGlob(name string) string { return globSyntax.ReplaceAllString(name, `\$0`) }

func (d *loopDetector) usualDelay() time.Duration {
	var delays []time.Duration
	for _, c := range d.run {
		delays = append(delays, c.delay)
	}
	slices.Sort(delays)
	return delays[len(delays)/2]
}

func (d *loopDetector) tolerance() time.Duration { return 200*time.Millisecond + d.usualDelay()/6 }

func (d *loopDetector) isUsual(delay time.Duration) bool {
	return (delay - d.usualDelay()).Abs() <= d.tolerance()
}

// beginTrial returns how long to put off the next start, or 0, and the files that must not change meanwhile.
func (d *loopDetector) beginTrial() (wait time.Duration, paths []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.onTrial {
		// The last start was not ended by a change.
		d.acquit()
	}
	needed, usual := runForSource, 0
	if slices.ContainsFunc(d.suspects, outputName.MatchString) {
		needed = runForOutput
	}
	for _, c := range d.run {
		if d.isUsual(c.delay) {
			usual++
		}
	}
	if len(d.run) < needed || usual*4 < len(d.run)*3 {
		return 0, nil
	}
	d.onTrial = true
	return max(2*d.tolerance(), time.Second), d.run[len(d.run)-1].paths
}

// awaitTrial puts off a start if the process seems to be restarting itself.
func (d *loopDetector) awaitTrial(ctx context.Context, repo string) error {
	wait, paths := d.beginTrial()
	if wait == 0 {
		return nil
	}
	before := latestChange(repo, paths)
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	if ctx.Err() != nil || !latestChange(repo, paths).Equal(before) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.acquit()
	}
	return ctx.Err()
}

// latestChange looks at the folders too, where a new name shows.
func latestChange(repo string, paths []string) (latest time.Time) {
	for _, name := range paths {
		for _, entry := range []string{name, path.Dir(name)} {
			if info, err := os.Lstat(filepath.Join(repo, entry)); err == nil && info.ModTime().After(latest) {
				latest = info.ModTime()
			}
		}
	}
	return latest
}
