package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"bridge/internal/textfile"
)

// jsonStream reads a JSON document piece by piece, so that only one value at a time is in memory.
type jsonStream struct {
	record  *recordReader
	decoder *json.Decoder
}

func newJSONStream(text io.Reader) jsonStream {
	record := &recordReader{text: text}
	return jsonStream{record, json.NewDecoder(record)}
}

func (s jsonStream) value(into any) error {
	s.record.held = 0
	return explainJSON(s.decoder.Decode(into))
}

func (s jsonStream) skip() error { return s.value(new(json.RawMessage)) }

func (s jsonStream) token() (json.Token, error) {
	s.record.held = 0
	token, err := s.decoder.Token()
	return token, explainJSON(err)
}

// items has read take each item of the list, called name, that comes next.
func (s jsonStream) items(name string, read func() error) error { return s.inside('[', name, read) }

// members has read take the value of each member of the object, called name, that comes next.
func (s jsonStream) members(name string, read func(key string) error) error {
	return s.inside('{', name, func() error {
		key, err := s.token()
		if err != nil {
			return err
		}
		return read(fmt.Sprint(key))
	})
}

// inside takes null for an empty list or object.
func (s jsonStream) inside(opening json.Delim, name string, read func() error) error {
	if token, err := s.token(); err != nil || token == nil {
		return err
	} else if token != opening {
		return misplaced(fmt.Sprintf("%.20q", fmt.Sprint(token)), name)
	}
	for s.decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := s.token()
	return err
}

// end reads to the end of the file, which also has a zip check its checksum.
func (s jsonStream) end() error {
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return explainJSON(cmp.Or(err, errors.New("more follows the list of conversations")))
	}
	return nil
}

func explainJSON(err error) error {
	switch mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case err == nil, errors.Is(err, errTooLong), errors.Is(err, textfile.ErrNotText):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short; download the export again")
	case isMistyped:
		return misplaced(mistyped.Value, mistyped.Field)
	}
	return fmt.Errorf("the file is damaged (%w); export it again", err)
}

func misplaced(value, place string) error {
	return fmt.Errorf("an export has no %s at %q; %s", value, place, expectedSources)
}
