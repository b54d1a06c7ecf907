package project

import (
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
)

const noticesKept = 256

// A noticeBoard keeps a project's latest notices for its followers.
type noticeBoard struct {
	mu      sync.Mutex
	latest  []api.Notice
	count   int
	arrival chan struct{}
}

type noticeBatch struct {
	notices []api.Notice
	// count is the cursor to read on from.
	count int
	// arrival is closed when there is more.
	arrival <-chan struct{}
}

func (b *noticeBoard) post(notice api.Notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.latest = append(b.latest[max(0, len(b.latest)+1-noticesKept):], notice)
	b.count++
	if b.arrival != nil {
		close(b.arrival)
		b.arrival = nil
	}
}

func (b *noticeBoard) since(cursor int) noticeBatch {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.arrival == nil {
		b.arrival = make(chan struct{})
	}
	unread := min(max(b.count-cursor, 0), len(b.latest))
	return noticeBatch{b.latest[len(b.latest)-unread:], b.count, b.arrival}
}
