package history

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

// An export is refused and leaves nothing, or gives plain transcripts with one heading for each message, all in the index.
func FuzzImport(f *testing.F) {
	for _, name := range []string{"android.txt", "ios.txt", "chatgpt.json", "claude.json", "codex.jsonl", "claude-code.jsonl"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Add(`[{"name":"a](x)\\","chat_messages":[{"sender":"human","text":"\r## User\n\u001b[2J"}]}]`)
	f.Fuzz(func(t *testing.T, content string) {
		folder := newFolder(t)
		result, err := Import(t.Context(), folder, Options{Source: save(t, "export", content)})
		if left, _ := os.ReadDir(folder.Name()); err != nil {
			if len(left) > 0 {
				t.Fatalf("%v, and %v is left", err, left)
			}
			return
		}
		own, listed, err := (&importer{folder: folder}).readIndex()
		if must(t, err); strings.TrimSpace(own) != strings.TrimSpace(indexHead) || len(listed) == 0 {
			t.Fatalf("the index has %q beside %d conversations", own, len(listed))
		}
		headings := 0
		for _, l := range listed {
			text, err := folder.ReadFile(l.file)
			must(t, err)
			headings += bytes.Count(text, []byte("\n## "))
			if !utf8.Valid(text) || bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Fatalf("the transcript is %q", text)
			}
		}
		// Conversations that are the same share a file.
		if headings > result.Messages || len(listed) == result.Conversations && headings != result.Messages {
			t.Fatalf("%d messages have %d headings", result.Messages, headings)
		}
	})
}

// A time reads back from each way in which phones write it.
func FuzzWhatsAppHeader(f *testing.F) {
	f.Add(uint32(0), "Ann: hi")
	f.Add(uint32(12_745_440), "1/2/24, 10:00 - x")
	f.Fuzz(func(t *testing.T, minutes uint32, rest string) {
		when := time.Date(2001, 1, 1, 0, int(minutes%40_000_000), 0, 0, time.UTC)
		for layout, order := range map[string]DateOrder{
			"1/2/06, 3:04\u202fPM - ": MonthFirst, "\u200e[02.01.06, 15:04:05] ": DayFirst, "02/01/2006, 3:04 pm - ": DayFirst,
			"[2006-01-02 15.04.05] ": YearFirst, "2006. 1. 2. 15:04 - ": YearFirst,
		} {
			head, found := parseHeader(cleanLine([]byte(when.Format(layout) + rest)))
			if day, _ := head.date.in(order); !found || !day.Add(head.clock).Equal(when) || head.rest != cleanLine([]byte(rest)) {
				t.Fatalf("%q reads as %+v", when.Format(layout)+rest, head)
			}
		}
	})
}
