package forms

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamledit"
)

// A Pair is a key with its value: text, nil, a list, Pairs, or true for one that is there but hidden.
type Pair struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
}

// Pairs is a map in the order of the file.
type Pairs struct {
	Pairs []Pair `json:"pairs"`
}

// value returns what yamledit read as the page may have it. A password within a text or a list becomes the mask.
func (s *screen) value(key string, value any) any {
	if text, isText := value.(string); isText && s.isWholeSecret(key, "", text) {
		return true
	}
	shown, _ := s.hide(key, "", value)
	return shown
}

func (s *screen) isWholeSecret(key, previous, value string) bool {
	return isSecret(key, previous, value) || s.anchored[value]
}

// hide also returns what each mask stands for, in order.
func (s *screen) hide(key, previous string, value any) (_ any, secrets []string) {
	switch value := value.(type) {
	case string:
		if s.isWholeSecret(key, previous, value) {
			return mask, []string{value}
		}
		hidden := flags(len(value), secretsWithin(value))
		return masked(value, hidden), hiddenParts(value, hidden)
	case yamledit.Map:
		shown := Pairs{[]Pair{}}
		for _, entry := range value {
			shown.Pairs = append(shown.Pairs, Pair{entry.Key, s.value(entry.Key, entry.Value)})
		}
		return shown, nil
	case []any:
		shown, previous := make([]any, len(value)), ""
		for i, item := range value {
			var within []string
			shown[i], within = s.hide(key, previous, item)
			secrets = append(secrets, within...)
			previous, _ = item.(string)
		}
		return shown, secrets
	}
	return value, nil
}

// hiddenParts returns the stretches of a text that masked replaces.
func hiddenParts(text string, hidden []bool) (parts []string) {
	start := 0
	for i := range len(text) {
		if !hidden[i] {
			start = i + 1
		} else if i+1 == len(text) || !hidden[i+1] {
			parts = append(parts, text[start:i+1])
		}
	}
	return parts
}

// leadsOf returns the word that leads up to each mask, which tells several apart.
func leadsOf(value any) (leads []string) {
	parts := strings.Split(fmt.Sprint(value), mask)
	for _, before := range parts[:len(parts)-1] {
		before = strings.TrimRight(before, " ")
		leads = append(leads, before[strings.LastIndexByte(before, ' ')+1:])
	}
	return leads
}

var errMaskMoved = errors.New(`it is no longer clear what each "` + mask + `" stands for; type the passwords in their place`)

// reveal puts the passwords of the old value back where the edited one still has their masks.
func (s *screen) reveal(key string, old, edited any) (any, error) {
	shown, secrets := s.hide(key, "", old)
	used := 0
	var fill func(value any) any
	fill = func(value any) any {
		switch value := value.(type) {
		case string:
			parts := strings.Split(value, mask)
			for i := range len(parts) - 1 {
				if used++; used <= len(secrets) {
					parts[i] += secrets[used-1]
				}
			}
			return strings.Join(parts, "")
		case []any:
			items := slices.Clone(value)
			for i := range items {
				items[i] = fill(items[i])
			}
			return items
		}
		return value
	}
	revealed := fill(edited)
	if used == 0 || len(secrets) == 0 && len(leadsOf(old)) > 0 {
		return edited, nil
	} else if len(secrets) > 1 && !slices.Equal(leadsOf(shown), leadsOf(edited)) {
		return nil, errMaskMoved
	}
	// Where it would not be taken for a password, the review would show it.
	_, hiddenAgain := s.hide(key, "", revealed)
	if used != len(secrets) || slices.ContainsFunc(secrets, func(secret string) bool { return !slices.Contains(hiddenAgain, secret) }) {
		return nil, errMaskMoved
	}
	return revealed, nil
}
