package failures

import (
	"errors"
	"io/fs"
	"testing"
)

func TestEveryFailureIsKeptOnce(t *testing.T) {
	if err := Join(nil, nil); err != nil {
		t.Fatalf("no failure gave %v", err)
	}
	err := Join(errors.New("a"), nil, Join(errors.New("a"), fs.ErrNotExist))
	if err.Error() != "a; also, file does not exist" || !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
}
