package spec_test

import (
	"testing"
	"time"

	"github.com/paddock-run/paddock/spec"
)

func TestSchedulesAcrossSummerTime(t *testing.T) {
	const spring, autumn = "2026-03-07T12:00:00-05:00", "2026-10-31T12:00:00-04:00"
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Skip("missing program: the time zone database")
	}
	for _, c := range []struct {
		schedule, from string
		want           []string
	}{
		{"30 2 * * *", spring, []string{"Mar 8 03:30 EDT", "Mar 9 02:30 EDT"}},
		{"30 2,3 * * *", spring, []string{"Mar 8 03:30 EDT", "Mar 9 02:30 EDT"}},
		{"30 1 * * *", autumn, []string{"Nov 1 01:30 EDT", "Nov 2 01:30 EST"}},
		{"0 * * * *", "2026-11-01T00:30:00-04:00", []string{"Nov 1 01:00 EDT", "Nov 1 01:00 EST", "Nov 1 02:00 EST"}},
		{"@every 24h", spring, []string{"Mar 8 13:00 EDT"}},
		{"CRON_TZ=Europe/Paris 30 2 * * *", "2026-03-28T12:00:00Z", []string{"Mar 28 21:30 EDT", "Mar 29 20:30 EDT"}},
	} {
		at := must(time.Parse(time.RFC3339, c.from))
		for _, want := range c.want {
			if at = spec.NextRun(c.schedule, at.In(zone)); at.In(zone).Format("Jan 2 15:04 MST") != want {
				t.Errorf("%q from %s: got %s, want %s", c.schedule, c.from, at.In(zone), want)
			}
		}
	}
}

func TestSevenIsSundayAndNoIntervalIsUnderASecond(t *testing.T) {
	saturday := time.Date(2026, 1, 3, 12, 0, 0, 0, time.UTC)
	for _, schedule := range []string{"0 9 * * 7", "0 9 * * 5-7", "CRON_TZ=UTC 0 9 * * 1,7"} {
		expect(t, spec.NextRun(schedule, saturday).Weekday(), time.Sunday)
	}
	for _, schedule := range []string{"@every -5m", "@every 0s", "@every 100ms"} {
		expect(t, spec.NextRun(schedule, saturday).IsZero(), true)
	}
}
