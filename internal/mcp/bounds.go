package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// A reply goes into a model's context, so it is kept small.
const (
	replyBytes = 48 << 10
	textBytes  = 2000
	maxItems   = 1000
)

// A budget counts what one reply has used of replyBytes.
type budget struct {
	used int
	// exceeded is true once anything was left out.
	exceeded bool
}

// admits charges for a value, if it fits.
func (b *budget) admits(value any) bool {
	text, _ := json.Marshal(value)
	if b.used+len(text) >= replyBytes {
		b.exceeded = true
		return false
	}
	b.used += len(text) + len(",")
	return true
}

// fit returns as many leading items as the budget admits, and never nil.
func fit[Item any](b *budget, items []Item) []Item {
	kept := []Item{}
	for _, item := range items {
		if !b.admits(item) {
			break
		}
		kept = append(kept, item)
	}
	return kept
}

// clip shortens a long text, and says so in it.
func clip(text string) string {
	if len(text) <= textBytes {
		return text
	}
	end := textBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s… (%d more bytes cut)", text[:end], len(text)-end)
}

func clipOptional(text *string) *string {
	if text == nil {
		return nil
	}
	return new(clip(*text))
}

func clipAll(texts []string) []string {
	return mapped(texts, clip)
}

// itemLimit turns the number that was asked for, if any, into one that is allowed.
func itemLimit(asked uint32, usual int) int { return min(cmp.Or(int(asked), usual), maxItems) }

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
