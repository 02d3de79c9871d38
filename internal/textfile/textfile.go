// Package textfile turns the bytes of a file into text, and back. It reads UTF-8, and UTF-16 that starts with
// a byte order mark. It refuses everything else, since a wrong guess would garble the text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bridge/internal/clip"
)

// ErrNotText is wrapped by every refusal.
var ErrNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")

// ErrCut refuses a file that is text up to its last character.
var ErrCut = fmt.Errorf("%w: it ends in the middle of a character, so it is cut short or in another encoding; save it again as UTF-8", ErrNotText)

var (
	errNotUTF8 = fmt.Errorf("%w: it has bytes that UTF-8 does not allow, as Windows-1252 and binary files do; if it is text, save it as UTF-8", ErrNotText)
	errNUL     = fmt.Errorf("%w: it has NUL bytes, as binary files and unmarked UTF-16 do; if it is text, save it as UTF-8", ErrNotText)
	errHalf    = fmt.Errorf("%w: it is marked as UTF-16, but has half of a character; save it again as UTF-8", ErrNotText)
)

// Encoding is named by the byte order mark that a file starts with. The zero value is UTF-8 with no mark.
type Encoding string

const (
	markedUTF8 Encoding = "\xef\xbb\xbf"
	utf16LE    Encoding = "\xff\xfe"
	utf16BE    Encoding = "\xfe\xff"
)

// EncodingOf returns the encoding that the start of a file declares.
func EncodingOf(start []byte) Encoding {
	for _, mark := range []Encoding{markedUTF8, utf16LE, utf16BE} {
		if bytes.HasPrefix(start, []byte(mark)) {
			return mark
		}
	}
	return ""
}

// Encode returns the bytes of a file that holds text. A mark at the start of text is not written twice.
func (e Encoding) Encode(text string) ([]byte, error) {
	var codec encoding.Encoding
	switch e {
	case "":
		return []byte(text), nil
	case utf16LE:
		codec = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf16BE:
		codec = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case markedUTF8:
		codec = unicode.UTF8
	}
	return codec.NewEncoder().Bytes([]byte("\ufeff" + strings.TrimPrefix(text, "\ufeff")))
}

// NewReader returns the text of a file as UTF-8, without its mark. Reading fails where the file stops being text.
func NewReader(file io.Reader) io.Reader {
	return reader{transform.NewReader(file, transform.Chain(&wholeCharacters{}, unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))}
}

type reader struct{ decoded io.Reader }

func (r reader) Read(into []byte) (int, error) {
	n, err := r.decoded.Read(into)
	if at := bytes.IndexByte(into[:n], 0); at >= 0 {
		return at, errNUL
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errNotUTF8
	}
	return n, err
}

// ReadFile returns the whole text of a file.
func ReadFile(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(NewReader(bytes.NewReader(raw)))
}

// Read returns up to limit bytes of a file's text, in whole characters, and whether there is more.
func Read(file io.Reader, limit int) (text string, more bool, err error) {
	var read strings.Builder
	_, err = io.Copy(&read, io.LimitReader(NewReader(file), int64(limit)+utf8.UTFMax))
	return clip.Bytes(read.String(), limit), read.Len() > limit, err
}
