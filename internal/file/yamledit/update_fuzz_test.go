package yamledit

import (
	"reflect"
	"strings"
	"testing"
)

func FuzzAnUpdateMeansWhatWasAskedOrIsRefused(f *testing.F) {
	f.Add("a: >-\n  one\n  two\n", "one too")
	f.Add("a: 'it''s' # so\n", "it is")
	f.Add("a:\n# x\n- b\n- \"c\"\n", "c,d,b")
	f.Add("a: [b, # x\n  c,]", "e,c")
	f.Fuzz(func(t *testing.T, text, typed string) {
		var value any = typed
		if strings.Contains(typed, ",") {
			var items []any
			for item := range strings.SplitSeq(typed, ",") {
				items = append(items, item)
			}
			value = items
		}
		if edited, err := Update([]byte(text), []string{"a"}, value); err == nil {
			if got, _, err := Get(edited, []string{"a"}); err != nil || !reflect.DeepEqual(got, value) {
				t.Fatalf("%q reads as %q, %v", edited, got, err)
			}
		}
	})
}
