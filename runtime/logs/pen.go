package logs

import "fmt"

// A pen is how text looks: what SGR escape sequences have set. The zero pen is plain.
type pen struct {
	// attributes has bit n set for SGR parameter n, such as 1 for bold.
	attributes             uint32
	foreground, background ink
}

// An ink is a colour: its sort in the top byte, and below that its number or its RGB value.
type ink uint32

const (
	basicInk   ink = 1 << 24 // one of 16
	indexedInk ink = 2 << 24 // one of 256
	rgbInk     ink = 3 << 24
	inkValue   ink = 1<<24 - 1
)

// The SGR parameters that are kept. Blinking and hidden text are left out.
const (
	sgrBold      = 1
	sgrFaint     = 2
	sgrItalic    = 3
	sgrUnderline = 4
	sgrReverse   = 7
	sgrStrike    = 9
)

const sgrReset = "\x1b[m"

// apply changes the pen by the parameters of one SGR sequence, such as "1;31".
func (p *pen) apply(parameters []byte) {
	var room [8]int
	for more := true; more; {
		var group []int
		group, parameters, more = nextParameter(room[:0], parameters)
		switch n := group[0]; {
		case n == 0:
			*p = pen{}
		case n == sgrUnderline && len(group) > 1 && group[1] == 0:
			p.attributes &^= 1 << sgrUnderline
		case n <= sgrUnderline || n == sgrReverse || n == sgrStrike:
			p.attributes |= 1 << n
		case n == 22:
			p.attributes &^= 1<<sgrBold | 1<<sgrFaint
		case 23 <= n && n <= 29:
			p.attributes &^= 1 << (n - 20)
		case 30 <= n && n <= 37:
			p.foreground = basicInk | ink(n-30)
		case 40 <= n && n <= 47:
			p.background = basicInk | ink(n-40)
		case 90 <= n && n <= 97:
			p.foreground = basicInk | ink(n-90+8)
		case 100 <= n && n <= 107:
			p.background = basicInk | ink(n-100+8)
		case n == 39:
			p.foreground = 0
		case n == 49:
			p.background = 0
		case n == 38 || n == 48 || n == 58:
			// The colour follows after colons, or else as further parameters.
			colour, complete := extendedInk(group[1:])
			for !complete && more && len(group) < 5 {
				group, parameters, more = nextParameter(group, parameters)
				colour, complete = extendedInk(group[1:])
			}
			switch n {
			case 38:
				p.foreground = colour
			case 48:
				p.background = colour
			}
		}
	}
}

// nextParameter appends the numbers before the next semicolon: one, or several with colons between.
func nextParameter(numbers []int, parameters []byte) (_ []int, rest []byte, more bool) {
	const largest = 1000
	n := 0
	for i, b := range parameters {
		switch b {
		case ';':
			return append(numbers, n), parameters[i+1:], true
		case ':':
			numbers, n = append(numbers, n), 0
		default:
			n = min(n*10+int(b-'0'), largest)
		}
	}
	return append(numbers, n), nil, false
}

// extendedInk reads 5;N or 2;R;G;B. The form with colons may name a colour space before R.
func extendedInk(numbers []int) (colour ink, complete bool) {
	switch {
	case len(numbers) >= 2 && numbers[0] == 5:
		return indexedInk | ink(uint8(numbers[1])), true
	case len(numbers) >= 4 && numbers[0] == 2:
		rgb := numbers[len(numbers)-3:]
		return rgbInk | ink(uint8(rgb[0]))<<16 | ink(uint8(rgb[1]))<<8 | ink(uint8(rgb[2])), true
	default:
		return 0, false
	}
}

// appendSGR appends the one sequence that turns the plain pen into p.
func (p pen) appendSGR(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for _, n := range [...]byte{sgrBold, sgrFaint, sgrItalic, sgrUnderline, sgrReverse, sgrStrike} {
		if p.attributes&(1<<n) != 0 {
			b = append(b, ';', '0'+n)
		}
	}
	return append(p.background.appendTo(p.foreground.appendTo(b, 30), 40), 'm')
}

// appendTo appends the ink's parameters. base is 30 for a foreground and 40 for a background.
func (i ink) appendTo(b []byte, base int) []byte {
	switch value := int(i & inkValue); i &^ inkValue {
	case basicInk:
		if value >= 8 {
			base += 60
		}
		return fmt.Appendf(b, ";%d", base+value%8)
	case indexedInk:
		return fmt.Appendf(b, ";%d;5;%d", base+8, uint8(value))
	case rgbInk:
		return fmt.Appendf(b, ";%d;2;%d;%d;%d", base+8, uint8(value>>16), uint8(value>>8), uint8(value))
	default:
		return b
	}
}
