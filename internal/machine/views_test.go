//go:build !windows

package machine

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/textfile"
)

const notes = "work/notes.txt"

func numbered(count int) string {
	var text strings.Builder
	for line := range count {
		fmt.Fprintf(&text, "line %05d é %s\n", line+1, strings.Repeat("-", 35))
	}
	return text.String()
}

// wantKept expects a write to be refused with no prompt, and returns the refusal.
func (c *computer) wantKept(path, phrase string) string {
	c.Helper()
	before, _ := os.ReadFile(c.path(path))
	o := c.try("write", args{"path": path, "content": "new"})
	if after, _ := os.ReadFile(c.path(path)); o.prompt != nil || !errors.Is(o.err, gate.ErrConflict) || !strings.Contains(o.err.Error(), phrase) || string(after) != string(before) {
		c.Fatalf("asked %t, error %v; want a refusal with %q", o.prompt != nil, o.err, phrase)
	}
	return o.err.Error()
}

func (c *computer) read(path string) outcome { return c.wantCovered("read", args{"path": path}) }

func (c *computer) write(path, content string) {
	c.Helper()
	c.wantCovered("write", args{"path": path, "content": content})
}

func TestReadGivesTheLinesAskedFor(t *testing.T) {
	c := newComputer(t)
	c.grantFolder("work")
	c.put(notes, "one\r\ntwo\n\nfour")
	for _, test := range []struct {
		offset, limit int
		content, note string
		next          int
	}{
		{1, 1, "one\r\n", "lines 1 to 1. Read on with offset 2", 2}, {2, 2, "two\n\n", "offset 4", 4},
		{4, 1, "four", "", 0}, {3, 0, "\nfour", "", 0}, {9, 0, "", "ends with line 4", 0},
	} {
		o := c.wantCovered("read", args{"path": notes, "offset": test.offset, "limit": test.limit})
		if o.Data != (readReply{c.path(notes), test.content, test.next > 0, test.next}) || !strings.HasPrefix(o.Text, test.content) || !strings.Contains(o.Text, test.note) {
			t.Errorf("%+v gave %q and %+v", test, o.Text, o.Data)
		}
	}
	if err := c.try("read", args{"path": notes, "offset": -1}).err; !errors.Is(err, gate.ErrInput) {
		t.Errorf("a negative offset gave %v", err)
	}
}

func TestFollowingTheRefusalLeadsToTheWholeFile(t *testing.T) {
	c := newComputer(t)
	c.grantFolder("work")
	whole := numbered(6000)
	c.put(notes, whole)
	got, _, _ := strings.Cut(c.read(notes).Text, "[The file goes on")
	for more := true; more; {
		offset, _ := strconv.Atoi(regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(c.wantKept(notes, "only part"))[1])
		page := c.wantCovered("read", args{"path": notes, "offset": offset}).Data.(readReply)
		got, more = got+page.Content, page.Truncated
	}
	c.write(notes, got+"end\n")
	c.wantFile(notes, whole+"end\n")
}

func TestAWriteThatWouldLoseBytesIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		then   func(c *computer)
		phrase string
	}{
		"an edit of the same size and time": {func(c *computer) {
			info, _ := os.Stat(c.path(notes))
			c.put(notes, "One\ntwo\n")
			c.must(os.Chtimes(c.path(notes), info.ModTime(), info.ModTime()))
		}, "has changed"},
		"a removal": {func(c *computer) { c.must(os.Remove(c.path(notes))) }, "has changed"},
		"a file made after it was found missing": {func(c *computer) {
			c.must(os.Remove(c.path(notes)))
			c.try("read", args{"path": notes})
			c.put(notes, "mine")
		}, "has changed"},
		"an edit after the caller's own write": {func(c *computer) { c.write(notes, "first"); c.write(notes, "second"); c.put(notes, "second, and mine") }, "has changed"},
		"a part of the new version": {func(c *computer) {
			c.put(notes, "one\nmine\n")
			c.wantCovered("read", args{"path": notes, "limit": 1})
		}, "offset 2"},
		"a look past the end": {func(c *computer) {
			c.put(notes, "one\n"+strings.Repeat("x", 4096))
			c.wantCovered("read", args{"path": notes, "limit": 1})
			c.wantCovered("read", args{"path": notes, "offset": 3})
		}, "offset 2"},
		"a line too long to read":  {func(c *computer) { c.put(notes, strings.Repeat("x", 3*mostRead)); c.read(notes) }, "too long to read"},
		"a file too large to read": {func(c *computer) { c.put(notes, strings.Repeat("x\n", mostReplaced)); c.read(notes) }, "too large"},
		"a file that is not text":  {func(c *computer) { c.put(notes, "caf\xe9 noir"); c.try("read", args{"path": notes}) }, "not text"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t)
			c.grantFolder("work")
			c.put(notes, "one\ntwo\n")
			c.link("work/alias", notes)
			c.read("~/work/../work/alias")
			test.then(c)
			c.wantKept(notes, test.phrase)
			c.wantKept("work/alias", test.phrase)
			c.grant(FullAccess)
			c.wantKept(notes, test.phrase)
			c.put(notes, "short")
			c.read(notes)
			c.write(notes, "new")
		})
	}
}

func TestTheOwnerIsNotAskedAboutAStaleWrite(t *testing.T) {
	c := newComputer(t)
	c.put(notes, "one")
	c.allow("read", args{"path": notes}, "")
	c.put(notes, "two")
	c.wantKept(notes, "has changed")
}

func TestReplacingAFileThatWasNeverReadAsks(t *testing.T) {
	c := newComputer(t)
	c.caller = c.gate.Admit(gate.Identity{Name: "Tester", Client: "client-1"})
	c.grantFolder("work")
	c.put(notes, "one\n")
	c.put("work/empty", "")
	c.must(os.Link(c.path(notes), c.path("work/twin")))
	c.read(notes)
	c.wantAsked("write", args{"path": "work/twin", "content": "new"})

	c.gate.Dismiss(c.caller)
	c.caller = c.gate.Admit(gate.Identity{Name: "Tester", Client: "client-1"})
	if prompt := c.wantAsked("write", args{"path": notes, "content": "new"}); prompt.Warning != unreadWarning || !strings.Contains(detail(&prompt, "Changes"), "-one") {
		t.Errorf("the prompt is %+v", prompt)
	}
	c.write("work/empty", "new")
	c.write(notes, "one\ntwo\n")
	c.must(os.Remove(c.path(notes)))
	c.write(notes, "again")
	if len(c.views.of) != 1 {
		t.Errorf("the views of %d callers are kept", len(c.views.of))
	}

	c.grant(FullAccess)
	c.write("work/twin", "new")
	c.put("work/picture", "\x89PNG\r\n")
	c.wantKept("work/picture", "not text")
}

func TestASaveDuringTheWriteIsKept(t *testing.T) {
	c := newComputer(t)
	c.put(notes, "mine")
	if err := replace(t.Context(), fsguard.NearestFolder(c.user), c.path(notes), []byte("new"), func() error { return errChanged }); !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
	c.wantFile(notes, "mine")
}

func TestAWriteKeepsTheEncoding(t *testing.T) {
	c := newComputer(t)
	c.grant(gate.GrantSpec{Kind: kindRead, Scope: c.path("work")})
	for before, after := range map[string]string{
		"é\n": "ü\n", "\ufeffé\n": "\ufeffü\n", "\xff\xfe\xe9\x00\n\x00": "\xff\xfe\xfc\x00\n\x00", "\xfe\xff\x00\xe9\x00\n": "\xfe\xff\x00\xfc\x00\n",
	} {
		c.put(notes, before)
		text := c.read(notes).Text
		diff := detail(c.allow("write", args{"path": notes, "content": "ü\n"}, "").prompt, "Changes")
		if c.wantFile(notes, after); text != "é\n" || !strings.HasSuffix(diff, "\n-é\n+ü") {
			t.Errorf("%q was read as %q, and its diff is %q", before, text, diff)
		}
	}
	for _, raw := range []string{"caf\xe9 noir", "h\x00i\x00", "\x89PNG\r\n"} {
		c.put(notes, raw)
		if o := c.try("read", args{"path": notes}); !errors.Is(o.err, textfile.ErrNotText) || o.Text != "" {
			t.Errorf("%q gave %q, %v", raw, o.Text, o.err)
		}
	}
}

