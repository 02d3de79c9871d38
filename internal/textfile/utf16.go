package textfile

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// wholeUTF16 passes bytes on unchanged, and fails at half of a UTF-16 character, which the decoder would turn into U+FFFD.
type wholeUTF16 struct {
	started bool
	// order is nil unless the bytes are UTF-16.
	order binary.ByteOrder
}

func (w *wholeUTF16) Reset() { *w = wholeUTF16{} }

func (w *wholeUTF16) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if !w.started {
		if len(src) < len(utf16LE) && !atEOF {
			return 0, 0, transform.ErrShortSrc
		}
		w.started, w.order = true, map[Encoding]binary.ByteOrder{utf16LE: binary.LittleEndian, utf16BE: binary.BigEndian}[EncodingOf(src)]
	}
	if w.order == nil {
		return transform.Nop.Transform(dst, src, atEOF)
	}
	for read < len(src) {
		rest, size := src[read:], 2
		if len(rest) >= size && utf16.IsSurrogate(rune(w.order.Uint16(rest))) {
			size = 4
		}
		switch {
		case len(rest) < size && !atEOF:
			return read, read, transform.ErrShortSrc
		case len(rest) < size, size == 4 && utf16.DecodeRune(rune(w.order.Uint16(rest)), rune(w.order.Uint16(rest[2:]))) == utf8.RuneError:
			return read, read, errHalf
		case len(dst)-read < size:
			return read, read, transform.ErrShortDst
		}
		read += copy(dst[read:], rest[:size])
	}
	return read, read, nil
}
