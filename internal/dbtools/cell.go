package dbtools

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// A Cell is one value, in the server's own text.
type Cell struct {
	Text    string
	Null    bool
	typeOID uint32
}

// Numeric reports whether its type is a number.
func (c Cell) Numeric() bool {
	switch c.typeOID {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		return true
	}
	return false
}

// Kind says how to show its type: as "number", "boolean", "json", "bytes" or "text".
func (c Cell) Kind() string {
	switch {
	case c.Numeric():
		return "number"
	case c.typeOID == pgtype.BoolOID:
		return "boolean"
	case c.typeOID == pgtype.JSONOID, c.typeOID == pgtype.JSONBOID:
		return "json"
	case c.typeOID == pgtype.ByteaOID:
		return "bytes"
	}
	return "text"
}

func newCell(value []byte, typeOID uint32) Cell {
	cell := Cell{Text: string(value), Null: value == nil, typeOID: typeOID}
	switch {
	case cell.Null:
	case typeOID == pgtype.BoolOID && cell.Text == "t":
		cell.Text = "true"
	case typeOID == pgtype.BoolOID:
		cell.Text = "false"
	case typeOID == pgtype.JSONOID:
		// Unlike jsonb, it keeps the line breaks that it was written with.
		var compact bytes.Buffer
		if json.Compact(&compact, value) == nil {
			cell.Text = compact.String()
		}
	}
	return cell
}

// MarshalJSON writes null, booleans, numbers and JSON as such, and all else as a string.
func (c Cell) MarshalJSON() ([]byte, error) {
	if c.Null {
		return []byte("null"), nil
	}
	// NaN and Infinity are not valid.
	if c.readsAsJSON() && json.Valid([]byte(c.Text)) {
		return []byte(c.Text), nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(c.Text)
	return bytes.TrimSpace(text.Bytes()), err
}

// Most readers of JSON hold a number in a double, which keeps this many digits.
const safeDigits = 15

func (c Cell) readsAsJSON() bool {
	switch c.typeOID {
	case pgtype.BoolOID, pgtype.JSONOID, pgtype.JSONBOID:
		return true
	case pgtype.Int8OID, pgtype.NumericOID:
		return len(c.Text)-strings.Count(c.Text, "-")-strings.Count(c.Text, ".") <= safeDigits
	}
	return c.Numeric()
}
