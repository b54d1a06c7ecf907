package dbtools

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

const (
	bufferSize = 256 << 10
	// A longer statement holds data, and is passed on unread.
	longestStatement = 1 << 20
)

var (
	errEmpty    = errors.New("it holds no SQL; check the command that made it")
	errCutShort = errors.New("it is cut short; make or copy it again")
	errNotTaken = errors.New("psql ended before the dump did")

	copyFromStdin = lazy.Regexp(`(?is)^\\?copy\s.*\sfrom\s+stdin\b`)
	dollarQuote   = lazy.Regexp(`^\$([\pL_][\pL\d_]*)?\$`)
)

// A splitter finds the statements of a dump as psql does, so that no text inside
// a string, a function or a table's data is ever taken for one.
type splitter struct {
	from    *bufio.Reader
	to      *bufio.Writer
	rewrite *rewriter
	// statement is the one being read. It is tooLong if its start has been passed on already.
	statement []byte
	tooLong   bool
	// sawSQL is true once there has been more than comments.
	sawSQL bool
	err    error
}

// copySQL passes a dump on, with each statement as the rewriter has it. Lines keep their numbers.
func copySQL(to io.Writer, from *bufio.Reader, rewrite *rewriter) error {
	s := &splitter{from: from, to: bufio.NewWriterSize(to, bufferSize), rewrite: rewrite}
	for s.err == nil {
		s.step()
	}
	if errors.Is(s.err, io.EOF) {
		// The last statement needs no semicolon.
		s.err = nil
		s.finish()
	}
	switch {
	case errors.Is(s.err, io.ErrUnexpectedEOF):
		return errCutShort
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return s.err
	case rewrite.inDump:
		return errCutShort
	case !s.sawSQL && !rewrite.sawDump:
		return errEmpty
	case s.to.Flush() != nil:
		return errNotTaken
	}
	return nil
}

// step reads one token.
func (s *splitter) step() {
	between := len(s.statement) == 0 && !s.tooLong
	before := s.last(1)
	switch c := s.take(); {
	case s.err != nil:
	case c == '-' && s.nextIs("-"):
		s.takeLine()
		if between {
			s.rewrite.comment(string(bytes.TrimSpace(s.statement)))
			s.passOn()
		}
	case c == '/' && s.nextIs("*"):
		s.takeComment()
		if between {
			s.passOn()
		}
	case between && c <= ' ':
		s.passOn()
	case between && c == '\\':
		s.takeLine()
		s.finish()
	case c == '\'' || c == '"':
		s.takeQuoted(c, c == '\'' && (before == 'E' || before == 'e') && !inWord(s.last(3)))
	case c == '$' && !inWord(before):
		s.takeDollarQuoted()
	case c == ';':
		s.finish()
	}
}

func inWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// last returns the nth byte from the statement's end, or zero.
func (s *splitter) last(n int) byte {
	if len(s.statement) < n {
		return 0
	}
	return s.statement[len(s.statement)-n]
}

func (s *splitter) nextIs(text string) bool {
	next, _ := s.from.Peek(len(text))
	return string(next) == text
}

func (s *splitter) take() (c byte) {
	if len(s.statement) > longestStatement {
		const lookBack = 3
		end := len(s.statement) - lookBack
		s.write(s.statement[:end])
		s.statement, s.tooLong = append(s.statement[:0], s.statement[end:]...), true
	}
	if s.err == nil {
		c, s.err = s.from.ReadByte()
	}
	if s.err == nil {
		s.statement = append(s.statement, c)
	}
	return c
}

func (s *splitter) takeLine() {
	for s.err == nil && s.last(1) != '\n' {
		s.take()
	}
}

func (s *splitter) takeComment() {
	s.take()
	for depth := 1; depth > 0 && s.err == nil; {
		if c := s.take(); c == '/' && s.nextIs("*") {
			s.take()
			depth++
		} else if c == '*' && s.nextIs("/") {
			s.take()
			depth--
		}
	}
}

func (s *splitter) takeQuoted(quote byte, hasEscapes bool) {
	for s.err == nil {
		if c := s.take(); c == '\\' && hasEscapes || c == quote && s.nextIs(string(quote)) {
			s.take()
		} else if c == quote {
			return
		}
	}
}

func (s *splitter) takeDollarQuoted() {
	next, _ := s.from.Peek(maxNameBytes + 1)
	tag := dollarQuote().FindString("$" + string(next))
	if tag == "" {
		return
	}
	rest := tag[1:]
	for range len(rest) {
		s.take()
	}
	for s.err == nil {
		if s.take() == '$' && s.nextIs(rest) {
			break
		}
	}
	for range len(rest) {
		s.take()
	}
}

func (s *splitter) write(text []byte) {
	if _, err := s.to.Write(text); err != nil {
		s.err = errNotTaken
	}
}

func (s *splitter) passOn() {
	s.write(s.statement)
	s.statement, s.tooLong = s.statement[:0], false
}

// finish passes on a whole statement, and the data that follows it.
func (s *splitter) finish() {
	if len(s.statement) == 0 {
		return
	}
	s.sawSQL = true
	if s.tooLong || bytes.HasPrefix(s.statement, []byte("INSERT ")) {
		s.passOn()
		return
	}
	statement := string(s.statement)
	rewritten, err := s.rewrite.statement(statement)
	if err != nil {
		s.err = fmt.Errorf("%.60q: %w", bytes.TrimSpace(s.statement), err)
		return
	} else if rewritten == "" {
		s.statement = bytes.Repeat([]byte("\n"), bytes.Count(s.statement, []byte("\n")))
	} else {
		s.statement = append(s.statement[:0], rewritten...)
	}
	s.passOn()
	if copyFromStdin().MatchString(statement) {
		s.passOnData()
	}
}

// passOnData copies whole lines up to the one that ends a COPY.
func (s *splitter) passOnData() {
	for atStart := true; s.err == nil; {
		line, err := s.from.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			s.err = err
		}
		s.write(line)
		if atStart && (string(line) == "\\.\n" || string(line) == "\\.\r\n") {
			return
		}
		atStart = err == nil
	}
}
