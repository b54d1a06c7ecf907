package unit

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func FuzzAnInheritanceThatIsReadIsWrittenAlike(f *testing.F) {
	for _, text := range []string{Inheritance(), "umask=027 nice=5 nofile=1024:4096 core=0:0", "umask=022 nice=-3 stack=8:", "umask=9"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, ok := parseInheritance(text)
		if !ok {
			return
		}
		again, ok := parseInheritance(read.String())
		if !ok || again.umask != read.umask || again.niceness != read.niceness || again.String() != read.String() {
			t.Errorf("%q is read as %q, and that as %q, %t", text, read, again, ok)
		}
	})
}

func TestReadingTheInheritanceLeavesChildrenTheOriginalFileLimit(t *testing.T) {
	const inner = "PADDOCK_TEST_INNER"
	if os.Getenv(inner) == "" {
		again := exec.CommandContext(t.Context(), "/bin/sh", "-c", `ulimit -Sn 200 && exec "$0" "$1"`, os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), inner+"=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	if own := Inheritance(); !strings.Contains(own, " nofile=200:") {
		t.Errorf("the inheritance is %q, want a soft nofile of 200", own)
	}
	if got, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", "ulimit -Sn").Output(); string(got) != "200\n" {
		t.Errorf("a child has %q, %v; want 200", got, err)
	}
}
