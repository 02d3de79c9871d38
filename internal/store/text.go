package store

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads a text file in UTF-8 or, if it has a byte order mark, UTF-16.
func ReadText(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(AsText(bytes.NewReader(raw)))
}

// AsText is ReadText for a stream.
func AsText(stream io.Reader) io.Reader {
	return transform.NewReader(stream, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}
