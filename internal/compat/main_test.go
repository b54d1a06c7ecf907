package compat

import (
	"flag"
	"io/fs"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/paddock-run/paddock/cmd/paddock/testdata/paseo"
)

const repository = "../.."

var newRelease = flag.String("record", "", "write the record of this `tag or commit`, instead of checking the working tree")

// TestMain puts this binary on PATH as the programs that the scenarios have paddock run.
func TestMain(m *testing.M) {
	if strings.HasPrefix(os.Args[0], paseo.TitlePrefix) {
		paseo.Main()
	}
	testscript.Main(m, map[string]func(){"server": serveOnPort, "standin-paseo": paseo.Main})
}

func serveOnPort() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.NotFoundHandler()))
}

// A build is the paddock that is being looked at: the working tree's, or a release's.
type build struct {
	source, binary string
}

// surveys each find the facts of one file of a record. A release that has no such file
// is not held to that survey, so a new feature gets a new survey.
var surveys = map[string]func(*user){
	"commands": surveyCommands,
	"format":   surveyFormat,
	"schemas":  surveySchemas,
	"stack":    surveyStack,
	"rest":     surveyREST,
	"mcp":      surveyMCP,
	"cluster":  surveyCluster,
	"steps":    surveySteps,
	"review":   surveyReview,
	"plugin":   surveyPlugin,
	"browser":  surveyBrowser,
}

func TestNothingReleasedBreaks(t *testing.T) {
	programs := t.TempDir()
	built := build{source: repository, binary: filepath.Join(programs, "paddock")}
	if *newRelease != "" {
		built.source = beginRecord(t)
	} else {
		dependOnTheSource(t)
	}
	runIn(t, built.source, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", programs, "./cmd/...")

	t.Run("go", func(t *testing.T) { checkExportedGo(t, built) })
	t.Run("files", func(t *testing.T) {
		if *newRelease != "" {
			recordAcceptedFiles(newUser(t, built), built.source)
		}
		checkAcceptedFiles(newUser(t, built))
	})
	for name, survey := range surveys {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			look := func() facts { return newUser(t, built).factsFrom(survey) }
			if *newRelease != "" {
				recordSurvey(t, name, look)
			} else {
				checkSurvey(t, name, look)
			}
		})
	}
}

// checkSurvey looks again before it fails. A blocked resource is retried each second,
// so one reply may catch it between two states. A real break shows both times.
func checkSurvey(t *testing.T, name string, look func() facts) {
	current := look()
	for _, release := range releases(t) {
		released := readFacts(t, release, name)
		if len(breaks(released, current)) > 0 {
			current = look()
		}
		reportBreaks(t, release, breaks(released, current))
	}
}

// dependOnTheSource reads every folder, which tells `go test` not to reuse a cached result once
// a file has changed. It could not know otherwise, since these tests do not import what they judge.
func dependOnTheSource(t *testing.T) {
	must(t, filepath.WalkDir(repository, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	}))
}

func reportBreaks(t *testing.T, release string, found []string) {
	t.Helper()
	if len(found) > 0 {
		t.Errorf("this breaks programs written against release %s:\n  %s\nKeep what was released, and add beside it; see docs/compatibility.md.",
			release, strings.Join(found, "\n  "))
	}
}

// runIn runs one of the developer's own tools, such as go or git.
func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// need skips visibly, in the words that .ci/run fails on. A record must be whole, so recording fails instead.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err == nil {
		return
	}
	if *newRelease != "" {
		t.Fatalf("cannot record a release without %s; install it", program)
	}
	t.Skipf("missing program: %s", program)
}
