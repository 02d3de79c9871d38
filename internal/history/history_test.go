package history

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func zipOf(t *testing.T, namesAndContents ...string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndContents); i += 2 {
		entry, err := archive.Create(namesAndContents[i])
		must(t, err)
		_, err = entry.Write([]byte(namesAndContents[i+1]))
		must(t, err)
	}
	must(t, archive.Close())
	return packed.String()
}

func newFolder(t *testing.T) *os.Root {
	t.Helper()
	folder, err := OpenFolder(t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = folder.Close() })
	return folder
}

// imported returns the transcripts, in the order of the index and without their notice.
func imported(t *testing.T, options Options) (string, error) {
	t.Helper()
	folder := newFolder(t)
	if _, err := Import(t.Context(), folder, options); err != nil {
		if left, _ := os.ReadDir(folder.Name()); len(left) > 0 {
			t.Errorf("a failed import left %v", left)
		}
		return "", err
	}
	_, listed, err := (&importer{folder: folder}).readIndex()
	must(t, err)
	var all strings.Builder
	for _, l := range listed {
		content, err := folder.ReadFile(l.file)
		must(t, err)
		all.WriteString(strings.Replace(string(content), "\n"+notice+"\n", "", 1))
	}
	return all.String(), nil
}

func TestEachKindInEachContainer(t *testing.T) {
	for name, inZip := range map[string]string{
		"chatgpt.json": "export/conversations-000.json", "claude.json": "conversations.json", "codex.jsonl": "codex.jsonl",
		"claude-code.jsonl": "projects/claude-code.jsonl", "android.txt": "../../android.txt", "ios.txt": "_chat.txt",
	} {
		t.Run(name, func(t *testing.T) {
			content, want := sample(t, name), strings.ReplaceAll(sample(t, stem(name)+".golden"), "\r", "")
			for container, source := range map[string]string{
				"bare":         save(t, name, content),
				"from Windows": save(t, name, "\ufeff\r\n"+strings.ReplaceAll(content, "\n", "\r\n")),
				"with CR":      save(t, name, strings.ReplaceAll(content, "\n", "\r")),
				"folder":       filepath.Dir(save(t, name, content)),
				"zip": save(t, stem(name)+".zip", zipOf(t, "users.json", `[{"name": "Ana"}]`, "shopping.txt", "milk",
					"__MACOSX/._"+name, "\x00", "IMG.jpg", "\xff\xd8", inZip, content)),
			} {
				if got, err := imported(t, Options{Source: source}); got != want {
					t.Errorf("%s: %v\n%s", container, err, got)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	chatGPT := sample(t, "chatgpt.json")
	packed := zipOf(t, "conversations.json", chatGPT)
	for want, content := range map[string]string{
		"holds no messages":                   "Dear diary",
		"holds no chat export":                zipOf(t, "notes.txt", "milk"),
		"damaged zip":                         packed[:len(packed)/2],
		"conversation 2: the file is cut":     chatGPT[:len(chatGPT)-40],
		"more follows":                        chatGPT + "[]",
		`(Trip to Porto): its "current_node"`: strings.Replace(chatGPT, `"current_node"`, `"other"`, 1),
		`no "7" at "chat_messages"`:           `[{"chat_messages": 7}]`,
		"line 1 before it is not JSON":        "{oops\n" + sample(t, "codex.jsonl"),
	} {
		if _, err := imported(t, Options{Source: save(t, "export", content)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRolesAndTimesAsPeopleWriteThem(t *testing.T) {
	export := func(role, stamp string) Options {
		return Options{Source: save(t, "export", `[{"name": "Trip", "chat_messages": [{"sender": "assistant", "text": "Hello"},
			{"sender": "tool", "text": "Output"}, {"sender": "`+role+`", "text": "Porto", "created_at": `+stamp+`}]}]`)}
	}
	notes := func(options Options) string {
		result, err := Import(t.Context(), newFolder(t), options)
		must(t, err)
		return strings.Join(result.Notes, "\n")
	}
	for _, stamp := range []string{
		`"2026-03-04T17:30:00Z"`, `"2026-03-04t17:30:00.123z"`, `"2026-03-04 17:30:00"`, `" 2026/3/4 17:30 "`, `"2026-03-04 17:30:00 UTC"`,
		`"2026-03-04 18:30:00 +0100"`, `"2026-03-04 18:30:00+01"`, `"2026-03-04T18:30+01:00"`, `1772645400`, `1772645400000`, `"1772645400.5"`,
		`"soon", "create_time": 1772645400`, `1772645400, "create_time": "soon"`,
	} {
		options := export(" Human ", stamp)
		if got, err := imported(t, options); !strings.HasSuffix(got, "## User · 2026-03-04 17:30\n\nPorto\n") || notes(options) != "" {
			t.Errorf("%s: %v, %q\n%s", stamp, err, notes(options), got)
		}
	}
	for _, c := range []struct{ role, stamp, want string }{
		{"humna", "null", `left out for an unknown role: 1, the first in "Trip"`}, {"", "null", "unknown role: 1"},
		{"human", `"04/03/2026"`, `without their time: 1, the first in "Trip"`}, {"human", `"20260304"`, "without their time: 1"}, {"human", "[]", "without their time: 1"},
	} {
		if got := notes(export(c.role, c.stamp)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %q", c, got)
		}
	}
	if _, err := imported(t, Options{Source: save(t, "export", `{"message": {"role": "usr", "content": "Hello"}}`)}); err == nil || !strings.Contains(err.Error(), "unknown role: 1") {
		t.Errorf("with no message left: %v", err)
	}
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	endless := readerFunc(func(buffer []byte) (int, error) { clear(buffer); return len(buffer), nil })
	err := eachLine(io.MultiReader(strings.NewReader("short\n"), endless), func(int, []byte) error { return nil })
	if fmt.Sprint(err) != "line 2: "+errTooLong.Error() {
		t.Errorf("got %v", err)
	}
}

func TestZipBombs(t *testing.T) {
	line := "13/3/24, 7:05 PM - Ana: hi\n"
	for declared, want := range map[uint64]string{1 << 62: "would unpack to over", 10: "not a valid zip"} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		content := strings.Repeat(line, 1000)
		entry, err := archive.CreateRaw(&zip.FileHeader{Name: "_chat.txt", UncompressedSize64: declared, CompressedSize64: uint64(len(content))})
		must(t, err)
		_, _ = entry.Write([]byte(content))
		must(t, archive.Close())
		if _, err := imported(t, Options{Source: save(t, "chat.zip", packed.String())}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("declaring %d bytes gave %v", declared, err)
		}
	}
}

func TestALongConversationIsNotHeldInMemory(t *testing.T) {
	const messages, size = 100, 20_000
	var export strings.Builder
	export.WriteString(`[{"mapping": {"root": {}`)
	// The last message comes first, and the title and the branch come after them all.
	for i := messages; i > 0; i-- {
		fmt.Fprintf(&export, `, "%d": {"parent": "%d", "message": {"role": "user", "content": "number %[1]d %[3]s"}}`, i, i-1, strings.Repeat("é", size/2))
	}
	fmt.Fprintf(&export, `}, "current_node": "%d", "title": "Long"}]`, messages)
	source := save(t, "conversations.json", export.String())
	export.Reset()

	held := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	label("The patterns of the mask are compiled at first use.")
	before, atEnd := held(), int64(0)
	got, err := imported(t, Options{Source: source, Match: "long", Progress: func(done, total int64) {
		if done == total {
			atEnd = max(atEnd, held())
		}
	}})
	if atEnd == 0 || atEnd-before > messages*size/4 {
		t.Errorf("%d bytes were held at the end of the conversation", atEnd-before)
	}
	if first, second := strings.Index(got, "number 1 "), strings.Index(got, "number 2 "); first < 0 || second < first || strings.Count(got, "## User") != messages {
		t.Errorf("got %v\n%.100s", err, got)
	}
}

func TestMatch(t *testing.T) {
	source := filepath.Join("testdata", "chatgpt.json")
	if got, err := imported(t, Options{Source: source, Match: "PORTO"}); !strings.HasPrefix(got, "# Trip to Porto") || strings.Contains(got, "Loop") {
		t.Errorf("got %v\n%s", err, got)
	}
	if _, err := imported(t, Options{Source: source, Match: "Lisbon"}); err == nil || !strings.Contains(err.Error(), "--match") {
		t.Errorf("got %v", err)
	}
}

func TestLaterImportsKeepWhatTheOwnerDid(t *testing.T) {
	folder := newFolder(t)
	load := func(name string) string {
		t.Helper()
		_, err := Import(t.Context(), folder, Options{Source: filepath.Join("testdata", name)})
		must(t, err)
		index, err := folder.ReadFile(indexName)
		must(t, err)
		return string(index)
	}
	must(t, folder.WriteFile(indexName, []byte("Call me Ana.\n"), 0o600))
	load("chatgpt.json")
	_, listed, _ := (&importer{folder: folder}).readIndex()
	kept, deleted := listed[0].file, listed[1].file
	if info, _ := folder.Stat(kept); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("a transcript has the mode %v", info.Mode())
	}
	must(t, folder.WriteFile(kept, []byte("edited"), 0o600))
	load("chatgpt.json")
	must(t, folder.Remove(deleted))
	index := load("codex.jsonl")
	lines := strings.Split(index, "\n")
	if len(lines) != 5 || lines[0] != "Call me Ana." || !strings.HasSuffix(lines[2], ".md) Fix the build") || lines[3] != "- 2024-03-09 [Trip to Porto]("+kept+")" {
		t.Errorf("the index is\n%s", index)
	}
	if content, _ := folder.ReadFile(kept); string(content) != "edited" {
		t.Errorf("the edit was lost: %s", content)
	}
}

func TestAnInterruptedImportAddsNothing(t *testing.T) {
	folder := newFolder(t)
	ctx, interrupt := context.WithCancel(t.Context())
	source := save(t, "conversations.json", "["+strings.Repeat(`{"chat_messages": [{"sender": "human", "text": "`+strings.Repeat("hi ", 9000)+`"}]},`, 20)+"{}]")
	_, err := Import(ctx, folder, Options{Source: source, Progress: func(done, total int64) {
		if done > total/2 {
			interrupt()
		}
	}})
	if left, _ := os.ReadDir(folder.Name()); !strings.Contains(fmt.Sprint(err), "interrupted") || len(left) > 0 {
		t.Errorf("got %v, and %v was left", err, left)
	}
}

func TestALinkInTheWorkspaceLeadsNowhere(t *testing.T) {
	workspace := t.TempDir()
	must(t, os.Symlink(t.TempDir(), filepath.Join(workspace, Folder)))
	if _, err := OpenFolder(workspace); err == nil {
		t.Error("a link out of the workspace was followed")
	}
}
