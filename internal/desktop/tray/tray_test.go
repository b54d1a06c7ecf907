package tray

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
)

func project(name, path, status string, resources ...api.ResourceSummary) api.ProjectSummary {
	return api.ProjectSummary{Project: api.Project{ID: path, Name: name, Path: path}, Status: status, Resources: resources}
}

func TestIconsDifferInShape(t *testing.T) {
	for a := idle; a <= away; a++ {
		for b := idle; b < a; b++ {
			differing := 0
			for i := range 32 * 32 {
				if x, y := float64(i%32)-15.5, float64(i/32)-15.5; icons[a].covers(x, y) != icons[b].covers(x, y) {
					differing++
				}
			}
			if differing < 32*32/5 {
				t.Errorf("without colour, icons %d and %d differ in only %d pixels", a, b, differing)
			}
		}
	}
}

func TestTheWorstProjectDecides(t *testing.T) {
	for statuses, want := range map[string]string{
		"":                      fmt.Sprint(idle, "Nothing is running"),
		"stopped ready partial": fmt.Sprint(running, "2 running"),
		"stopping ready":        fmt.Sprint(busy, "1 starting or stopping, 1 running"),
		"failed starting":       fmt.Sprint(failed, "1 failed, 1 starting or stopping"),
	} {
		var projects []api.ProjectSummary
		for status := range strings.FieldsSeq(statuses) {
			projects = append(projects, project("", "", status))
		}
		if got := fmt.Sprint(overall(projects)); got != want {
			t.Errorf("%q: got %q, want %q", statuses, got, want)
		}
	}
}

func TestLabelsAreDistinctAndBounded(t *testing.T) {
	deep := strings.Repeat("/folder", 30)
	items := (&Tray{summary: api.Summary{Projects: []api.ProjectSummary{
		project("shop", "/a/shop", "ready"), project("shop", deep+"/b/shop", "ready"),
		project("two\nlines\x00", "/c", "ready", make([]api.ResourceSummary, 5000)...),
	}}}).projectItems()
	for i, suffix := range []string{"shop (/a/shop): ready", "/folder/b/shop): ready", "two lines : ready"} {
		if !strings.HasSuffix(items[i].Label, suffix) {
			t.Errorf("got %q, want it to end in %q", items[i].Label, suffix)
		}
	}
	if rows := items[2].Children; len(rows) > 25 || rows[len(rows)-1].Label != "4980 more…" {
		t.Errorf("%d rows, the last %q", len(rows), rows[len(rows)-1].Label)
	}
}

func TestCrashesAtOnceShareANotification(t *testing.T) {
	var resources []api.ResourceSummary
	for i := range 50 {
		resources = append(resources, api.ResourceSummary{ID: fmt.Sprint("p", i), Crash: api.Crash{Time: time.Unix(1, 0), Reason: "killed"}})
	}
	now := api.Summary{Projects: []api.ProjectSummary{project("shop", "/shop", "failed", resources...)}}
	news := crashNews(api.Summary{}, now, true)
	if len(news) != 1 || news[0].title != "50 resources crashed in shop" || strings.Count(news[0].body, "\n") != mostCrashLines {
		t.Errorf("got %q", news)
	}
	if again := crashNews(now, now, true); len(again) > 0 {
		t.Errorf("told again: %q", again)
	}
}
