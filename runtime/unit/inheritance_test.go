package unit

import "testing"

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
