package textfile

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// wholeCharacters passes bytes on unchanged, and fails at part of a character. The UTF-16 decoder would turn that into U+FFFD.
type wholeCharacters struct {
	started bool
	// order is nil unless the bytes are UTF-16.
	order binary.ByteOrder
}

func (w *wholeCharacters) Reset() { *w = wholeCharacters{} }

func (w *wholeCharacters) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if !w.started {
		if len(src) < len(utf16LE) && !atEOF {
			return 0, 0, transform.ErrShortSrc
		}
		w.started, w.order = true, map[Encoding]binary.ByteOrder{utf16LE: binary.LittleEndian, utf16BE: binary.BigEndian}[EncodingOf(src)]
	}
	if w.order == nil {
		return wholeUTF8(dst, src, atEOF)
	}
	for read < len(src) {
		rest, size := src[read:], 2
		if len(rest) >= size && utf16.IsSurrogate(rune(w.order.Uint16(rest))) {
			size = 4
		}
		switch {
		case len(rest) < size:
			return read, read, unfinished(atEOF)
		case size == 4 && utf16.DecodeRune(rune(w.order.Uint16(rest)), rune(w.order.Uint16(rest[2:]))) == utf8.RuneError:
			return read, read, errHalf
		case len(dst)-read < size:
			return read, read, transform.ErrShortDst
		}
		read += copy(dst[read:], rest[:size])
	}
	return read, read, nil
}

func wholeUTF8(dst, src []byte, atEOF bool) (written, read int, err error) {
	last := len(src) - 1
	for last > 0 && last > len(src)-utf8.UTFMax && !utf8.RuneStart(src[last]) {
		last--
	}
	if last < 0 || utf8.FullRune(src[last:]) {
		return transform.Nop.Transform(dst, src, atEOF)
	}
	if written, read, err = transform.Nop.Transform(dst, src[:last], atEOF); err == nil {
		err = unfinished(atEOF)
	}
	return written, read, err
}

func unfinished(atEOF bool) error {
	if atEOF {
		return ErrCut
	}
	return transform.ErrShortSrc
}
