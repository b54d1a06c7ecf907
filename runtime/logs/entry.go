package logs

import (
	"encoding/json"
	"time"
)

// A Stream names the output of a process that a line came from.
type Stream string

// The two streams of a process.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// An Entry is one line, or with Dropped set, a gap in the lines of ID.
type Entry struct {
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`
	ID      string    `json:"id"`
	Stream  Stream    `json:"stream"`
	Message string    `json:"message"`
	Dropped bool      `json:"dropped,omitempty"`
	// Styled is Message with its colours, if it had any and the query asks for them. Each coloured
	// stretch begins with ESC [ 0 ; PARAMETERS m and ends with ESC [ m. It holds no other sequence.
	Styled string `json:"styled,omitempty"`
	// Note is true for a line that paddock wrote, such as the reason for a restart.
	Note bool `json:"note,omitempty"`
}

// MarshalJSON leaves out of a gap the fields that only a line has.
func (e Entry) MarshalJSON() ([]byte, error) {
	if e.Dropped {
		return json.Marshal(struct {
			Dropped bool   `json:"dropped"`
			ID      string `json:"id,omitempty"`
		}{true, e.ID})
	}
	type line Entry
	return json.Marshal(line(e))
}

// A Query selects lines of one project. A line must pass every filter that is set.
type Query struct {
	Project string `json:"project"`
	// IDs names the resources. Empty means all, including those that appear while following.
	IDs []string `json:"ids,omitempty"`
	// FromSeq is the first sequence number wanted. If lines from there on are
	// no longer kept, a gap says so.
	FromSeq uint64 `json:"from_seq,omitempty"`
	// BeforeSeq, if set, leaves out the lines from that number on. It is not for Follow.
	BeforeSeq uint64    `json:"before_seq,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	Stream    Stream    `json:"stream,omitempty"`
	// Match is a regular expression that the message must contain.
	Match string `json:"match,omitempty"`
	// Tail limits the lines already written to the last so many that match,
	// across all resources: -1 is all of them and 0 is none.
	Tail int `json:"tail"`
	// Follow goes on with new lines until the context ends or the store closes.
	Follow bool `json:"follow,omitempty"`
	// Styled asks for each line's colours, in Entry.Styled.
	Styled bool `json:"styled,omitempty"`
}
