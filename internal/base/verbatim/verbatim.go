// Package verbatim carries environments through JSON byte for byte. A plain
// string would have whatever is not UTF-8 replaced.
package verbatim

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// No variable can hold a NUL, so one marks a value as encoded.
const encodedMark = "\x00"

func encode(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return encodedMark + base64.StdEncoding.EncodeToString([]byte(text))
}

func decode(text string) string {
	if encoded, ok := strings.CutPrefix(text, encodedMark); ok {
		if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(raw)
		}
	}
	return text
}

// A Map holds variables by name.
type Map map[string]string

// MarshalJSON implements json.Marshaler.
func (m Map) MarshalJSON() ([]byte, error) {
	encoded := make(map[string]string, len(m))
	for name, value := range m {
		encoded[name] = encode(value)
	}
	return json.Marshal(encoded)
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Map) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*map[string]string)(m))
	for name, value := range *m {
		(*m)[name] = decode(value)
	}
	return err
}

// A List holds texts, such as NAME=value entries. They are encoded once, as
// it is made, since a process's record is written several times at each start.
type List []encodedText

type encodedText string

// ListOf returns a List of the texts.
func ListOf(texts []string) List {
	list := make(List, len(texts))
	for i, text := range texts {
		list[i] = encodedText(encode(text))
	}
	return list
}

// Strings undoes ListOf.
func (l List) Strings() []string {
	texts := make([]string, len(l))
	for i, text := range l {
		texts[i] = decode(string(text))
	}
	return texts
}
