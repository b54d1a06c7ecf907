package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

func TestAStepThatUsesAnAddressIsToldToNeedIt(t *testing.T) {
	const resources = `
env: {CACHE: "${{ redis.port }}"}
processes:
  redis: {command: serve, port: auto}
  api: {command: serve, needs: [redis]}
`
	for step, want := range map[string]int{
		`{run: "ping ${{ redis.port }} ${{ redis.port }}"}`: 1,
		`{run: ping, env: {URL: "${{ redis.url }}"}}`:       1,
		`{run: "ping ${{ redis.port }}", needs: [api]}`:     0,
		`{run: lint}`: 0,
	} {
		file := filepath.Join(t.TempDir(), "paddock.yaml")
		if err := os.WriteFile(file, []byte(resources+"check: ["+step+"]"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, diagnostics := spec.Load(file, spec.Options{Hints: true})
		if len(diagnostics) != want || want > 0 && !strings.Contains(diagnostics[0].Message, `add it to "needs"`) {
			t.Errorf("%s: got %v, want %d hints", step, diagnostics, want)
		}
	}
}
