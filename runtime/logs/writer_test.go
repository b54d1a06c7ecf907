package logs

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCleaning(t *testing.T) {
	secrets := []string{"hunter2!", "2!and-more", "secret", "", "{\nfirst-key-line\r\nsecond-key-line\n}"}
	for name, c := range map[string]struct {
		raw  string
		want []string
	}{
		"plain":                 {"one\n\n\ttwo\n", []string{"one", "", "\ttwo"}},
		"no final newline":      {"one\ntwo", []string{"one", "two"}},
		"colour":                {"\x1b[1;31merror\x1b[0m: é\n", []string{"error: é"}},
		"hyperlink":             {"\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\\n", []string{"a"}},
		"unfinished escape":     {"a\x1b]0;title\nb\n", []string{"a", "b"}},
		"crlf":                  {"one\r\ntwo\r\r\n", []string{"one", "two"}},
		"progress bar":          {"10%\r50%\r\x1b[K100%\r\x1b[K\n", []string{"100%"}},
		"endless progress bar":  {strings.Repeat("working\r", 5000) + "done\n", []string{"done"}},
		"backspaces":            {"got 10%\b\b\b50%\b\b\b€\b100%\n", []string{"got 100%"}},
		"erase-line":            {"10%\x1b[2K50%\x1b[1K\x1b[G100%\n", []string{"100%"}},
		"cursor moves":          {"got 10%\x1b[3D50%\x1b[5G99%\r\x1b[4C100%\n", []string{"got 100%"}},
		"back past the start":   {"a\nb\b\b\x1b[9Dc\n", []string{"a", "c"}},
		"title with a rune":     {"\x1b]0;✳ title\aa\n", []string{"a"}},
		"invalid utf-8":         {"a\xff\x9bb\xc3\n", []string{"a\uFFFDb\uFFFD"}},
		"nul":                   {"a\x00b\n", []string{"ab"}},
		"exactly the limit":     {strings.Repeat("x", 32) + "\n", []string{strings.Repeat("x", 32)}},
		"split before a rune":   {strings.Repeat("x", 31) + "€y\n", []string{strings.Repeat("x", 31), "€y"}},
		"secrets":               {"a hunter2! secret\n", []string{"a (secret) (secret)"}},
		"overlapping secrets":   {"hunter2!and-more.\n", []string{"(secret)."}},
		"secret with colour":    {"hun\x1b[1mter2!\n", []string{"(secret)"}},
		"secret across a split": {strings.Repeat("x", 30) + "hunter2!\n", []string{strings.Repeat("x", 30), "(secret)"}},
		"multi-line secret":     {"{\nfirst-key-line\nsecond-key-line\n}\n", []string{"{", "(secret)", "(secret)", "}"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, chunkSize := range []int{1, len(c.raw)} {
				s := openAt(t, tempDir(t), Options{Persist: true, maxLineBytes: 32})
				w := s.Writer(project, "api", Stdout, WriterOptions{Masks: secrets})
				for chunk := range slices.Chunk([]byte(c.raw), chunkSize) {
					write(t, w, string(chunk))
				}
				w.Close()
				wantMessages(t, readAll(t, s), c.want...)
				if got, want := readFile(t, s.path(project, "api")), strings.Join(c.want, "\n")+"\n"; got != want {
					t.Errorf("the file holds %q, want %q", got, want)
				}
			}
		})
	}
}

// storeInChunks writes pieces, cut at arbitrary places, and returns the stored messages.
func storeInChunks(t *rapid.T, pieces []string, maxLine int, masks []string, flushes bool) (raw string, stored []string) {
	s := openAt(t, tempDir(t), Options{maxLineBytes: maxLine, MemoryLines: 1 << 30})
	s.sequence.reserved = reservation // spares each case a sync
	defer func() { s.sequence.reserved = 0 }()
	w := s.Writer(project, "api", Stdout, WriterOptions{Masks: masks})
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces") {
		raw += strings.Repeat(piece, rapid.SampledFrom([]int{1, 1, 1, 3, 1500}).Draw(t, "times"))
	}
	for rest := raw; rest != ""; {
		n := min(rapid.IntRange(1, 20000).Draw(t, "chunk"), len(rest))
		write(t, w, rest[:n])
		if rest = rest[n:]; flushes && rapid.Bool().Draw(t, "idle") {
			w.flushIdle()
		}
	}
	write(t, w, "\n")
	return raw, messages(readAll(t, s))
}

