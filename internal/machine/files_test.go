//go:build !windows

package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

func TestReadGivesTheStartOfAFile(t *testing.T) {
	c := newComputer(t)
	c.grant(FullAccess)
	full := strings.Repeat("a", mostRead)
	for content, want := range map[string]readReply{
		"":                 {},
		"\ufeffone\r\ntwo": {Content: "one\r\ntwo"},
		full:               {Content: full},
		full + "b":         {Content: full, Truncated: true},
		full[1:] + "😀":     {Content: full[1:], Truncated: true},
	} {
		c.put("file", content)
		if want.Path = c.path("file"); c.wantCovered("read", args{"path": "~/file"}).Data != want {
			t.Errorf("a file of %d bytes was read wrongly", len(content))
		}
	}
	c.must(syscall.Mkfifo(c.path("pipe"), 0o600))
	for _, path := range []string{"pipe", ".", "/", "/dev/zero"} {
		if err := c.try("read", args{"path": path}).err; !errors.Is(err, gate.ErrInput) || err.Error() != "path is not a file" {
			t.Errorf("reading %s gave %v", path, err)
		}
	}
	if err := c.try("read", args{"path": "no/file"}).err; !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), c.path("no/file")) {
		t.Errorf("reading a missing file gave %v", err)
	}
}

