package spec

import (
	"errors"
	"strings"
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
	"github.com/robfig/cron/v3"
)

func parseSchedule(text string) (cron.Schedule, error) {
	// The library panics on a zone that nothing follows.
	if strings.Contains(text, "TZ=") && len(strings.Fields(text)) < 2 {
		return nil, errors.New("a zone needs a schedule after it")
	}
	fields := strings.Fields(text)
	if last := len(fields) - 1; last > 0 && fields[last-1] == "@every" {
		if every, err := time.ParseDuration(fields[last]); err == nil && every < time.Second {
			return nil, errors.New("the least interval is 1s")
		}
	} else if last >= 4 {
		// In cron 7 is Sunday too, which the library does not take.
		days := strings.Split(fields[last], ",")
		for i, day := range days {
			if day == "7" || day == "7-7" {
				days[i] = "0"
			} else if first, endsOnSunday := strings.CutSuffix(day, "-7"); endsOnSunday {
				days[i] = first + "-6,0"
			}
		}
		fields[last] = strings.Join(days, ",")
	}
	return cron.ParseStandard(strings.Join(fields, " "))
}

// NextRun returns when a Process.Schedule is next due, by the clock of after's zone unless it
// names its own. It is zero for never. A time of day that summer time skips is due as soon as
// it has passed, and one that comes twice is due once.
func NextRun(schedule string, after time.Time) time.Time {
	parsed, err := parseSchedule(schedule)
	if err != nil {
		return time.Time{}
	}
	const everyHour = 1<<24 - 1
	times, isCron := parsed.(*cron.SpecSchedule)
	if !isCron || times.Hour&everyHour == everyHour {
		return parsed.Next(after)
	}
	zone := after.Location()
	if times.Location != time.Local {
		zone = times.Location
	}
	// In UTC, every time of day comes exactly once.
	times.Location = time.UTC
	for reading := sameReading(after.In(zone), time.UTC); ; {
		if reading = times.Next(reading); reading.IsZero() {
			return reading
		}
		due := sameReading(reading, zone)
		due = due.Add(max(reading.Sub(sameReading(due, time.UTC)), 0))
		if due.After(after) {
			return due
		}
	}
}

// sameReading returns when the clocks of a zone show what t's does.
func sameReading(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

func (b *builder) checkSchedule(d *declaration) {
	node := d.Value.Get("schedule")
	if !node.Is(yamltree.Scalar) {
		return
	}
	switch _, err := parseSchedule(node.Text); {
	case err != nil:
		b.Errorf(node.Position, `"schedule" takes five fields as in cron, such as "*/15 * * * *", or "@every 10m": %v`, err)
	case NextRun(node.Text, time.Unix(0, 0)).IsZero():
		b.Errorf(node.Position, "this schedule names a day that never comes")
	case d.Value.Get("once").Written() && !d.Value.Get("once").Bool():
		b.Errorf(d.Value.Entry("once").KeyAt, `what has a schedule is a job; remove "once"`)
	case d.Value.Get("command") == nil:
		b.Errorf(node.Position, `%q has a schedule, but no "command" to run`, d.id)
	}
	for _, key := range []string{"inputs", "watch"} {
		if entry := d.Value.Entry(key); entry.Value != nil {
			b.Errorf(entry.KeyAt, "%q runs by its schedule, and not when files change; remove one of the two keys", d.id)
		}
	}
}
