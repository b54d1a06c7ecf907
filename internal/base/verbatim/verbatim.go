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

// A List holds NAME=value entries.
type List []string

// MarshalJSON implements json.Marshaler.
func (l List) MarshalJSON() ([]byte, error) {
	encoded := make([]string, len(l))
	for i, entry := range l {
		encoded[i] = encode(entry)
	}
	return json.Marshal(encoded)
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *List) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*[]string)(l))
	for i, entry := range *l {
		(*l)[i] = decode(entry)
	}
	return err
}

// Texts is a List for what is stored at each start. It is quicker to write, since
// encoding/json reads the result of MarshalJSON through again, and not that of MarshalText.
type Texts []variable

type variable string

// TextsOf converts a list.
func TextsOf(list []string) Texts { return convert[variable](list) }

// Strings undoes TextsOf.
func (t Texts) Strings() []string { return convert[string](t) }

func convert[To, From ~string](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}

// MarshalText implements encoding.TextMarshaler.
func (v variable) MarshalText() ([]byte, error) { return []byte(encode(string(v))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *variable) UnmarshalText(data []byte) error {
	*v = variable(decode(string(data)))
	return nil
}
