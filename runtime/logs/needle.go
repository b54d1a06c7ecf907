package logs

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A needle is text that every match of a search holds. It lets a batch be passed over without a look at each line.
type needle struct {
	text []byte
	// rare is the index of the byte that is looked for, and cases holds that byte in each case that counts.
	rare  int
	cases []byte
}

// byFrequency lists the bytes that logs are full of, the commonest first.
const byFrequency = " 0e12t:a3io4r5s6n789.-/\"lcdpum="

// needleOf returns nil unless a pattern is plain text.
func needleOf(pattern string) *needle {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpLiteral {
		return nil
	}
	n := &needle{text: []byte(string(parsed.Rune))}
	if bytes.ContainsRune(n.text, utf8.RuneError) {
		return nil
	} else if parsed.Flags&syntax.FoldCase == 0 {
		return n
	} else if len(n.text) != len(parsed.Rune) {
		return nil
	}
	n.text = bytes.ToLower(n.text)
	rarity := func(i int) uint { return uint(strings.IndexByte(byFrequency, n.text[i])) }
	for i := range n.text {
		if rarity(i) > rarity(n.rare) {
			n.rare = i
		}
	}
	lower := n.text[n.rare : n.rare+1]
	n.cases = slices.Compact(slices.Concat(lower, bytes.ToUpper(lower)))
	return n
}

// first returns the offset of a match that has none in an earlier line, or -1.
func (n *needle) first(text []byte) int {
	if n.cases == nil {
		return bytes.Index(text, n.text)
	}
	found := -1
	for _, c := range n.cases {
		for at := n.rare; at < len(text); at++ {
			i := bytes.IndexByte(text[at:], c)
			if i < 0 {
				break
			}
			at += i
			if start, end := at-n.rare, at-n.rare+len(n.text); end <= len(text) && bytes.EqualFold(text[start:end], n.text) {
				found, text = start, text[:end]
			}
		}
	}
	return found
}