func TestAnyOutputBecomesSafeLines(t *testing.T) {
	const secret = "s3cr€t-value"
	pieces := []string{"a", "€", "\n", "\r", "\x00", "\xff", "\xe2\x82", "\x1b", "\x1b[31m", "\x1b]0;✳", "\a", "\b", "\x1b[2K", "\x1b[3D", secret}
	rapid.Check(t, func(t *rapid.T) {
		maxLine := rapid.IntRange(8, 200).Draw(t, "max line")
		_, stored := storeInChunks(t, pieces, maxLine, []string{secret}, true)
		for _, line := range stored {
			if len(line) > maxLine || !utf8.ValidString(line) || strings.ContainsAny(line, "\x1b\r\n\b\x00") || strings.Contains(line, secret) {
				t.Fatalf("stored %q", line)
			}
		}
	})
}

func TestSplittingLosesNoTextAndNoMask(t *testing.T) {
	const secret = "s3cr€t-value"
	expected := strings.NewReplacer(secret, maskText, "\x1b[31m", "", "\r\n", "", "\n", "")
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"abcdefg", "€", "\n", "\r\n", "\x1b[31m", secret}
		raw, stored := storeInChunks(t, pieces, rapid.IntRange(8, 200).Draw(t, "max line"), []string{secret}, false)
		if got, want := strings.Join(stored, ""), expected.Replace(raw); got != want {
			t.Fatalf("got  %q\nwant %q", got, want)
		}
	})
}

func TestHugeLineIsSplitInFlatMemory(t *testing.T) {
	const total = 100 << 20
	s := openPersistent(t)
	seen := 0
	w := s.Writer(project, "api", Stdout, WriterOptions{OnLines: func(text []byte) { seen += len(text) }})
	chunk := strings.Repeat("x", 1<<20)
	for range total / len(chunk) {
		write(t, w, chunk)
		if cap(w.partial) > 1<<20 {
			t.Fatalf("the writer holds %d bytes", cap(w.partial))
		}
	}
	w.Close()
	if want := total + total/defaultLineBytes; seen != want {
		t.Errorf("saw %d bytes, want %d", seen, want)
	}
	wantMessages(t, read(t, s, Query{Tail: 1}), chunk[:defaultLineBytes])
}

func TestPartialLineIsStoredWhenIdle(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a late newline adds no line": {"Continue? ", "\nnext\n", []string{"Continue? ", "next"}},
		"a rune stays whole":          {"a\xe2\x82", "\xac\n", []string{"a", "€"}},
		"an escape stays whole":       {"a\x1b[3", "1mb\n", []string{"a", "b"}},
		"most of a secret":            {"key hunter", "2! ok\n", []string{"key (secret)", "(secret) ok"}},
		"the start of a secret":       {"key h", "unter2! ok\n", []string{"key h", "(secret) ok"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := openPersistent(t)
				w := s.Writer(project, "api", Stdout, WriterOptions{Masks: []string{"hunter2!"}})
				write(t, w, c.before)
				time.Sleep(idleFlush - time.Millisecond)
				wantMessages(t, readAll(t, s))
				time.Sleep(2 * time.Millisecond)
				wantMessages(t, readAll(t, s), c.want[0])
				write(t, w, c.after)
				wantMessages(t, readAll(t, s), c.want...)
			})
		})
	}
}

func TestStreamsShareAFileAndKeepTheirLinesWhole(t *testing.T) {
	s := openPersistent(t)
	var seen bytes.Buffer
	out := s.Writer(project, "api", Stdout, WriterOptions{OnLines: func(text []byte) { seen.Write(text) }})
	write(t, out, "\x1b[32mlisten")
	write(t, s.Writer(project, "api", Stderr, WriterOptions{}), "warning\n")
	write(t, out, "ing\r\nrest")
	out.Flush()
	if got := readFile(t, s.path(project, "api")); got != "warning\nlistening\nrest\n" {
		t.Errorf("the file holds %q", got)
	}
	if seen.String() != "listening\nrest\n" {
		t.Errorf("OnLines saw %q", seen.String())
	}
}
