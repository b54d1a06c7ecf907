package watch

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestALongScanHoldsUpNoOtherRoot(t *testing.T) {
	b := newSandbox(t, "big.go", "../other/a.go", "../env")
	b.globs("big.go")
	cancelBig := b.globs("big.go")
	resume := b.stall()
	defer resume()

	subscribed := make(chan error)
	go func() {
		cancelBig()
		_, treeErr := b.watcher.Globs(b.path("../other"), []string{"."}, b.record)
		_, fileErr := b.watcher.Files([]string{b.path("../env")}, b.record)
		subscribed <- errors.Join(treeErr, fileErr)
	}()
	select {
	case err := <-subscribed:
		b.must(err)
	case <-time.After(patience):
		t.Fatal("cancelling or subscribing waited for the scan")
	}
	b.write("../other/a.go")
	b.await("a.go")
	b.write("../env")
	b.await(b.path("../env"))
}

func TestRootsBeyondTheLimitShareAnInstance(t *testing.T) {
	b := newSandbox(t)
	var last string
	var cancels []func()
	for i := range maxInstances + 3 {
		last = fmt.Sprintf("%d/%[1]d.go", i)
		b.write(last)
		cancel, err := b.watcher.Globs(b.path(fmt.Sprint(i)), []string{"."}, b.record)
		b.must(err)
		cancels = append(cancels, cancel)
	}
	if got := len(b.watcher.instances); got > maxInstances+1 {
		t.Errorf("%d instances are open", got)
	}
	b.write(last)
	b.await(fmt.Sprint(maxInstances+2, ".go"))
	for _, cancel := range cancels {
		cancel()
	}
	b.awaitFolders()
}
