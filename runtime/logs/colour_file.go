package logs

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"os"
	"sort"
	"strconv"
)

// A colour file has a line for each batch that has colours, in the order of the index:
//
//	SEQ TEXTCRC RUNS
//
// The first two are the batch's own, in decimal, so a line never colours other text. RUNS is
// base64 of five varints a run: the bytes since the last run, its length, and its pen.
// Nothing else depends on this file, so a line that is missing or damaged only leaves its batch plain.

func colourLineStart(r record) []byte {
	b := append(strconv.AppendUint(nil, r.seq, 10), ' ')
	return append(strconv.AppendUint(b, uint64(r.textSum), 10), ' ')
}

func encodeColours(r record, c colours) []byte {
	packed, end := make([]byte, 0, 10*len(c)), 0
	for _, run := range c {
		for _, n := range [...]uint32{uint32(run.start - end), uint32(run.end - run.start), run.pen.attributes, uint32(run.pen.foreground), uint32(run.pen.background)} {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
		end = run.end
	}
	return append(base64.RawStdEncoding.AppendEncode(colourLineStart(r), packed), '\n')
}

// decodeColours returns nil unless line is sound, and is that of r.
func decodeColours(r record, line []byte) colours {
	encoded, ours := bytes.CutPrefix(line, colourLineStart(r))
	if !ours {
		return nil
	}
	packed, err := base64.RawStdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil
	}
	var c colours
	for end := 0; len(packed) > 0; {
		var numbers [5]uint32
		for i := range numbers {
			n, size := binary.Uvarint(packed)
			if size <= 0 {
				return nil
			}
			numbers[i], packed = uint32(n), packed[size:]
		}
		if numbers[1] == 0 || int64(end)+int64(numbers[0])+int64(numbers[1]) > int64(r.size) {
			return nil
		}
		start := end + int(numbers[0])
		end = start + int(numbers[1])
		c = append(c, run{span{start, end}, pen{numbers[2], ink(numbers[3]), ink(numbers[4])}})
	}
	return c
}

// A colourReader finds lines in a colour file, which it opens when first asked.
type colourReader struct {
	path   string
	opened bool
	file   *os.File
	size   int64
	// next is where the line after the last one found begins. Batches are mostly read in order.
	next int64
}

func (f *colourReader) find(r record) colours {
	if !f.opened {
		f.opened = true
		if file, info, err := openIfPresent(f.path); err == nil && file != nil {
			f.file, f.size = file, info.Size()
		} else {
			closeAll(file)
		}
	}
	if f.file == nil {
		return nil
	}
	line, next := f.lineAt(f.next)
	if !bytes.HasPrefix(line, colourLineStart(r)) {
		line, next = f.lineFrom(int64(sort.Search(int(f.size), func(offset int) bool {
			line, _ := f.lineFrom(int64(offset))
			number, _, _ := bytes.Cut(line, []byte{' '})
			seq, err := strconv.ParseUint(string(number), 10, 64)
			return err != nil || seq >= r.seq
		})))
	}
	f.next = next
	return decodeColours(r, line)
}

// lineFrom returns the first line that begins at or after offset.
func (f *colourReader) lineFrom(offset int64) (line []byte, next int64) {
	if offset > 0 {
		_, offset = f.lineAt(offset - 1)
	}
	return f.lineAt(offset)
}

// lineAt returns the bytes from offset to the next newline, or nil if there is none.
func (f *colourReader) lineAt(offset int64) (line []byte, next int64) {
	for size := 256; ; size *= 8 {
		block := make([]byte, size)
		n, err := f.file.ReadAt(block, offset)
		if end := bytes.IndexByte(block[:n], '\n'); end >= 0 {
			return block[:end], offset + int64(end) + 1
		} else if err != nil {
			return nil, f.size
		}
	}
}
