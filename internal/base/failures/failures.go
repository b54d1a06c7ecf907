// Package failures gathers all that went wrong in one operation, so that the
// user can put it all right in one go.
package failures

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
)

// A List gathers errors. The zero value is empty.
type List struct{ all *multierror.Error }

// Add keeps each error that is not nil and does not repeat an earlier one.
func (l *List) Add(errs ...error) {
	for _, err := range errs {
		if err == nil {
			continue
		}
		// Appending opens up an error that is itself a list.
		for _, part := range multierror.Append(nil, err).Errors {
			isRepeat := func(earlier error) bool { return earlier.Error() == part.Error() }
			if !slices.ContainsFunc(l.all.WrappedErrors(), isRepeat) {
				l.all = multierror.Append(l.all, part)
				l.all.ErrorFormat = onOneLine
			}
		}
	}
}

// Err returns nil for an empty list. errors.Is and errors.As see every error of it.
func (l *List) Err() error { return l.all.ErrorOrNil() }

// Join is a List for errors that are all at hand.
func Join(errs ...error) error {
	var list List
	list.Add(errs...)
	return list.Err()
}

// onOneLine suits the reason in a status table, which has one line for each resource.
func onOneLine(errs []error) string {
	texts := make([]string, len(errs))
	for i, err := range errs {
		texts[i] = err.Error()
	}
	return strings.Join(texts, "; also, ")
}
