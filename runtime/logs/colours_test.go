package logs

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// styled returns each line as a person would get it, with "<" for ESC [.
func styled(t tester, s *Store, q Query) (lines []string) {
	t.Helper()
	q.Styled = true
	for _, e := range read(t, s, q) {
		lines = append(lines, strings.ReplaceAll(cmp.Or(e.Styled, e.Message), "\x1b[", "<"))
	}
	return lines
}

func wantStyled(t tester, s *Store, want ...string) {
	t.Helper()
	if got := styled(t, s, Query{Tail: -1}); !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func TestColoursAreKeptBesideTheText(t *testing.T) {
	for name, c := range map[string]struct{ raw, want string }{
		"basic":                {"a <1;31mb<22mc<0m d\n", "a <0;1;31mb<m<0;31mc<m d"},
		"bright":               {"<92;104ma<39;49mb\n", "<0;92;104ma<mb"},
		"indexed and rgb":      {"<38;5;208;48;2;1;2;3;4ma\n", "<0;4;38;5;208;48;2;1;2;3ma<m"},
		"with colons":          {"<38:2::1:2:3;4:3ma<4:0;58;5;1mb\n", "<0;4;38;2;1;2;3ma<m<0;38;2;1;2;3mb<m"},
		"its own line only":    {"<31ma\nb\n", "<0;31ma<m|b"},
		"nothing hidden":       {"<8;5ma\n", "a"},
		"nothing but colour":   {"<2J<H<?1049h<>4;2m\x1b]52;c;eA==\a\x1bc<32ma<6n\n", "<0;32ma<m"},
		"redrawn":              {"<31mbad\r<32mok<m!\n", "<0;32mok<m!"},
		"a secret in colours":  {"a <31mhun<32mter<33m2!<m b <34mc\n", "a <0;31m(secret)<m b <0;34mc<m"},
		"a secret's neighbour": {"hunt<31mer2! a<m\n", "(secret)<0;31m a<m"},
		"a long line":          {"<31m" + strings.Repeat("x", 33) + "<my\n", "<0;31m" + strings.Repeat("x", 32) + "<m|<0;31mx<my"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, persist := range []bool{true, false} {
				s := openAt(t, tempDir(t), Options{Persist: persist, maxLineBytes: 32})
				write(t, s.Writer(project, "api", Stdout, WriterOptions{Masks: []string{"hunter2!"}}), strings.ReplaceAll(c.raw, "<", "\x1b["))
				wantStyled(t, s, strings.Split(c.want, "|")...)
				if e := readAll(t, s)[0]; e.Styled != "" {
					t.Errorf("a query that asks for no colour got %q", e.Styled)
				}
			}
		})
	}
}

func TestStyledIsTheMessageAndColourAlone(t *testing.T) {
	const secret = "s3cr€t-value"
	sgr := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	pieces := []string{"a", "€", "\n", "\r", "\b", "\xff", "\x1b", "\x1b[31m", "\x1b[1;44m", "\x1b[m", "\x1b[2D", "\x1b]0;", secret, "s3cr\x1b[32m€t-value"}
	rapid.Check(t, func(t *rapid.T) {
		s := openAt(t, tempDir(t), Options{maxLineBytes: rapid.IntRange(8, 60).Draw(t, "max line"), MemoryLines: 5})
		s.sequence.reserved = reservation // spares each case a sync
		defer func() { s.sequence.reserved = 0 }()
		w := s.Writer(project, "api", Stdout, WriterOptions{Masks: []string{secret}})
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom(pieces))).Draw(t, "chunks") {
			write(t, w, strings.Repeat(strings.Join(chunk, ""), rapid.SampledFrom([]int{1, 1, 1, 500}).Draw(t, "times")))
			if rapid.Bool().Draw(t, "idle") {
				w.flushIdle()
			}
			for _, e := range read(t, s, Query{Tail: -1, Styled: true}) {
				if e.Styled != "" && sgr.ReplaceAllString(e.Styled, "") != e.Message || strings.Contains(e.Message, secret) {
					t.Fatalf("%q is styled as %q", e.Message, e.Styled)
				}
			}
		}
	})
}

