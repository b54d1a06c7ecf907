package logs

import (
	"errors"
	"io"
	"os"
)

// recordsPerRead is how much of an index is fetched at once.
const recordsPerRead = 96

// A segment reads a text file and its index as they were when it was opened.
// Either file may be missing, and the index may be damaged.
type segment struct {
	files        filePair
	text, index  *os.File
	textInfo     os.FileInfo
	indexInfo    os.FileInfo
	validHeader  bool
	precedingEnd uint64
	records      int
	colours      colourReader

	block      []byte
	blockStart int
}

func openSegment(files filePair) (*segment, error) {
	s := &segment{files: files, colours: colourReader{path: files.colour}}
	// The index is measured first: text is written first, so it covers every record.
	var indexErr, textErr error
	s.index, s.indexInfo, indexErr = openIfPresent(files.index)
	s.text, s.textInfo, textErr = openIfPresent(files.text)
	err := errors.Join(indexErr, textErr)
	if err == nil && s.index != nil {
		err = s.readHeader()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func openIfPresent(path string) (*os.File, os.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, ignoreMissing(err)
	}
	info, err := file.Stat()
	return file, info, err
}

func (s *segment) readHeader() error {
	header := make([]byte, headerSize)
	n, err := s.index.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	s.records = int(max(s.indexInfo.Size()-headerSize, 0) / recordSize)
	s.precedingEnd, err = decodeHeader(s.files.index, header[:n])
	s.validHeader = err == nil
	if errors.Is(err, errDamaged) {
		return nil // each record has its own checksum
	}
	return err
}

func (s *segment) close() {
	closeAll(s.text, s.index, s.colours.file)
}

// closeAll ignores errors: writes are unbuffered and were checked when made.
func closeAll(files ...*os.File) {
	for _, file := range files {
		if file != nil {
			_ = file.Close()
		}
	}
}

func (s *segment) textSize() int64 {
	if s.text == nil {
		return 0
	}
	return s.textInfo.Size()
}

func (s *segment) record(i int) (record, bool) {
	if start := i - i%recordsPerRead; s.block == nil || start != s.blockStart {
		if s.block == nil {
			s.block = make([]byte, min(s.records, recordsPerRead)*recordSize)
		}
		// After a failed read the checksums reject what is missing.
		n, _ := s.index.ReadAt(s.block, headerSize+int64(start)*recordSize)
		clear(s.block[n:])
		s.blockStart = start
	}
	at := (i - s.blockStart) * recordSize
	return decodeRecord(s.block[at : at+recordSize])
}

// batchText reports false if the file no longer holds what r describes.
func (s *segment) batchText(r record) ([]byte, bool) {
	if r.size == 0 || r.endOffset() > s.textSize() {
		return nil, false
	}
	text := make([]byte, r.size)
	_, err := s.text.ReadAt(text, r.offset)
	return text, err == nil && checksum(text) == r.textSum
}

// intact reports whether the index ends exactly where the text does.
func (s *segment) intact() bool {
	if s.index == nil {
		return s.textSize() == 0
	}
	if !s.validHeader || s.indexInfo.Size() != headerSize+int64(s.records)*recordSize {
		return false
	}
	if s.records == 0 {
		return s.textSize() == 0
	}
	last, ok := s.record(s.records - 1)
	if ok {
		_, ok = s.batchText(last)
	}
	return ok && last.endOffset() == s.textSize()
}

// stillInPlace reports whether the index has not been rotated or created since it was opened.
func (s *segment) stillInPlace() bool {
	info, err := os.Stat(s.files.index)
	if err != nil || s.index == nil {
		return err != nil && s.index == nil
	}
	return os.SameFile(info, s.indexInfo)
}