// Every line is unique. A writer may drop the lines that it was given, and no others.
func TestNoOrderOfReadsEditsAndWritesLosesBytes(t *testing.T) {
	c := newComputer(t)
	c.link("work/alias", notes)
	serial, written, refused := 0, 0, 0
	rapid.Check(t, func(t *rapid.T) {
		newLine := func() string {
			serial++
			return fmt.Sprintf("%08d%s\n", serial, strings.Repeat("-", rapid.SampledFrom([]int{0, 0, 0, mostRead / 2}).Draw(t, "padding")))
		}
		encoding := textfile.EncodingOf([]byte(rapid.SampledFrom([]string{"", "\ufeff", "\xff\xfe"}).Draw(t, "mark")))
		onDisk := func() []string {
			text, _ := textfile.ReadFile(c.path(notes))
			return strings.Fields(string(text))
		}
		save := func(text string) {
			info, missing := os.Stat(c.path(notes))
			raw, _ := encoding.Encode(text)
			if c.put(notes, string(raw)); missing == nil {
				c.must(os.Chtimes(c.path(notes), info.ModTime(), info.ModTime()))
			}
		}
		var callers [2]*gate.Caller
		var given [2]map[string]bool
		connect := func(i int) {
			c.caller = c.gate.Admit(gate.Identity{Name: "Tester"})
			c.grantFolder("work")
			callers[i], given[i] = c.caller, map[string]bool{}
		}
		pick := func(t *rapid.T) (int, string) {
			i := rapid.SampledFrom([]int{0, 0, 1}).Draw(t, "caller")
			c.caller = callers[i]
			return i, rapid.SampledFrom([]string{notes, "work/alias", c.path(notes)}).Draw(t, "path")
		}
		write := func(t *rapid.T) {
			i, path := pick(t)
			before, content := onDisk(), newLine()
			for _, line := range before {
				if given[i][line] && rapid.Bool().Draw(t, "keep") {
					content += line + "\n"
				}
			}
			err := c.try("write", args{"path": path, "content": content}).err
			for _, line := range before {
				if err == nil && !given[i][line] {
					t.Fatalf("line %.8s was lost", line)
				}
			}
			want := strings.Fields(content)
			if written++; err != nil {
				want, written, refused = before, written-1, refused+1
			}
			if fmt.Sprint(onDisk()) != fmt.Sprint(want) {
				t.Fatalf("after %v the file holds %.8s", err, onDisk())
			}
			given[i][strings.Fields(content)[0]] = true
		}
		connect(0)
		connect(1)
		defer func() { c.gate.Dismiss(callers[0]); c.gate.Dismiss(callers[1]) }()
		save(newLine() + newLine() + newLine())
		read := func(t *rapid.T) {
			i, path := pick(t)
			o := c.try("read", args{"path": path, "offset": rapid.SampledFrom([]int{0, 0, 2, 3, 5}).Draw(t, "offset"), "limit": rapid.IntRange(0, 2).Draw(t, "limit")})
			for line := range strings.FieldsSeq(o.Text) {
				given[i][line] = true
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"read": read, "read again": read, "write": write, "write again": write,
			"edit": func(t *rapid.T) {
				lines := append(onDisk(), "")
				lines[rapid.IntRange(0, len(lines)-1).Draw(t, "line")] = strings.TrimSpace(newLine())
				save(strings.TrimSpace(strings.Join(lines, "\n")) + "\n")
			},
			"remove":    func(*rapid.T) { _ = os.Remove(c.path(notes)) },
			"reconnect": func(t *rapid.T) { i, _ := pick(t); c.gate.Dismiss(c.caller); connect(i) },
		})
	})
	if written == 0 || refused == 0 {
		t.Errorf("%d writes went through, and %d did not", written, refused)
	}
}