func TestListSortsStopsAndFollowsLinksWithinConsent(t *testing.T) {
	c := newComputer(t)
	c.put("work/b", "12")
	c.put("work/a/x", "")
	c.put("outside", "123")
	c.link("work/c", "work/b")
	c.link("work/d", "nowhere")
	c.link("work/e", "outside")
	c.link("work/f", "state/bridge.db")
	c.grantFolder("work")
	got, _ := json.Marshal(c.wantCovered("ls", args{"path": "work"}).Data.(listReply).Entries)
	want := `[{"name":"a","dir":true,"size":null},{"name":"b","dir":false,"size":2},{"name":"c","dir":false,"size":2},` +
		`{"name":"d","dir":false,"size":null},{"name":"e","dir":false,"size":null},{"name":"f","dir":false,"size":null}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
	c.grant(FullAccess)
	c.link("links/e", "outside")
	if text := c.wantCovered("ls", args{"path": "links"}).Text; text != "e\t3\n" {
		t.Errorf("with full access the link is listed as %q", text)
	}
	for i := range 2*mostEntries + 10 {
		c.put(fmt.Sprintf("many/%04d", i), "")
	}
	if many := c.wantCovered("ls", args{"path": "many"}).Data.(listReply); !many.Truncated || len(many.Entries) != mostEntries || many.Entries[1999].Name != "1999" {
		t.Errorf("got %d entries, truncated %t", len(many.Entries), many.Truncated)
	}
}

func TestWriteShowsTheChangeAndKeepsModeAndLinks(t *testing.T) {
	c := newComputer(t)
	created := c.allow("write", args{"path": "new/deep/a.txt", "content": "one\né\n"}, "")
	if created.Data != (writeReply{c.path("new/deep/a.txt"), 7}) || !strings.HasSuffix(detail(created.prompt, "Changes"), "\n+one\n+é") {
		t.Fatalf("got %+v after %+v", created.Data, created.prompt)
	}
	c.must(os.Chmod(c.path("new/deep/a.txt"), 0o751))
	c.link("alias", "new/deep/a.txt")
	changed := c.allow("write", args{"path": "alias", "content": "one\ntwo\u202e\n"}, "")
	if diff := detail(changed.prompt, "Changes"); diff != "@@ -1,2 +1,2 @@\n one\n-é\n+two\\u202e" || detail(changed.prompt, "A link makes this") != c.path("new/deep/a.txt") {
		t.Errorf("the prompt is %+v", changed.prompt)
	}
	c.wantFile("new/deep/a.txt", "one\ntwo\u202e\n")
	if info, _ := os.Stat(c.path("alias")); info.Mode() != 0o751 {
		t.Errorf("the mode became %v", info.Mode())
	}
	c.put("picture", "\x89PNG\x00")
	if effect := detail(c.allow("write", args{"path": "picture", "content": ""}, "").prompt, "Effect"); !strings.Contains(effect, "all 5 bytes") {
		t.Errorf("the effect is %q", effect)
	}
	c.wantFile("picture", "")
}

func TestAWriteTooLongToReviewNeedsAGrant(t *testing.T) {
	c := newComputer(t)
	long := strings.Repeat("x", mostShown+1)
	if o := c.try("write", args{"path": "work/big", "content": long}); !errors.Is(o.err, errTooLongToShow) || o.prompt != nil {
		t.Fatalf("got %v", o.err)
	}
	c.wantNoFile("work")
	c.allow("write", args{"path": "work/small", "content": ""}, "hour")
	c.wantCovered("write", args{"path": "work/big", "content": long})
	c.wantFile("work/big", long)
}

func TestWritesAreWholeOrNothing(t *testing.T) {
	c := newComputer(t)
	c.grantFolder("work")
	c.put("work/file", strings.Repeat("a", 50_000))
	c.wantCovered("read", args{"path": "work/file"})
	var callers sync.WaitGroup
	for _, letter := range []string{"b", "c", "d"} {
		callers.Go(func() {
			for range 10 {
				wrote := c.try("write", args{"path": "work/file", "content": strings.Repeat(letter, 50_000)})
				read := c.try("read", args{"path": "work/file"})
				if err := errors.Join(wrote.err, read.err); err != nil || strings.Count(read.Text, read.Text[:1]) != 50_000 {
					t.Errorf("read %d mixed bytes: %v", len(read.Text), err)
				}
			}
		})
	}
	callers.Wait()
	c.put("work/file", "before")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := replace(ended, fsguard.NearestFolder(c.user), c.path("work/file"), []byte("after"), func() error { return nil }); err == nil {
		t.Error("a withdrawn write went through")
	}
	c.wantFile("work/file", "before")
	if left, _ := os.ReadDir(c.path("work")); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAChangeWhileWaitingVoidsAFileApproval(t *testing.T) {
	for name, change := range map[string]func(*computer){
		"content": func(c *computer) { c.put("real/file", "edited") },
		"removal": func(c *computer) { c.must(os.Remove(c.path("real/file"))) },
		"link":    func(c *computer) { c.link("work", "other") },
		"folder": func(c *computer) {
			c.must(os.Rename(c.path("real"), c.path("old")))
			c.must(os.Mkdir(c.path("real"), 0o755))
			c.must(os.Rename(c.path("old/file"), c.path("real/file")))
		},
	} {
		for action, input := range map[string]args{"read": {"path": "work/file"}, "write": {"path": "work/file", "content": "new"}} {
			t.Run(action+" "+name, func(t *testing.T) {
				c := newComputer(t)
				c.put("real/file", "before")
				c.put("other/file", "before")
				c.link("work", "real")
				c.wantVoid(action, input, func() { change(c) })
				c.wantFile("other/file", "before")
				c.allow("write", args{"path": "work/file", "content": "new"}, "")
			})
		}
	}
	c := newComputer(t)
	c.wantVoid("write", args{"path": "log", "content": "x"}, func() { c.put("log", "one\n") })
	grown := c.call(t.Context(), "read", args{"path": "log"}, gate.Answer{Allow: true}, func() { c.put("log", "one\ntwo\n") })
	if grown.Text != "one\ntwo\n" {
		t.Errorf("reading a growing log gave %q, %v", grown.Text, grown.err)
	}
}

func TestNothingIsRevealedBeforeConsent(t *testing.T) {
	c := newComputer(t)
	c.put("file", "private")
	c.put("folder/x", "")
	c.link("link", "file")
	c.link("loop", "loop")
	for _, path := range []string{"file", "folder", "link", "loop", "missing", "file/below"} {
		for action, input := range map[string]args{
			"read": {"path": path}, "ls": {"path": path}, "write": {"path": path, "content": "private"},
			"run": {"cmd": "true", "cwd": path}, "open": {"target": path},
		} {
			o := c.try(action, input)
			if o.prompt == nil || o.err.Error() != gate.ErrDenied.Error() || !strings.HasSuffix(o.prompt.Summary, path) {
				t.Errorf("%s %s gave %v after %+v", action, path, o.err, o.prompt)
			}
		}
	}
}

func TestTheStateFolderIsOutOfReach(t *testing.T) {
	c := newComputer(t)
	c.link("work/link", "state")
	c.link("work/dangling", "state/settings.toml")
	c.put("state-2/file", "")
	for range 2 {
		for _, path := range []string{"state", "state/bridge.db", "work/../state/new/paused", "work/link/bridge.db", "work/dangling", "/proc/self/environ"} {
			for action, input := range map[string]args{
				"read": {"path": path}, "ls": {"path": path}, "write": {"path": path, "content": ""},
				"open": {"target": "file://" + fsguard.Absolute(path, c.user)},
			} {
				if o := c.try(action, input); !errors.Is(o.err, fsguard.ErrSealed) || o.prompt != nil {
					t.Errorf("%s %s gave %v", action, path, o.err)
				}
			}
		}
		c.grant(FullAccess)
	}
	c.wantCovered("read", args{"path": "state-2/file"})
}
