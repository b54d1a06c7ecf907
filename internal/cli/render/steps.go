//go:build unix

package render

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
)

// StepHeading goes above a step's output.
func (s Style) StepHeading(name string) string {
	return s.paint(cyan, "==>") + " " + s.paint(bold, display.Inert(name)) + "\n"
}

// Steps returns a row for each step, with its time.
func (s Style) Steps(results []api.StepResult) string {
	looks := map[string]ansi.Style{api.StepPassed: green, api.StepCached: green, api.StepFailed: red, api.StepSkipped: faint}
	var rows [][]string
	for _, result := range results {
		status, name, took, reason := result.Cells()
		rows = append(rows, []string{s.paint(looks[result.Status], status), name, s.paint(faint, took), reason})
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

type junitNote struct {
	Message string `xml:"message,attr"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// JUnit returns a report with a test case for each step.
func JUnit(results []api.StepResult) []byte {
	suite, seconds := junitSuite{Name: "paddock check", Tests: len(results)}, 0.0
	for _, result := range results {
		c := junitCase{Name: result.Name, Class: "check", Time: fmt.Sprintf("%.3f", result.Seconds), Output: ansi.Strip(result.Output)}
		switch note := (&junitNote{api.Value(result.Reason)}); result.Status {
		case api.StepFailed:
			c.Failure, suite.Failures = note, suite.Failures+1
		case api.StepSkipped, api.StepCached:
			c.Skipped, suite.Skipped = note, suite.Skipped+1
		}
		suite.Cases, seconds = append(suite.Cases, c), seconds+result.Seconds
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	report, _ := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(report, '\n')...)
}
