package verbatim

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
)

func TestTextThatIsNotUTF8ComesBackWhole(t *testing.T) {
	type stored struct {
		List List
		Map  Map
	}
	texts, variables := []string{"A=plain", "B=caf\xe9", ""}, Map{"A": "plain", "B": "caf\xe9"}
	raw, err := json.Marshal(stored{ListOf(texts), variables})
	// Stored records have this form, so it must not change.
	if want := `{"List":["A=plain","\u0000Qj1jYWbp",""],"Map":{"A":"plain","B":"\u0000Y2Fm6Q=="}}`; err != nil || string(raw) != want {
		t.Fatalf("got %s, %v; want %s", raw, err, want)
	}
	var read stored
	if err := json.Unmarshal(raw, &read); err != nil || !slices.Equal(read.List.Strings(), texts) || !maps.Equal(read.Map, variables) {
		t.Fatalf("read back %q and %q, %v", read.List.Strings(), read.Map, err)
	}
}
