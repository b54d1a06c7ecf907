package logs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// An index is a header and then one record for each batch of lines. Numbers
// are little-endian, and each part ends in a CRC-32C of what comes before.
// Every version keeps this header, so that a newer index is told from a damaged one.
//
//	header  magic[4] version[4] precedingEnd[8] crc[4]
//	record  seq[8] time[8] offset[8] size[4] lines[4] textCRC[4] flags[1] crc[4]
const (
	formatVersion = 1
	indexMagic    = "PDLX"
	headerSize    = 20
	recordSize    = 41

	flagStderr   = 1 << 0
	flagAfterGap = 1 << 1
	// A reader ignores the flags that it does not know, so adding one needs no new version.
	flagColoured = 1 << 2
	flagNote     = 1 << 3

	damagedSuffix = ".corrupt"
)

var (
	errDamaged = errors.New("the file is damaged")
	order      = binary.LittleEndian
)

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s has format %d and this paddock reads up to %d; upgrade paddock, or delete the file",
		path, version, formatVersion)
}

// A record describes a batch: consecutive lines read at once from one stream.
type record struct {
	seq      uint64 // of the first line
	time     int64  // Unix nanoseconds
	offset   int64
	size     uint32
	lines    uint32
	textSum  uint32
	stderr   bool
	afterGap bool // output just before this batch could not be stored
	coloured bool // the colour file has a line for it
	note     bool // paddock wrote it
}

func (r record) endSeq() uint64   { return r.seq + uint64(r.lines) }
func (r record) endOffset() int64 { return r.offset + int64(r.size) }

func (r record) stream() Stream {
	if r.stderr {
		return Stderr
	}
	return Stdout
}

// describing returns r with the measures of text filled in.
func (r record) describing(text []byte, offset int64) record {
	r.offset, r.size, r.lines, r.textSum = offset, uint32(len(text)), countLines(text), checksum(text)
	return r
}

func (r record) appendTo(b []byte) []byte {
	start := len(b)
	var flags byte
	if r.stderr {
		flags |= flagStderr
	}
	if r.afterGap {
		flags |= flagAfterGap
	}
	if r.coloured {
		flags |= flagColoured
	}
	if r.note {
		flags |= flagNote
	}
	b = order.AppendUint64(b, r.seq)
	b = order.AppendUint64(b, uint64(r.time))
	b = order.AppendUint64(b, uint64(r.offset))
	b = order.AppendUint32(b, r.size)
	b = order.AppendUint32(b, r.lines)
	b = order.AppendUint32(b, r.textSum)
	b = append(b, flags)
	return order.AppendUint32(b, checksum(b[start:]))
}

func decodeRecord(b []byte) (record, bool) {
	if !endsInChecksum(b) {
		return record{}, false
	}
	return record{
		seq:      order.Uint64(b),
		time:     int64(order.Uint64(b[8:])),
		offset:   int64(order.Uint64(b[16:])),
		size:     order.Uint32(b[24:]),
		lines:    order.Uint32(b[28:]),
		textSum:  order.Uint32(b[32:]),
		stderr:   b[36]&flagStderr != 0,
		afterGap: b[36]&flagAfterGap != 0,
		coloured: b[36]&flagColoured != 0,
		note:     b[36]&flagNote != 0,
	}, true
}

// encodeHeader records where the sequence stood at the end of the file before
// this one. Once that file is gone, it tells a reader whether it missed lines.
func encodeHeader(precedingEnd uint64) []byte {
	b := order.AppendUint32([]byte(indexMagic), formatVersion)
	b = order.AppendUint64(b, precedingEnd)
	return order.AppendUint32(b, checksum(b))
}

func decodeHeader(path string, b []byte) (precedingEnd uint64, err error) {
	if len(b) < headerSize || string(b[:len(indexMagic)]) != indexMagic || !endsInChecksum(b) {
		return 0, errDamaged
	}
	if version := int(order.Uint32(b[4:])); version > formatVersion {
		return 0, newerFormat(path, version)
	}
	return order.Uint64(b[8:]), nil
}

func endsInChecksum(b []byte) bool {
	body := len(b) - 4
	return order.Uint32(b[body:]) == checksum(b[:body])
}

func checksum(b []byte) uint32 {
	// The table is built on first use and cached, which keeps it out of start-up.
	return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli))
}
