//go:build unix

package engine

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzAnEventTellsAKnownStateOrNothing(f *testing.F) {
	f.Add([]byte(`{"Action":"die","Actor":{"ID":"a","Attributes":{"paddock.owner":"o"}}}`), "web")
	f.Add([]byte(`{"ID":"a","Status":"died","Attributes":null}`), `a "b"`)
	f.Add([]byte(`{"Action":"exec_start: sh","Actor":7`), "")
	f.Fuzz(func(t *testing.T, line []byte, resource string) {
		if changed, ok := ParseEvent(line); ok && !slices.Contains([]string{Running, Paused, "exited"}, changed.State) {
			t.Errorf("%q gives the state %q", line, changed.State)
		}
		if !utf8.ValidString(resource) {
			return
		}
		labels := map[string]string{ownerLabel: "us", resourceLabel: resource}
		for name, event := range map[string]map[string]any{
			"docker": {"Action": "start", "Actor": map[string]any{"ID": "c1", "Attributes": labels}},
			"podman": {"Status": "start", "ID": "c1", "Attributes": labels},
		} {
			written, _ := json.Marshal(event)
			if changed, ok := ParseEvent(written); !ok || changed != (Container{ID: "c1", State: Running, Owner: "us", Resource: resource}) {
				t.Errorf("%s's %s is read as %+v", name, written, changed)
			}
		}
	})
}
