package dbtools

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzSQLThatIsNoDumpPassesUnchanged(f *testing.F) {
	f.Add("select E'a\\';', $x$;$x$ /* /* ; */ */; -- c\ncopy t from stdin;\n1\n\\.\n\\echo a\n")
	f.Fuzz(func(t *testing.T, sql string) {
		var out strings.Builder
		rewrite := &rewriter{mayOwn: map[string]bool{}, missing: map[string]bool{}}
		if err := copySQL(&out, bufio.NewReader(strings.NewReader(sql)), rewrite); err == nil && !rewrite.sawDump && out.String() != sql {
			t.Fatalf("it became %q", &out)
		}
	})
}
