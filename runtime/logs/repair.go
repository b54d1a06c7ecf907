package logs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

// repairAll makes every index agree with its text, and moves the sequence past all of them.
func (d *disk) repairAll() error {
	projects, err := os.ReadDir(d.root)
	failures := []error{err}
	var damaged []resource
	for _, project := range projects {
		if !project.IsDir() {
			continue
		}
		ids, err := d.ids(project.Name())
		failures = append(failures, err)
		for _, id := range ids {
			if r := (resource{project.Name(), id}); !d.survey(r) {
				damaged = append(damaged, r)
			}
		}
	}
	// Repairs take new numbers, so they wait until the highest is known.
	for _, r := range damaged {
		if _, err := d.repair(r); err != nil {
			failures = append(failures, fmt.Errorf("cannot repair the log of %q: %w", r.id, err))
		}
	}
	return errors.Join(failures...)
}

// survey moves the sequence past the lines of r, and reports whether its files are intact.
func (d *disk) survey(r resource) bool {
	v, err := openFileView(d.root, r)
	if err != nil {
		return false
	}
	defer v.close()
	d.sequence.advanceTo(endSeq(v))
	return v.rotated.intact() && v.current.intact()
}

// repair readies the files of r for appending, and returns the number after their last line.
func (d *disk) repair(r resource) (uint64, error) {
	v, err := openFileView(d.root, r)
	if err != nil {
		return 0, err
	}
	defer v.close()
	if rotated := r.rotated(d.root); v.rotated.files != rotated {
		// A crash interrupted a rotation.
		if err := os.Rename(v.rotated.files.text, rotated.text); err != nil {
			return 0, err
		}
		v.rotated.files = rotated
	}
	if v.rotated.intact() && v.current.intact() {
		return endSeq(v), nil
	}
	end, err := d.rebuildIndex(v.rotated, v.discardedEnd())
	if err != nil {
		return 0, err
	}
	return d.rebuildIndex(v.current, end)
}

// rebuildIndex keeps the records that still describe the text and adds records
// for the rest of it. Lines are numbered from precedingEnd or above.
func (d *disk) rebuildIndex(s *segment, precedingEnd uint64) (end uint64, err error) {
	if s.index != nil && !s.validHeader && s.indexInfo.Size() > 0 {
		if err := os.Rename(s.files.index, s.files.index+damagedSuffix); err != nil {
			return 0, err
		}
	}
	if s.text == nil {
		return precedingEnd, ignoreMissing(os.Remove(s.files.index))
	}
	records, err := recoverRecords(s)
	if err != nil {
		return 0, err
	}
	index, end := encodeHeader(precedingEnd), precedingEnd
	for _, r := range records {
		if r.seq < max(end, firstSeq) {
			r.seq = d.sequence.take(r.lines)
		}
		index, end = r.appendTo(index), r.endSeq()
	}
	return end, writeAtomically(s.files.index, index)
}

// recoverRecords returns records that cover the whole text. New ones have no number yet.
func recoverRecords(s *segment) ([]record, error) {
	size, err := endWithNewline(s)
	if err != nil {
		return nil, err
	}
	var records []record
	var covered int64
	for i := range s.records {
		r, ok := s.record(i)
		if !ok || r.offset < covered {
			continue
		}
		if _, ok := s.batchText(r); !ok {
			continue
		}
		if records, err = appendRecovered(records, s, covered, r.offset); err != nil {
			return nil, err
		}
		records, covered = append(records, r), r.endOffset()
	}
	return appendRecovered(records, s, covered, size)
}

// appendRecovered describes the text between two offsets as stdout, at the time of the file's last change.
func appendRecovered(records []record, s *segment, from, to int64) ([]record, error) {
	if from == to {
		return records, nil
	}
	reader := bufio.NewReaderSize(io.NewSectionReader(s.text, from, to-from), maxBatchBytes)
	for from < to {
		text := make([]byte, min(maxBatchBytes, to-from))
		if _, err := io.ReadFull(reader, text); err != nil {
			return nil, err
		}
		if text[len(text)-1] != '\n' {
			rest, err := reader.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return nil, err
			}
			text = append(text, rest...)
		}
		r := record{time: s.textInfo.ModTime().UnixNano()}.describing(text, from)
		if text[len(text)-1] != '\n' {
			r.lines++ // an edit took the newline
		}
		records, from = append(records, r), r.endOffset()
	}
	return records, nil
}

// endWithNewline finishes a line that a crash cut short, and returns the size of the text.
func endWithNewline(s *segment) (int64, error) {
	size := s.textSize()
	if size == 0 {
		return 0, nil
	}
	last := make([]byte, 1)
	if _, err := s.text.ReadAt(last, size-1); err != nil || last[0] == '\n' {
		return size, err
	}
	file, _, err := openForAppend(s.files.text)
	defer closeAll(file)
	if err == nil {
		_, err = file.WriteString("\n")
	}
	return size + 1, err
}
