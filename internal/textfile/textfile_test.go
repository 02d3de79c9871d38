package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestEachEncodingIsReadAndWrittenBack(t *testing.T) {
	for raw, want := range map[string]string{
		"": "", "a": "a", "é\r\n": "é\r\n", "\xef\xbb\xbf": "", "\xef\xbb\xbfé": "é", "\xff\xfe": "",
		"\xff\xfe\xe9\x00\x3d\xd8\x00\xde": "é😀", "\xfe\xff\x00\xe9\xff\xfd": "é\ufffd",
	} {
		text, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(raw))))
		back, _ := EncodingOf([]byte(raw)).Encode(string(text))
		if err != nil || string(text) != want || string(back) != raw {
			t.Errorf("%q was read as %q (%v) and written as %q", raw, text, err, back)
		}
	}
	if raw, _ := markedUTF8.Encode("\ufeffa"); string(raw) != "\ufeffa" {
		t.Errorf("the mark was doubled: %q", raw)
	}
}

func TestAnythingElseIsRefusedWithTheCause(t *testing.T) {
	for raw, want := range map[string]error{
		"caf\xe9 au lait": errNotUTF8, "\xef\xbb\xbfcaf\xe9 noir": errNotUTF8, "\x89PNG\r\n": errNotUTF8, "cut \xe2\x82": ErrCut,
		"h\x00i\x00": errNUL, "\xff\xfe\x00\x00h\x00\x00\x00": errNUL, strings.Repeat("a", 9000) + "\x00": errNUL,
		"\xff\xfeh\x00i": ErrCut, "\xff\xfe\x3d\xd8h\x00": errHalf, "\xfe\xff\xde\x00\x00h": errHalf,
	} {
		if _, _, err := Read(strings.NewReader(raw), 10_000); !errors.Is(err, want) || !errors.Is(err, ErrNotText) {
			t.Errorf("%.20q gave %v", raw, err)
		}
	}
}

func TestWhatIsAcceptedLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoding := rapid.SampledFrom([]Encoding{"", markedUTF8, utf16LE, utf16BE}).Draw(t, "encoding")
		text := "a" + strings.Repeat(strings.ReplaceAll(rapid.String().Draw(t, "text"), "\x00", ""), rapid.IntRange(1, 600).Draw(t, "times"))
		raw, _ := encoding.Encode(text)
		junk := rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "junk")
		raw = append(raw, junk...)
		read, _, err := Read(bytes.NewReader(raw), len(text)+100)
		back, _ := encoding.Encode(read)
		if err == nil && !bytes.Equal(back, raw) || err != nil && len(junk) == 0 {
			t.Fatalf("got %q, %v", read, err)
		}
	})
}