func TestColoursOutlastRotationAndTheStore(t *testing.T) {
	root := tempDir(t)
	s := openAt(t, root, Options{Persist: true, MaxFileBytes: 4096})
	for i := range 250 {
		say(t, s, "api", fmt.Sprintf("\x1b[38;5;%dm%d\n", i, i), "plain\n")
	}
	must(t, s.Close())
	for _, tail := range []int{2, 30, 100} {
		got := styled(t, OpenReadOnly(root), Query{Tail: tail})
		for i := range tail / 2 {
			if n := 250 - tail/2 + i; got[2*i] != fmt.Sprintf("<0;38;5;%dm%d<m", n, n) || got[2*i+1] != "plain" {
				t.Fatalf("line %d reads %q", n, got[2*i:2*i+2])
			}
		}
	}
}

func TestDamagedColoursLeaveTheText(t *testing.T) {
	s := openPersistent(t)
	say(t, s, "api", "\x1b[31mone\n", "\x1b[32mtwo\n")
	path := resource{project, "api"}.current(s.root).colour
	sound := readFile(t, path)
	for i := range len(sound) {
		for _, damaged := range []string{sound[:i], sound[:i] + "/" + sound[i+1:]} {
			must(t, os.WriteFile(path, []byte(damaged), 0o600))
			wantMessages(t, read(t, s, Query{Tail: -1, Styled: true}), "one", "two")
		}
	}
	must(t, os.Remove(path))
	wantStyled(t, s, "one", "two")
}

func TestAProgressBarIsStoredOnceASecondAndAtItsEnd(t *testing.T) {
	for name, frame := range map[string]string{
		"carriage return":       "\rgot %02d",
		"carriage return after": "got %02d\r",
		"backspace":             "\b\b%02d",
		"erase-line":            "\x1b[2K\x1b[1Ggot %02d",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := openPersistent(t)
				w := s.Writer(project, "api", Stdout, WriterOptions{})
				write(t, w, "got 00")
				if strings.HasSuffix(frame, "\r") {
					write(t, w, "\r")
				}
				for i := 1; i <= 20; i++ {
					write(t, w, fmt.Sprintf(frame, i))
					time.Sleep(110 * time.Millisecond)
				}
				wantMessages(t, readAll(t, s), "got 10", "got 20")
				time.Sleep(3 * time.Second)
				write(t, w, fmt.Sprintf(frame, 21), "\nnext\n", fmt.Sprintf("got 00\r"+frame, 22))
				time.Sleep(3 * time.Second)
				write(t, w, "\n")
				w.Close()
				got := messages(readAll(t, s))
				if want := []string{"got 10", "got 20", "got 21", "next"}; len(got) != 5 || !slices.Equal(got[:4], want) || !strings.HasSuffix(got[4], "22") {
					t.Errorf("stored %q", got)
				}
			})
		})
	}
}

func TestAFrameHidesASecretThatIsStillArriving(t *testing.T) {
	s := openPersistent(t)
	w := s.Writer(project, "api", Stdout, WriterOptions{Masks: []string{"hunter2!"}})
	write(t, w, "1\r2 hunter")
	w.flushRedrawn()
	write(t, w, "2! ok\n")
	wantMessages(t, readAll(t, s), "2 (secret)", "2 (secret) ok")
}

func TestANoteIsOneMarkedLine(t *testing.T) {
	s := openPersistent(t)
	s.Note(project, "api", "restarting: a\nb\x1b changed")
	say(t, s, "api", "[paddock] not really\n")
	all := readAll(t, s)
	wantMessages(t, all, "[paddock] restarting: a b  changed", "[paddock] not really")
	if !all[0].Note || all[1].Note {
		t.Errorf("marked as %+v", all)
	}
}
