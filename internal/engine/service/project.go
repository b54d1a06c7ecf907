package service

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// A project is one paddock.yaml with its stored state and its loop.
type project struct {
	service *Service
	id, dir string
	kinds   map[string]kind.Kind
	// loop is nil in a read-only service.
	loop      *reconcile.Loop
	ctx       context.Context
	cancel    context.CancelFunc
	notices   noticeBoard
	warnings  warnings
	crashes   crashes
	lazySaver *state.Saver

	discarding sync.Mutex

	// applying serialises changes to what is wanted, and guards the four fields below it.
	applying     sync.Mutex
	aboutIsSaved bool
	awaited      map[probes.Identity]bool
	unwatchFiles func()
	// saveFailed is whether the last thing said of a saved file was an error.
	saveFailed bool

	mu    sync.Mutex
	about about
	// desired is replaced whole and never edited, so a copy of it stays valid.
	desired  desired
	targets  reconcile.Desired
	revision int
}

// about is the part of a project's state that never changes.
type about struct {
	Location spec.Location `json:"location"`
	HashKey  []byte        `json:"hash_key"`
}

func openProject(s *Service, id string) (*project, error) {
	p := &project{service: s, id: id, dir: s.settings.ProjectDir(id), kinds: map[string]kind.Kind{}, awaited: map[probes.Identity]bool{}, unwatchFiles: func() {}}
	var err error
	if p.about, err = load[about](p.path("project.json"), s.readOnly, &p.warnings); err != nil && !errors.Is(err, state.ErrCorrupt) {
		return nil, err
	}
	if p.aboutIsSaved = len(p.about.HashKey) > 0; !p.aboutIsSaved {
		p.about.HashKey = []byte(rand.Text())
	}
	stored, err := load[desired](p.path("desired.json"), s.readOnly, &p.warnings)
	lost := errors.Is(err, state.ErrCorrupt)
	if err != nil && !lost {
		return nil, err
	}
	if p.about.Location.Path == "" {
		p.about.Location = stored.Location
	}
	if stored.Boot != probes.BootID() {
		stored = desired{Spec: stored.Spec, ThrowawayOf: stored.ThrowawayOf}
	}
	p.lazySaver = state.NewSaver(func() error {
		p.applying.Lock()
		defer p.applying.Unlock()
		return p.save(p.current())
	})
	p.ctx, p.cancel = context.WithCancel(context.Background())
	if !s.readOnly {
		p.loop = reconcile.NewLoop(driver{p})
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	if err := p.openKinds(); err != nil {
		p.cancel()
		return nil, err
	}
	for _, notice := range p.notices.since(0).notices {
		p.warnings.add(notice.Text)
	}
	p.resume(stored.clone(), lost)
	return p, nil
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) openKinds() error {
	s := p.service
	host := kind.Host{
		Project: p.id, Dir: p.dir, Settings: s.settings, ReadOnly: s.readOnly, Evicted: &s.evicted, Logs: s.logs, Watcher: s.watcher,
		Wake: func() {}, Notify: p.notify, Restart: p.restart,
	}
	if p.loop != nil {
		host.Wake = p.loop.Wake
	}
	for name, open := range kinds {
		opened, err := open(host)
		if err != nil {
			return err
		}
		p.kinds[name] = opened
	}
	return nil
}

// resume picks up where the last supervisor left off.
func (p *project) resume(next desired, lost bool) {
	// When it is not known what was wanted, nothing that runs is taken for unwanted.
	kept := len(next.Kept)
	for id, got := range p.observe() {
		if (lost || !p.service.settings.ReapOrphans) && got.Live && got.State != reconcile.Stopping && !next.isWanted(id) {
			next.Kept[id] = true
		}
	}
	for holder := range next.holders() {
		if !holder.Alive() {
			next.release(holder)
		}
	}
	p.set(next)
	if p.loop == nil {
		return
	}
	if len(next.Kept) > kept {
		_ = p.save(next)
	}
	p.attend(next)
	p.loop.Converge()
	go p.loop.Run(p.ctx)
	go p.reportPasses()
}

func (p *project) reportPasses() {
	for {
		view := p.loop.View()
		p.service.announcePass()
		select {
		case <-view.Outdated():
		case <-p.ctx.Done():
			return
		}
	}
}

func (p *project) locate(location spec.Location) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.about.Location = location
}

func (p *project) location() spec.Location {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.about.Location
}

func (p *project) current() desired {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.desired
}

func (p *project) set(next desired) {
	targets := next.targets()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.desired, p.targets = next, targets
	p.revision++
}

func (p *project) saveAbout() error {
	if p.aboutIsSaved || p.location().Path == "" {
		return nil
	}
	err := state.Save(p.path("project.json"), about{p.location(), p.about.HashKey})
	p.aboutIsSaved = err == nil
	return err
}

// save stores what is wanted. The caller holds applying.
func (p *project) save(next desired) error {
	if p.service.evicted.Load() {
		return errors.New("the data directory was deleted")
	}
	if err := p.saveAbout(); err != nil {
		return err
	}
	if err := p.service.leaseSaver.Flush(); err != nil {
		return err
	}
	next.Boot, next.Location = probes.BootID(), p.location()
	// A reboot voids the selection anyway, so this does not wait for the disk.
	return state.SaveUnsynced(p.path("desired.json"), next)
}

// isStored reports whether the project was ever applied.
func (p *project) isStored() bool { return p.service.settings.HasProject(p.id) }

// observe returns every trace of the project, kept ones included.
func (p *project) observe() map[string]reconcile.Observed {
	have := map[string]reconcile.Observed{}
	for _, k := range p.kinds {
		k.Observe(have)
	}
	return have
}

// view returns how the project stands, kept resources left out.
func (p *project) view() *reconcile.View {
	if p.loop == nil {
		return reconcile.Survey(driver{p}.Desired(), driver{p}.Observe())
	}
	return p.loop.View()
}

func (p *project) busy() bool {
	d := p.current()
	if len(d.Wanted) > 0 || d.ThrowawayOf.PID != 0 {
		return true
	}
	for id := range d.Kept {
		if p.observe()[id].Live {
			return true
		}
	}
	for _, status := range p.view().Resources {
		if status.Pending != "" {
			return true
		}
	}
	return false
}

func (p *project) notify(id, text string) { p.notices.post(api.Notice{ID: id, Text: text}) }

func (p *project) takeWarnings() []string {
	texts := append(p.service.warnings.take(), p.warnings.take()...)
	if err := p.service.logs.Err(); err != nil {
		texts = append(texts, err.Error())
	}
	return texts
}

func (p *project) close() {
	p.cancel()
	for _, k := range p.kinds {
		k.Close()
	}
}
