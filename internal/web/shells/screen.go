package shells

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"github.com/charmbracelet/x/vt"
	"github.com/paddock-run/paddock/runtime/unit"
)

// renewAfter is how much is drawn on the alternate screen before the emulator is replaced.
// It keeps what scrolls off that screen too, at a hundred bytes a character, and cannot be told not to.
const renewAfter = 64 << 10

// mostRepeats is more than any program means by the count in a sequence.
const mostRepeats = 9999

// A screen is what a terminal shows after all its output so far. It has no lock of its own.
type screen struct {
	emulator *vt.Emulator
	// history holds the lines that have scrolled off, as text with its colours.
	history unit.Scrollback
	// beneath is the picture of the ordinary screen while a program has the alternate one.
	beneath     string
	onAlternate int

	// The emulator does not tell these.
	modes       map[ansi.Mode]bool
	pen         uv.Style
	top, bottom int

	// pending is the start of a character or a sequence, whose end is still to come.
	pending []byte
	ends    *ansi.Parser
}

func newScreen(size Size, historyBytes int) *screen {
	s := &screen{history: unit.Scrollback{Keep: historyBytes}, ends: ansi.NewParser()}
	s.ends.SetDataSize(1)
	s.begin(size)
	return s
}

func (s *screen) begin(size Size) {
	if s.emulator != nil {
		s.close()
	}
	e := vt.NewEmulator(size.Columns, size.Rows)
	s.emulator, s.onAlternate = e, 0
	s.forgetSettings()
	// It answers queries, and would wait for a reader. A page gives the answers that count.
	go func() { _, _ = io.Copy(io.Discard, e) }()
	e.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { s.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { s.modes[mode] = false },
	})
	// A handler that returns false leaves the rest to the emulator's own.
	e.RegisterEscHandler('c', func() bool { s.forgetSettings(); return false })
	e.RegisterCsiHandler('m', func(params ansi.Params) bool { uv.ReadStyle(params, &s.pen); return false })
	e.RegisterCsiHandler('r', func(params ansi.Params) bool {
		s.top, _, _ = params.Param(0, 0)
		s.bottom, _, _ = params.Param(1, 0)
		return false
	})
	// The emulator would repeat these as often as it is told, a billion times if need be, under the session's lock.
	for _, repeats := range "bIZSTLM@PX" {
		e.RegisterCsiHandler(int(repeats), func(params ansi.Params) bool {
			count, _, _ := params.Param(0, 1)
			return count > mostRepeats
		})
	}
	e.RegisterCsiHandler('J', func(params ansi.Params) bool {
		const eraseHistory = 3
		what, _, _ := params.Param(0, 0)
		if what == eraseHistory {
			e.ClearScrollback()
			s.history = unit.Scrollback{Keep: s.history.Keep}
		}
		return what == eraseHistory
	})
	e.RegisterCsiHandler(ansi.Command('?', 0, 'h'), func(params ansi.Params) bool {
		if !e.IsAltScreen() && slices.ContainsFunc(params, func(p ansi.Param) bool { return switchesScreen(ansi.DECMode(p.Param(0))) }) {
			s.beneath = s.rows(false)
		}
		return false
	})
}

func (s *screen) forgetSettings() {
	s.modes, s.pen, s.top, s.bottom = map[ansi.Mode]bool{}, uv.Style{}, 0, 0
}

func switchesScreen(mode ansi.Mode) bool {
	return mode == ansi.ModeAltScreen || mode == ansi.ModeAltScreenSaveCursor
}

func (s *screen) close() {
	// Emulator.Close is not safe beside its Read.
	if answers, ok := s.emulator.InputPipe().(io.Closer); ok {
		_ = answers.Close()
	}
}

func (s *screen) size() Size { return Size{s.emulator.Height(), s.emulator.Width()} }

// write draws all of data but an unfinished sequence at its end.
func (s *screen) write(data []byte) {
	whole := 0
	for i, b := range data {
		if s.ends.Advance(b); s.ends.State() == parser.GroundState {
			whole = len(s.pending) + i + 1
		}
	}
	if s.pending = append(s.pending, data...); len(s.pending)-whole > chunkBytes {
		whole = len(s.pending)
	}
	s.draw(string(s.pending[:whole]))
	s.pending = append(s.pending[:0], s.pending[whole:]...)
	if s.emulator.IsAltScreen() {
		if s.onAlternate += whole; s.onAlternate > renewAfter {
			picture := s.visible()
			s.begin(s.size())
			s.draw(picture)
		}
	}
}

func (s *screen) draw(text string) {
	// No output of a program may end the supervisor.
	defer func() {
		if recover() != nil {
			s.begin(s.size())
		}
	}()
	_, _ = s.emulator.WriteString(text)
	for _, line := range s.emulator.Scrollback().Lines() {
		s.history.Add([]byte(line.Render() + "\r\n"))
	}
	s.emulator.ClearScrollback()
}

func (s *screen) resize(size Size) {
	if size == s.size() {
		return
	}
	// The emulator would cut off the last lines, with the prompt, where a terminal scrolls.
	if at := s.emulator.CursorPosition(); !s.emulator.IsAltScreen() && at.Y >= size.Rows {
		s.draw(ansi.ScrollUp(at.Y - size.Rows + 1))
	}
	s.emulator.Resize(size.Columns, size.Rows)
	s.top, s.bottom = 0, 0
}

// picture returns what makes a new terminal of this size the same as this one.
func (s *screen) picture() []byte {
	return append(s.history.Read(s.history.Tail(s.history.Keep), s.history.End()), s.visible()+string(s.pending)...)
}

func (s *screen) visible() string {
	var out strings.Builder
	if s.emulator.IsAltScreen() {
		out.WriteString(s.beneath + ansi.SetMode(ansi.ModeAltScreenSaveCursor) + ansi.CursorHomePosition)
	}
	out.WriteString(s.rows(true))
	for _, mode := range slices.SortedFunc(maps.Keys(s.modes), func(a, b ansi.Mode) int { return a.Mode() - b.Mode() }) {
		switch {
		case switchesScreen(mode), mode == ansi.ModeSaveCursor, mode == ansi.ModeOrigin:
		case s.modes[mode]:
			out.WriteString(ansi.SetMode(mode))
		case mode == ansi.ModeAutoWrap, mode == ansi.ModeTextCursorEnable:
			out.WriteString(ansi.ResetMode(mode))
		}
	}
	return out.String() + s.pen.String()
}

// rows draws the screen from the cursor's line down, and puts the cursor in its place.
func (s *screen) rows(withMargins bool) string {
	lines := strings.Split(s.emulator.Render(), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	text := strings.Join(lines, "\r\n") + ansi.ResetStyle
	if withMargins && s.top+s.bottom > 0 {
		text += ansi.SetTopBottomMargins(s.top, s.bottom)
	}
	at := s.emulator.CursorPosition()
	return text + fmt.Sprintf("\x1b[%d;%dH", at.Y+1, at.X+1)
}
