package tray

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
)

const mostCrashLines = 5

type notification struct{ title, body string }

// crashNews has one notification for each project with a crash that is in now
// and not in before. Another supervisor dates the same crash anew, so across
// a change of supervisor only a resource's first crash is news.
func crashNews(before, now api.Summary, sameSupervisor bool) (news []notification) {
	type key struct{ project, resource string }
	known := map[key]api.Crash{}
	for _, project := range before.Projects {
		for _, resource := range project.Resources {
			known[key{project.ID, resource.ID}] = resource.Crash
		}
	}
	for _, project := range now.Projects {
		var who string
		var lines []string
		for _, resource := range project.Resources {
			old, crash := known[key{project.ID, resource.ID}].Time, resource.Crash
			if !crash.Time.IsZero() && !crash.Time.Equal(old) && (sameSupervisor || old.IsZero()) {
				who, lines = resource.ID, append(lines, resource.ID+": "+oneLine(crash.Reason))
			}
		}
		if len(lines) > 1 {
			who = fmt.Sprint(len(lines), " resources")
		}
		if len(lines) > 0 {
			lines = append(lines[:min(len(lines), mostCrashLines)], oneLine(project.Path))
			news = append(news, notification{who + " crashed in " + project.Name, strings.Join(lines, "\n")})
		}
	}
	return news
}
