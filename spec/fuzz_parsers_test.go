package spec

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func FuzzEnvFormatsKeepAQuotedValue(f *testing.F) {
	f.Add("a # b $c \"d\" `e`")
	f.Fuzz(func(t *testing.T, value string) {
		for name, parse := range map[string]func(string) map[string]string{FormatNode: parseAsNode, FormatForeman: parseAsForeman} {
			got := parse("A='" + value + "'\nB=next\n")
			if !strings.ContainsAny(value, "'\\\n") && (got["A"] != value || got["B"] != "next" || len(got) != 2) {
				t.Fatalf("as %s: %q", name, got)
			}
		}
	})
}

func FuzzAScheduleIsNextDueLater(f *testing.F) {
	for _, seed := range []string{"*/15 2 * * 5-7", "@every 10m", "TZ=Europe/Paris 30 2 * * *", "@daily"} {
		f.Add(seed, uint32(1774746000))
	}
	f.Fuzz(func(t *testing.T, schedule string, seconds uint32) {
		now := time.Unix(int64(seconds), 0)
		if due := NextRun(schedule, now); !due.IsZero() && !due.After(now) {
			t.Fatalf("after %s it is due at %s", now, due)
		}
	})
}

func FuzzALabelIsFitForDNS(f *testing.F) {
	f.Add("Shop/API_é" + strings.Repeat("a-", 40))
	fit := regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$`)
	f.Fuzz(func(t *testing.T, text string) {
		if label := Label(text); !fit.MatchString(label) || Label(label) != label {
			t.Fatalf("got %q", label)
		}
	})
}

func FuzzIncludesAndPresetsGiveAWholeProjectOrAReason(f *testing.F) {
	f.Add("include: [b.yaml]\nprocesses: {a: {uses: redis, needs: [b]}}", "processes: {b: {command: x, replicas: 2}}")
	f.Add("processes: {a: {uses: ./p.yaml, with: {n: [1]}}}", "with: {n: 2}\nport: auto\ncommand: x\nenv: {A: '${{ with.n }}', B: '${{ self.port }}'}")
	f.Fuzz(func(t *testing.T, file, other string) {
		project, diagnostics := ParseWith("paddock.yaml", []byte(file), func(string) ([]byte, error) { return []byte(other), nil })
		if project == nil {
			if len(diagnostics) == 0 {
				t.Fatal("it is refused with no reason")
			}
			return
		}
		seen := map[string]bool{}
		for _, resource := range project.Resources {
			if seen[resource.ID] {
				t.Fatalf("%s is there twice", resource.ID)
			}
			seen[resource.ID] = true
		}
	})
}
