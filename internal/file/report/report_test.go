package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/file/report"
	"github.com/paddock-run/paddock/spec"
)

// enterCheckout moves to the folder app of a new checkout, and returns its root.
func enterCheckout(t *testing.T) string {
	root := t.TempDir()
	for _, dir := range []string{".git", "app"} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "app"))
	return report.SourceRoot()
}

func TestGitHubEscapesAndNamesFilesFromTheCheckout(t *testing.T) {
	var got strings.Builder
	err := report.GitHub(&got, spec.Diagnostics{
		{File: "a,b:100%.yaml", Line: 2, Column: 3, Width: 4, Severity: spec.SeverityError, Message: "50%, or:\r\n::notice::x"},
		{File: "../paddock.yaml", Line: 1, Column: 1, Severity: spec.SeverityWarning, Message: "hm"},
	}, enterCheckout(t))
	want := "::error file=app/a%2Cb%3A100%25.yaml,line=2,col=3,endColumn=6,title=paddock::50%25, or:%0D%0A::notice::x\n" +
		"::warning file=paddock.yaml,line=1,col=1,endColumn=1,title=paddock::hm\n"
	if err != nil || got.String() != want {
		t.Fatalf("%v\n got: %s\nwant: %s", err, &got, want)
	}
}

func TestSARIF(t *testing.T) {
	var text strings.Builder
	err := report.SARIF(&text, spec.Diagnostics{
		{File: "../a:é #1.yaml", Line: 2, Column: 3, Width: 4, Severity: spec.SeverityError, Message: "write {prefer: 1}"},
		{File: "/else where/p.yaml", Line: 1, Column: 1, Severity: spec.SeverityWarning, Message: "hm"},
	}, enterCheckout(t), "1.2.3")
	var log struct {
		Runs []struct {
			ColumnKind string
			Results    any
		}
	}
	if err != nil || json.Unmarshal([]byte(text.String()), &log) != nil || log.Runs[0].ColumnKind != "unicodeCodePoints" {
		t.Fatalf("%v\n%s", err, &text)
	}
	got, _ := json.Marshal(log.Runs[0].Results)
	want := `[{"level":"error","locations":[{"physicalLocation":{` +
		`"artifactLocation":{"uri":"a%3A%C3%A9%20%231.yaml","uriBaseId":"%SRCROOT%"},` +
		`"region":{"endColumn":7,"startColumn":3,"startLine":2}}}],"message":{"text":"write {{prefer: 1}}"},"ruleId":"invalid-file"},` +
		`{"level":"warning","locations":[{"physicalLocation":{"artifactLocation":{"uri":"file:///else%20where/p.yaml"},` +
		`"region":{"endColumn":2,"startColumn":1,"startLine":1}}}],"message":{"text":"hm"},"ruleId":"likely-mistake"}]`
	if string(got) != want {
		t.Fatalf("\n got: %s\nwant: %s", got, want)
	}
}
