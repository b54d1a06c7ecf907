package yamledit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

var (
	pieces = []string{
		"a", "b c", "é", "日本", "😀", " ", "\t", "\n", "\r", ":", ": ", "#", " #", ",", "[", "]", "{", "}", "'", `"`, `\`, "-", "?",
		"*", "&", "!", "|", ">", "%", "<<", "~", "---", "true", "null", "1.10", "0755", "${{ x.url }}", "http://h:1/", "\u2028", "\u00a0",
	}
	anyText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(parts []string) string { return strings.Join(parts, "") })
)

func anyValue(t *rapid.T, depth int) any {
	switch choice := rapid.IntRange(0, 5+min(depth, 1)*3).Draw(t, "value"); choice {
	case 0:
		return rapid.SampledFrom([]any{nil, true, false, 0, -7, 8080}).Draw(t, "constant")
	case 6:
		items := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			items = append(items, anyValue(t, depth-1))
		}
		return items
	case 7, 8:
		entries := Map{}
		for _, key := range rapid.SliceOfNDistinct(anyText, 0, 3, rapid.ID).Draw(t, "keys") {
			entries = append(entries, Entry{key, anyValue(t, depth-1)})
		}
		return entries
	}
	return anyText.Draw(t, "text")
}

// An author writes a file in a random layout, and knows what it means and where its comments are.
type author struct {
	*rapid.T
	strings.Builder
	names  int
	owners map[string][]string // the entry that each comment goes with
	paths  [][]string
}

func (a *author) pick(n int) int               { return rapid.IntRange(0, n-1).Draw(a.T, "layout") }
func (a *author) oneOf(texts ...string) string { return texts[a.pick(len(texts))] }

func (a *author) comment(path []string) string {
	text := fmt.Sprintf("# note: {%d}", len(a.owners))
	a.owners[text] = path
	return text
}

func (a *author) endLine(path []string) {
	if a.pick(3) == 0 {
		a.WriteString(a.oneOf(" ", "   ") + a.comment(path))
	}
	a.WriteString("\n")
}

func (a *author) key(parent []string, pad string, ownLine bool) []string {
	a.names++
	name := a.oneOf("k", "ключ", "a b") + strconv.Itoa(a.names)
	path := append(slices.Clone(parent), name)
	a.paths = append(a.paths, path)
	if ownLine {
		if a.pick(5) == 0 {
			a.WriteString(pad + a.comment(parent) + "\n\n")
		}
		if a.pick(4) == 0 {
			a.WriteString(pad + a.comment(path) + "\n")
		}
		a.WriteString(pad)
	}
	quote := a.oneOf("", "", "'", `"`)
	a.WriteString(quote + name + quote + ":")
	return path
}

func (a *author) block(parent []string, pad string) Map {
	var entries Map
	for range 1 + a.pick(3) {
		path := a.key(parent, pad, true)
		entries = append(entries, Entry{path[len(path)-1], a.blockValue(path, pad)})
	}
	return entries
}

func (a *author) blockValue(path []string, pad string) any {
	inner := pad + a.oneOf("  ", "    ", " ")
	switch choice := a.pick(9); {
	case choice == 0:
		a.endLine(path)
		return nil
	case choice == 1:
		header := a.oneOf("|", "|-", ">", "|+")
		a.WriteString(" " + header)
		a.endLine(path)
		a.WriteString(inner + "x\ty\n" + inner + "# z\n" + map[string]string{"|+": "\n"}[header])
		return map[string]string{"|": "x\ty\n# z\n", "|-": "x\ty\n# z", ">": "x\ty # z\n", "|+": "x\ty\n# z\n\n"}[header]
	case choice == 2:
		quote := a.oneOf("", "'", `"`)
		a.WriteString(a.oneOf(" ", "\n"+inner) + quote + "one\n" + inner + "twö" + quote)
		a.endLine(path)
		return "one twö"
	case choice == 3:
		a.endLine(path)
		dash := a.oneOf(pad, inner)
		a.WriteString(dash + "- x\n" + dash + "- y: 1\n" + dash + "  z:\n")
		return []any{"x", Map{{"y", "1"}, {"z", nil}}}
	case choice < 7 && len(path) < 3:
		a.WriteString(a.oneOf("", "", " &unused"))
		a.endLine(path)
		return a.block(path, inner)
	}
	a.WriteString(a.oneOf(" ", "   "))
	value := a.flowValue(path, inner)
	a.endLine(path)
	return value
}

func (a *author) flowValue(path []string, pad string) any {
	if a.pick(2) == 0 && len(path) < 4 {
		return a.flow(path, pad)
	}
	i := a.pick(7)
	a.WriteString([]string{"1.10", "é ü", `'it''s # }'`, `"a\"\t,"`, "~", "[x, 'y]']", "!!str 5"}[i])
	return []any{"1.10", "é ü", "it's # }", "a\"\t,", nil, []any{"x", "y]"}, "5"}[i]
}

func (a *author) flow(parent []string, pad string) Map {
	entries, count, tall, space := Map{}, a.pick(4), a.pick(3) == 0, a.oneOf("", " ")
	a.WriteString("{")
	if tall {
		a.endLine(parent)
	}
	for i := range count {
		if !tall {
			a.WriteString(space)
		}
		path := a.key(parent, pad, tall)
		a.WriteString(" ")
		entries = append(entries, Entry{path[len(path)-1], a.flowValue(path, pad)})
		if i < count-1 || a.pick(4) == 0 {
			a.WriteString(",")
		}
		if tall {
			a.endLine(path)
		}
	}
	if tall {
		space = pad
	}
	a.WriteString(space + "}")
	return entries
}

func (a *author) file() ([]byte, Map) {
	a.WriteString(a.oneOf("", "\ufeff") + a.oneOf("", "---\n", "\n"))
	meaning := a.block(nil, a.oneOf("", "", "  "))
	text := a.String()
	if a.pick(3) == 0 && !strings.HasSuffix(text, "\n\n") {
		text = strings.TrimSuffix(text, "\n")
	}
	return []byte(strings.ReplaceAll(text, "\n", a.oneOf("\n", "\r\n"))), meaning
}
