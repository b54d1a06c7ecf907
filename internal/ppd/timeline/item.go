package timeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// An Item is a row of a timeline. As JSON, it is all that Paseo gave.
type Item struct{ json.RawMessage }

type fields struct {
	Type, Text, Message, Name, Status, PluginID, Kind string
	Detail                                            struct{ FilePath, Command string }
	Error                                             struct{ Message string }
	Data                                              json.RawMessage
}

func (i Item) fields() (f fields) {
	// A field of another shape, as some providers give, just stays empty.
	_ = json.Unmarshal(i.RawMessage, &f)
	return f
}

// PluginRows keeps the rows that plugins have added: of one kind, or of any if that is "".
func PluginRows(items []Item, kind string) []Item {
	return slices.DeleteFunc(items, func(item Item) bool {
		f := item.fields()
		return f.Type != "plugin" || kind != "" && f.Kind != kind
	})
}

// Summary returns an item's type, and the gist of it.
func (i Item) Summary() (itemType, gist string) {
	switch f := i.fields(); f.Type {
	case "tool_call":
		call := strings.TrimSpace(f.Name + " " + cmp.Or(f.Detail.FilePath, f.Detail.Command))
		return f.Type, fmt.Sprintf("%s (%s)", call, strings.TrimSuffix(f.Status+": "+f.Error.Message, ": "))
	case "plugin":
		return f.Type, fmt.Sprintf("%s/%s %s", f.PluginID, f.Kind, f.Data)
	default:
		return f.Type, cmp.Or(f.Text, f.Message)
	}
}
