package release

import (
	"testing"

	"github.com/paddock-run/paddock/spec"
)

func TestCheckIsAsPublicAsItsSteps(t *testing.T) {
	for list, want := range map[string]bool{
		"[{run: lint}]":                 false,
		"[{run: upload, public: true}]": true,
		"[{parallel: [{run: lint}, {run: upload, public: true}]}]": true,
	} {
		project, diagnostics := spec.Parse("paddock.yaml", []byte("release: [{uses: check}]\ncheck: "+list))
		if project == nil {
			t.Fatal(diagnostics)
		}
		if got := stagesOf(project)[0][0].isPublic(); got != want {
			t.Errorf("with check: %s, public is %t", list, got)
		}
	}
}
