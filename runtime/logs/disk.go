package logs

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock-run/paddock/probes"
)

const (
	// maxOpenLogs caps the descriptors in use at two for each, or three with colours.
	maxOpenLogs = 128
	// holdOpen is how long files stay open. Busy ones are reopened too, which
	// is when a log that someone deleted or emptied is noticed.
	holdOpen = 2 * time.Second
)

// disk is the backend that keeps lines in files.
type disk struct {
	root     string
	maxBytes int64
	sequence *sequence
	lock     sync.Locker // the store's, for the timer
	open     map[resource]*appender
	closer   *time.Timer
}

func newDisk(root string, maxBytes int64, seq *sequence, lock sync.Locker) *disk {
	return &disk{root: root, maxBytes: maxBytes, sequence: seq, lock: lock, open: map[resource]*appender{}}
}

func (d *disk) append(r resource, lines batch) (int, error) {
	a, err := d.appenderFor(r)
	if err != nil {
		return 0, err
	}
	fitting := firstLines(lines.text, d.maxBytes-a.textSize)
	// Very short batches fill the index before the text.
	if a.textSize > 0 && (a.textSize+int64(len(fitting)) > d.maxBytes || a.indexSize+recordSize > d.maxBytes || a.colourSize >= d.maxBytes) {
		if a, err = d.rotate(r, a); err != nil {
			return 0, err
		}
		fitting = firstLines(lines.text, d.maxBytes)
	}
	if err := a.write(lines.part(0, len(fitting)), d.sequence); err != nil {
		d.closeLog(r)
		return 0, err
	}
	if a.holdsReserved {
		d.closeLog(r)
	}
	return len(fitting), nil
}

func (d *disk) appenderFor(r resource) (*appender, error) {
	if a := d.open[r]; a != nil {
		return a, nil
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	end, err := d.repair(r)
	if err != nil {
		return nil, err
	}
	return d.openLog(r, end)
}

func (d *disk) openLog(r resource, end uint64) (*appender, error) {
	for other := range d.open {
		if len(d.open) < maxOpenLogs {
			break
		}
		d.closeLog(other)
	}
	a, err := openAppender(r.current(d.root), end)
	if err != nil {
		return nil, err
	}
	d.open[r] = a
	if d.closer == nil {
		d.closer = time.AfterFunc(holdOpen, func() {
			d.lock.Lock()
			defer d.lock.Unlock()
			d.close()
		})
	}
	return a, nil
}

// rotate works in an order that readers and repair rely on: an index goes
// before its text does.
func (d *disk) rotate(r resource, full *appender) (*appender, error) {
	d.closeLog(r)
	current, rotated := r.current(d.root), r.rotated(d.root)
	for _, path := range []string{rotated.index, rotated.text, rotated.colour} {
		if err := ignoreMissing(os.Remove(path)); err != nil {
			return nil, err
		}
	}
	for _, move := range [][2]string{{current.colour, rotated.colour}, {current.index, rotated.index}, {current.text, rotated.text}} {
		if err := ignoreMissing(os.Rename(move[0], move[1])); err != nil {
			return nil, err
		}
	}
	return d.openLog(r, full.endSeq)
}

func (d *disk) view(r resource) (view, error) {
	return openFileView(d.root, r)
}

func (d *disk) ids(project string) ([]string, error) {
	return storedIDs(filepath.Join(d.root, project))
}

func (d *disk) closeLog(r resource) {
	closeAll(d.open[r].text, d.open[r].index, d.open[r].colour)
	delete(d.open, r)
}

func (d *disk) release(project string) {
	for r := range d.open {
		if r.project == project {
			d.closeLog(r)
		}
	}
}

func (d *disk) close() {
	for r := range d.open {
		d.closeLog(r)
	}
	if d.closer != nil {
		d.closer.Stop()
		d.closer = nil
	}
}

// An appender adds batches to the current files of a resource.
type appender struct {
	text, index         *os.File
	textSize, indexSize int64
	endSeq              uint64
	// holdsReserved is true if it has a descriptor that a stop may need, and so is closed after each batch.
	holdsReserved bool
	// colour is opened by the first batch that has colours.
	colour     *os.File
	colourPath string
	colourSize int64
}

func openAppender(files filePair, endSeq uint64) (*appender, error) {
	a := &appender{endSeq: endSeq, colourPath: files.colour}
	err := os.MkdirAll(filepath.Dir(files.text), 0o700)
	if err == nil {
		a.text, a.textSize, err = openForAppend(files.text)
	}
	if err == nil {
		a.index, a.indexSize, err = openForAppend(files.index)
	}
	if err == nil && a.textSize == 0 {
		// These would be the colours of a log that someone has deleted or emptied.
		_ = os.Remove(files.colour)
	}
	if err == nil && a.indexSize == 0 {
		a.indexSize = headerSize
		if _, err = a.index.Write(encodeHeader(endSeq)); err != nil {
			err = errors.Join(err, os.Remove(files.index))
		}
	}
	if err != nil {
		closeAll(a.text, a.index)
		return nil, err
	}
	a.holdsReserved = probes.IsReserved(int(a.index.Fd()))
	return a, nil
}

func openForAppend(path string) (*os.File, int64, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return file, 0, err
	}
	return file, info.Size(), nil
}

func (a *appender) writeColours(b batch) error {
	if a.colour == nil {
		file, size, err := openForAppend(a.colourPath)
		if err != nil {
			closeAll(file)
			return err
		}
		a.colour, a.colourSize = file, size
	}
	n, err := a.colour.Write(encodeColours(b.record, b.colours))
	if err != nil {
		_ = a.colour.Truncate(a.colourSize)
		return err
	}
	a.colourSize += int64(n)
	return nil
}

// write adds the text first, so that a crash leaves text to index and never a record without text.
// It adds all the pieces at once, since a filesystem takes one large write faster than several small ones.
func (a *appender) write(lines batch, numbers *sequence) error {
	index := make([]byte, 0, recordSize)
	offset, endSeq := a.textSize, a.endSeq
	for next := range lines.pieces() {
		next.record = next.describing(next.text, offset)
		next.seq = numbers.take(next.lines)
		next.coloured = len(next.colours) > 0 && a.writeColours(next) == nil
		index, offset, endSeq = next.appendTo(index), next.endOffset(), next.endSeq()
	}
	_, err := a.text.Write(lines.text)
	if err == nil {
		_, err = a.index.Write(index)
	}
	if err != nil {
		// Take back a partial write. Should that fail, the next open repairs it.
		_ = a.text.Truncate(a.textSize)
		_ = a.index.Truncate(a.indexSize)
		return err
	}
	a.textSize, a.indexSize, a.endSeq = offset, a.indexSize+int64(len(index)), endSeq
	return nil
}
