package shells

import (
	"context"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const (
	// InputLimit is how much may wait for a program that is not reading.
	InputLimit = 1 << 20
	// A daemon that has left the session may keep the terminal open for good.
	drainLimit = 250 * time.Millisecond
)

// Info describes a session.
type Info struct {
	ID       string `json:"id"`
	Project  string `json:"project"`
	Resource string `json:"resource"`
	Task     string `json:"task"`
	Dir      string `json:"dir"`
	Size
	// Exit is nil while the shell runs.
	Exit *Exit `json:"exit"`
}

// An Exit is how a shell ended.
type Exit struct {
	Success bool   `json:"success"`
	Text    string `json:"text"`
}

// A Session is one shell, its screen and its viewers.
type Session struct {
	shell   *shell
	limits  settings.Terminal
	closing context.Context
	close   context.CancelFunc
	gone    chan struct{}

	mu sync.Mutex
	// changed is signalled after any change to what follows.
	changed *sync.Cond
	info    Info
	screen  *screen
	// output holds what the viewers have yet to take.
	output  unit.Scrollback
	input   []byte
	ending  bool
	viewers map[*Viewer]struct{}
	// lead is the viewer that answers a program's queries, from the offset answered on.
	lead     *Viewer
	answered int64
	viewed   bool
	idle     *time.Timer
}

func newSession(info Info, started *shell, limits settings.Terminal) *Session {
	s := &Session{
		shell: started, limits: limits, info: info, gone: make(chan struct{}), viewers: map[*Viewer]struct{}{},
		output: unit.Scrollback{Keep: 4 * chunkBytes}, screen: newScreen(info.Size, limits.ScrollbackBytes),
	}
	s.changed = sync.NewCond(&s.mu)
	s.closing, s.close = context.WithCancel(context.Background())
	s.startIdling()
	return s
}

func (s *Session) startIdling() {
	if s.limits.IdleTimeout > 0 {
		s.idle = time.AfterFunc(s.limits.IdleTimeout, s.close)
	}
}

// Info describes the session as it is now.
func (s *Session) Info() Info {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.info
}

// Close returns once the shell and its jobs are gone.
func (s *Session) Close() {
	s.close()
	<-s.gone
}

// Gone is closed once the session has left its pool.
func (s *Session) Gone() <-chan struct{} { return s.gone }

func (s *Session) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	s.changed.Broadcast()
}

func (s *Session) wake() { s.change(func() {}) }

// run returns when the shell has ended, by itself or by Close.
func (s *Session) run() {
	var reading sync.WaitGroup
	reading.Go(s.readOutput)
	go s.writeInput()
	_, _, _ = probes.AwaitExit(s.closing, s.shell.leader)
	s.change(func() { s.ending = true })
	exit := s.shell.end(s.closing.Err() == nil && !s.shell.leader.Alive())
	giveUp := time.AfterFunc(drainLimit, func() { _ = s.shell.master.Close() })
	defer giveUp.Stop()
	reading.Wait()
	_ = s.shell.master.Close()
	s.change(func() { s.info.Exit = &Exit{exit.Success(), exit.String()} })
}

func (s *Session) readOutput() {
	buffer := make([]byte, chunkBytes)
	for {
		n, err := s.shell.master.Read(buffer)
		s.mu.Lock()
		s.output.Add(buffer[:n])
		s.screen.write(buffer[:n])
		s.changed.Broadcast()
		s.awaitViewers()
		s.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// writeInput stands between viewers and a program that does not read, which would block them.
func (s *Session) writeInput() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.ending {
		keys := s.input
		if len(keys) == 0 {
			s.changed.Wait()
			continue
		}
		s.mu.Unlock()
		_, _ = s.shell.master.Write(keys)
		s.mu.Lock()
		s.input = s.input[len(keys):]
	}
}

// Type sends keys to the shell, all of them or none.
func (v *Viewer) Type(keys []byte) (err error) {
	s := v.session
	s.change(func() {
		if len(s.input)+len(keys) > InputLimit {
			err = api.Refusef("the input was not sent, because over 1 MiB would be waiting to be read; put it in a file")
		} else if !s.ending {
			s.input = append(s.input, keys...)
			s.follow(v)
		}
	})
	return err
}

// follow gives a viewer the lead, and the terminal that viewer's size. The caller holds the lock.
func (s *Session) follow(v *Viewer) {
	s.lead = v
	if v.size != s.info.Size {
		s.info.Size = v.size
		s.screen.resize(v.size)
		s.shell.resize(v.size)
	}
}

// Resize sets the terminal's size. Of several viewers, the last to ask or to type has its way.
func (v *Viewer) Resize(size Size) error {
	if err := size.check(); err != nil {
		return err
	}
	s := v.session
	s.change(func() {
		v.size = size
		s.follow(v)
	})
	return nil
}
