package shells

import (
	"context"
	"io"
	"time"
)

const (
	chunkBytes = 32 << 10
	// A viewer that takes nothing for this long, such as a frozen tab, is not waited for.
	stallLimit = time.Second
	// startOver cancels a half-sent escape sequence, and resets the terminal.
	startOver = "\x18\x1bc"
)

// A Viewer reads a session's output at its own pace, and can type into it.
type Viewer struct {
	session *Session
	// The session's lock guards these.
	offset int64
	size   Size
	// needsPicture is true if it is to be given the screen in place of what led to it.
	needsPicture bool
	tookAt       time.Time
	// waiting is true while it has nothing to take, which is no stall.
	waiting bool
}

// A Chunk is a piece of output.
type Chunk struct {
	Data []byte
	// Live output is to have its queries answered. A picture of the screen is not, nor what
	// another viewer answers: the shell would take such an answer for typing.
	Live bool
}

// View returns a viewer that begins with the screen as it is, at the viewer's size if that is one. It must Leave.
func (s *Session) View(size Size) *Viewer {
	v := &Viewer{session: s, size: size, tookAt: time.Now()}
	s.change(func() {
		if size.check() != nil {
			v.size = s.info.Size
		}
		// To the first viewer all is news, and a shell that has just started may be waiting for its answer.
		v.needsPicture = s.viewed
		if s.viewed {
			v.offset = s.output.End()
		}
		s.viewers[v], s.viewed = struct{}{}, true
		s.follow(v)
		if s.idle != nil {
			s.idle.Stop()
		}
	})
	return v
}

// Leave starts the idle timeout if this was the last viewer.
func (v *Viewer) Leave() {
	s := v.session
	s.change(func() {
		delete(s.viewers, v)
		if s.lead == v {
			s.lead = nil
			for other := range s.viewers {
				s.follow(other)
			}
		}
		if len(s.viewers) == 0 {
			s.startIdling()
		}
	})
}

// Next waits for output. It returns io.EOF after the last of a shell that has ended.
func (v *Viewer) Next(ctx context.Context) (Chunk, error) {
	s := v.session
	defer context.AfterFunc(ctx, s.wake)()
	s.mu.Lock()
	defer s.mu.Unlock()
	v.waiting = true
	for !v.needsPicture && v.offset == s.output.End() && s.info.Exit == nil && ctx.Err() == nil {
		s.changed.Wait()
	}
	v.waiting, v.tookAt = false, time.Now()
	defer s.changed.Broadcast()
	switch {
	case ctx.Err() != nil:
		return Chunk{}, ctx.Err()
	case v.needsPicture || v.offset < s.output.Start():
		v.needsPicture, v.offset, s.answered = false, s.output.End(), s.output.End()
		return Chunk{Data: append([]byte(startOver), s.screen.picture()...)}, nil
	case v.offset == s.output.End():
		return Chunk{}, io.EOF
	}
	if s.lead == nil {
		s.lead = v
	}
	from, live := v.offset, false
	v.offset = min(from+chunkBytes, s.output.End())
	if from < s.answered {
		v.offset = min(v.offset, s.answered)
	} else if live = s.lead == v; live {
		s.answered = v.offset
	}
	return Chunk{s.output.Read(from, v.offset), live}, nil
}

// awaitViewers holds a flood to the pace of the quickest viewer, which so misses
// nothing and sees Ctrl-C act at once. The caller holds the lock.
func (s *Session) awaitViewers() {
	for s.outrunsViewers() {
		stall := time.AfterFunc(stallLimit, s.wake)
		s.changed.Wait()
		stall.Stop()
	}
}

func (s *Session) outrunsViewers() (outruns bool) {
	for v := range s.viewers {
		if s.output.End()-v.offset <= chunkBytes {
			return false
		}
		outruns = outruns || v.waiting || time.Since(v.tookAt) < stallLimit
	}
	return outruns && !s.ending
}
