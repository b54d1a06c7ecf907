package yamledit

import "fmt"

// A place is a value in the file, known by the entries that lead to it from the root.
type place struct {
	trail []*pair
}

func (at place) last() *pair   { return at.trail[len(at.trail)-1] }
func (at place) parent() place { return place{at.trail[:len(at.trail)-1]} }
func (at place) isRoot() bool  { return len(at.trail) == 0 }

func (at place) node(d *document) *node {
	if at.isRoot() {
		return d.root
	}
	return at.last().value
}

// inFlow reports whether there are braces around the place.
func (at place) inFlow(d *document) bool { return !at.isRoot() && at.parent().node(d).flow }

// walk follows path for as long as its keys are written in the file.
// It stops at a map or a null, or at the end of the path.
func (d *document) walk(path []string) (place, error) {
	var at place
	for i, key := range path {
		n := at.node(d)
		switch n.kind {
		case alias:
			return at, fmt.Errorf("it is behind the alias *%s on line %d; %s", n.text, n.line, byHand)
		case scalar, list:
			return at, fmt.Errorf("the value on line %d is not a map, so it cannot hold %q; %s", n.line, key, byHand)
		}
		p := n.own(key)
		if p == nil {
			if _, through := n.merged(key); through != nil && i < len(path)-1 {
				return at, mergedError(key, through)
			}
			break
		}
		at.trail = append(at.trail, p)
	}
	return at, nil
}

// walkToOwn goes to an entry that exists, and refuses if a merge key supplies it or would take over.
func (d *document) walkToOwn(path []string) (place, error) {
	at, err := d.walk(path)
	if err != nil {
		return at, err
	}
	key, parent := path[len(path)-1], place{at.trail[:len(path)-1]}
	if _, through := parent.node(d).merged(key); through != nil {
		return at, mergedError(key, through)
	}
	return at, nil
}

func mergedError(key string, through *pair) error {
	return fmt.Errorf("the merge key << on line %d brings in %q; %s", through.key.line, key, byHand)
}

// checkAnchors refuses a change at a place that an alias elsewhere would see.
// With whole, everything inside the place goes too.
func (d *document) checkAnchors(at place, whole bool) error {
	for i := range len(at.trail) + 1 {
		if n := (place{at.trail[:i]}).node(d); n.lastUse > 0 {
			return d.anchorInUse(n)
		}
	}
	if !whole || at.isRoot() {
		return nil
	}
	entry := at.last()
	for _, n := range d.anchored {
		if n.start >= entry.key.start && n.start < entry.value.end && n.lastUse >= entry.value.end {
			return d.anchorInUse(n)
		}
	}
	return nil
}

func (d *document) anchorInUse(n *node) error {
	return fmt.Errorf("that would change the anchor &%s on line %d, which line %d uses; %s", n.anchor, n.line, d.lineOf(n.lastUse), byHand)
}
