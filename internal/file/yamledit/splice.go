package yamledit

import "strings"

// set puts value in the place of what is at a place, or else adds value's one entry to the map there.
func (d *document) set(at place, value *node, replaces bool, s style) []splice {
	old := at.node(d)
	// A bare {} grows into a block, as it is what Delete leaves of one.
	vacant := old.kind == mapping && len(old.pairs) == 0 && old.start == old.body && d.onlySpace(old.body+1, old.end-1)
	switch {
	case at.isRoot() && (replaces || vacant):
		return d.replaceRoot(value, s)
	case replaces && at.inFlow(d):
		return d.replaceInFlow(at.last(), value)
	case replaces, vacant && !at.inFlow(d):
		return d.replaceInBlock(at.last(), value, s)
	case old.flow:
		return d.addToFlow(old, inlinePair(value.pairs[0]))
	}
	indent := d.indentOf(old.body)
	end := d.pastComments(old.end, indent)
	return []splice{{end, end, s.entries(value, indent)}}
}

func (d *document) replaceRoot(value *node, s style) []splice {
	old, entries := d.root, s.entries(value, 0)
	if d.startsLine(old.start) && d.onlySpace(old.end, d.lineEnd(old.end)) {
		return []splice{{d.lineStart(old.start), d.nextLine(old.end), entries}}
	}
	next := d.nextLine(old.end)
	return []splice{{old.start, old.end, ""}, {next, next, entries}}
}

func (d *document) replaceInFlow(p *pair, value *node) []splice {
	text := inline(value, true, d.at(p.value.body))
	if p.afterColon == p.key.end {
		text = ": " + text
	} else if p.value.start == p.afterColon {
		text = " " + text
	}
	return []splice{{p.value.start, p.value.end, text}}
}

func (d *document) replaceInBlock(p *pair, value *node, s style) []splice {
	old := p.value
	head, lines := s.value(value, d.indentOf(p.key.start), d.habitOf(p))
	start := p.afterColon
	if head != "" && old.start > start && old.start < d.lineEnd(start) && !old.isBlock() {
		start = old.start
	} else if head != "" {
		head = " " + head
	}
	// The comment on the key's line stays, and so does one after a value that ends further down.
	comments, headEnd := "", d.headEnd(p)
	if d.endsLine(headEnd) {
		comments = d.restOfLine(headEnd)
	}
	if old.end > d.lineEnd(headEnd) && !old.isBlock() || !d.endsLine(headEnd) {
		comments += d.restOfLine(old.end)
	}
	return []splice{{start, d.lineEnd(old.end), head + comments}, {d.nextLine(old.end), d.nextLine(old.end), lines}}
}

func (n *node) isBlock() bool { return (n.kind == list || n.kind == mapping) && !n.flow }

// headEnd passes what stands between a colon and the body of a value that may
// begin on the next line: an anchor, a tag, a block scalar's header or a bracket.
func (d *document) headEnd(p *pair) int {
	for end := p.afterColon; ; {
		switch next := d.skipBlanks(end); d.at(next) {
		case '&', '!', '|', '>':
			end = d.wordEnd(next)
		case '[', '{':
			return next + 1
		default:
			return end
		}
	}
}

// commaAfter returns the offset of the comma that follows an entry in braces, or -1.
func (d *document) commaAfter(p *pair) int {
	if next := d.skipGap(p.value.end); d.at(next) == ',' {
		return next
	}
	return -1
}

func (d *document) addToFlow(parent *node, text string) []splice {
	if len(parent.pairs) == 0 {
		return []splice{{parent.body + 1, parent.body + 1, text}}
	}
	last := parent.pairs[len(parent.pairs)-1]
	end := last.value.end
	if !d.startsLine(last.key.start) {
		return []splice{{end, end, ", " + text}}
	}
	text = d.text[d.lineStart(last.key.start):last.key.start] + text
	switch comma := d.commaAfter(last); {
	case comma >= 0 && d.endsLine(comma+1):
		return []splice{{d.nextLine(comma), d.nextLine(comma), text + ",\n"}}
	case comma < 0 && d.endsLine(end):
		return []splice{{end, end, ","}, {d.nextLine(end), d.nextLine(end), text + "\n"}}
	}
	return []splice{{end, end, ",\n" + text}}
}

// remove returns the ways to take entry i out of the map at a place, the best first.
func (d *document) remove(at place, i int) [][]splice {
	parent := at.node(d)
	p, floor := parent.pairs[i], 0
	if i > 0 {
		floor = parent.pairs[i-1].value.end
	} else if !at.isRoot() {
		floor = at.last().afterColon
	}
	if p.value.kind != mapping {
		// Only a map is large enough for the comment above to be surely its own.
		floor = len(d.text)
	}
	if parent.flow {
		return [][]splice{d.removeFromFlow(parent, i, floor)}
	}
	cut := splice{d.commentsAbove(p.key.start, floor), d.nextLine(p.value.end), ""}
	// Of the blank lines that set it apart, one is enough.
	if above := d.lineStart(max(cut.start-1, 0)); above > floor && d.onlySpace(above, cut.start) && d.onlySpace(cut.end, d.lineEnd(cut.end)) {
		cut.start = above
	}
	switch {
	case len(parent.pairs) > 1:
		return [][]splice{{cut}, append([]splice{cut}, d.shield(cut.end, d.indentOf(p.key.start))...)}
	case at.isRoot():
		cut.text = "{}\n"
		return [][]splice{{cut}}
	}
	end := d.headEnd(at.last())
	return [][]splice{{{end, end, " {}"}, cut}}
}

// shield keeps a block scalar that now ends at offset from taking in the lines after it:
// it drops the blank ones, and moves the first comment out to indent.
func (d *document) shield(offset, indent int) []splice {
	line := offset
	for line < len(d.text) && d.onlySpace(line, d.lineEnd(line)) {
		line = d.nextLine(line)
	}
	if first := d.skipBlanks(line); d.at(first) == '#' && first-line > indent {
		return []splice{{offset, first, strings.Repeat(" ", indent)}}
	}
	return []splice{{offset, line, ""}}
}

func (d *document) removeFromFlow(parent *node, i, floor int) []splice {
	p := parent.pairs[i]
	start, end, comma := p.key.start, p.value.end, d.commaAfter(p)
	var before, after []splice
	switch {
	case comma >= 0 && comma == d.skipBlanks(end):
		end = comma + 1
	case comma >= 0:
		after = []splice{{comma, comma + 1, ""}}
	case i > 0:
		previous := d.commaAfter(parent.pairs[i-1])
		before = []splice{{previous, previous + 1, ""}}
	}
	switch {
	case len(parent.pairs) == 1 && d.onlySpace(parent.body+1, start) && d.onlySpace(end, parent.end-1):
		start, end = parent.body+1, parent.end-1
	case d.startsLine(start) && d.endsLine(end):
		start, end = d.commentsAbove(start, floor), d.nextLine(end)
	case comma >= 0 && !d.endsLine(end):
		end = d.skipBlanks(end)
	case !d.startsLine(start):
		start = len(strings.TrimRight(d.text[:start], " \t"))
	}
	return append(append(before, splice{start, end, ""}), after...)
}
