package errorline

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/paddock-run/paddock/runtime/logs"
)

// twoLogs returns a store in which a line of one resource stands within the stack of another.
func twoLogs(t *testing.T) *logs.Store {
	store, err := logs.Open(t.TempDir(), logs.Options{Persist: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	say(store, "api", "no error found\nWARN slow\nTypeError: x\n")
	say(store, "web", "  compiled\n")
	say(store, "api", "  at one\n  at two\n")
	return store
}

func say(store *logs.Store, id, text string) {
	w := store.Writer("shop", id, logs.Stdout, logs.WriterOptions{})
	defer w.Close()
	_, _ = w.Write([]byte(text))
}

func gradesAndTexts(lines []Graded) (texts []string) {
	for _, line := range lines {
		texts = append(texts, string(line.Grade)+"|"+line.Entry.Message)
	}
	return texts
}

func TestALevelTakesTheStackUnderAnError(t *testing.T) {
	store := twoLogs(t)
	last := store.NextSeq() - 1
	const warning, thrown, one, two = "warn|WARN slow", "error|TypeError: x", "error|  at one", "error|  at two"
	for name, c := range map[string]struct {
		level Level
		query logs.Query
		want  []string
	}{
		"errors":                  {Errors, logs.Query{Tail: -1}, []string{thrown, one, two}},
		"warnings":                {Warnings, logs.Query{Tail: -1}, []string{warning, thrown, one, two}},
		"a tail":                  {Errors, logs.Query{Tail: 3}, []string{thrown, one, two}},
		"no tail":                 {Errors, logs.Query{}, nil},
		"an earlier page":         {Warnings, logs.Query{Tail: 2, BeforeSeq: last}, []string{thrown, one}},
		"a page within the stack": {Errors, logs.Query{Tail: -1, FromSeq: last}, []string{two}},
		"a search":                {Errors, logs.Query{Tail: 1, Match: "one|compiled"}, []string{one}},
		"any level":               {AnyLevel, logs.Query{Tail: 3}, []string{"|  compiled", one, two}},
	} {
		c.query.Project = "shop"
		var got []string
		err := ReadGraded(t.Context(), store, c.query, c.level, func(lines []Graded) error {
			got = append(got, gradesAndTexts(lines)...)
			return nil
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestFollowingALevelGoesOnFromItsTail(t *testing.T) {
	store := twoLogs(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []string
	err := ReadGraded(ctx, store, logs.Query{Project: "shop", Tail: 1, Follow: true}, Errors, func(lines []Graded) error {
		if len(got) == 0 {
			say(store, "api", "  at three\nlistening\n")
		} else {
			cancel()
		}
		got = append(got, gradesAndTexts(lines)...)
		return nil
	})
	if want := []string{"error|  at two", "error|  at three"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
