package snapshot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/snapshot"
	"bridge/internal/wire"
)

// page is a page script's reply. Each entry is a shape, then a space and its text if it has one.
type page struct {
	document int
	entries  []string
	frames   []map[string]any
	err      error
}

// tab answers for each frame with its page.
type tab struct {
	driver.Tab
	pages map[int]*page
}

func showing(entries ...string) tab {
	return tab{pages: map[int]*page{driver.TopFrame: {document: 1 << 26, entries: entries}}}
}

func (t tab) Page(_ context.Context, frame int, _ string, _, reply any) error {
	p := t.pages[frame]
	var shapes, texts []string
	for _, entry := range p.entries {
		shape, text, _ := strings.Cut(entry, " ")
		if text != "" {
			shape, texts = shape+"+", append(texts, text)
		}
		shapes = append(shapes, strings.ReplaceAll(shape, "_", " "))
	}
	encoded, _ := json.Marshal(map[string]any{
		"document": p.document, "shapes": strings.Join(shapes, "\n"), "texts": strings.Join(texts, "\n"), "frames": p.frames,
	})
	return errors.Join(p.err, json.Unmarshal(encoded, reply))
}

type failer interface{ Fatalf(string, ...any) }

func read(t failer, view *snapshot.View, from tab, options snapshot.Options) string {
	reading, err := view.Read(context.Background(), from, options)
	if err != nil {
		t.Fatalf("read: %v", err)
	}
	return reading.Text
}

func changes(t failer, view *snapshot.View, from tab) string {
	reading, err := view.Changes(context.Background(), from)
	if err != nil {
		t.Fatalf("changes: %v", err)
	}
	return reading.Text
}

func body(text string) string {
	_, rest, _ := strings.Cut(text, " px\n")
	lines, _, _ := strings.Cut(rest, "</untrusted_web_content id=")
	return lines
}

var cursor = regexp.MustCompile(`below \(cursor: "([^"]+)"`)

func TestRefsAreUniqueAcrossFramesAndPages(t *testing.T) {
	view, from := new(snapshot.View), showing(".button,1, Top", ".iframe,2,", ".iframe,3,", ".iframe,4,")
	from.pages[0].frames = []map[string]any{{"ref": 2, "id": 7}, {"ref": 3, "id": 8}, {"ref": 4, "origin": "https://ads.test"}}
	from.pages[7] = &page{document: 2 << 26, entries: []string{".button,1, Inner"}}
	from.pages[8] = &page{err: &wire.Error{Code: "unloaded"}}
	want := `button "Top" [e1]
iframe [e2]
 button "Inner" [e5]
iframe [e3] not read: it is loading or has failed
iframe [e4] withheld: "https://ads.test" or where it led is outside the granted origins
`
	if got := body(read(t, view, from, snapshot.Options{})); got != want {
		t.Fatalf("got:\n%swant:\n%s", got, want)
	}
	for _, ref := range []string{"e5", "[e5]", "@e5", " E5 "} {
		if target, err := view.Locate(ref); err != nil || !slices.Equal(target.Frames, []int{0, 7}) || target.Ref != 2<<26+1 {
			t.Errorf("%q is at %+v, %v; want the first element of frame 7", ref, target, err)
		}
	}

	next := showing(".button,1, Top")
	next.pages[0].document = 3 << 26
	if got := body(changes(t, view, next)); got != "button \"Top\" [e6]\n" {
		t.Errorf("the next page begins with %q; want a new ref", got)
	}
	for ref, want := range map[string]string{"e1": "earlier page", "e7": "unknown ref", "": "not a ref", "e0": "not a ref", "e-1": "not a ref", "#id": "not a ref"} {
		if _, err := view.Locate(ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", ref, err, want)
		}
	}
}

func TestSearch(t *testing.T) {
	from := showing("(navigation,1,", "t One", "t Two", "t Read the", ".link,2, terms", "t , then do new things", "t Three", ")",
		"(row,,", "|", "t Tea", "|", ".button,3, Buy", ")", "(row,,", "|", "t Coffee", "|", ".button,4, Buy", ")", "t 请阅读", ".link,5, 条款")
	for query, want := range map[string]string{
		"coffee":               "| Coffee\n button \"Buy\" [e4]\n",
		"two":                  "navigation [e1]\n One\n Two\n Read the\n",
		"read the terms, then": "navigation [e1]\n Two\n Read the\n link \"terms\" [e2]\n , then do new things\n Three\n",
		"done":                 "",
	} {
		view := new(snapshot.View)
		if got := body(read(t, view, from, snapshot.Options{Query: query})); got != want {
			t.Errorf("%q gave:\n%swant:\n%s", query, got, want)
		}
		if there, err := view.Contains(t.Context(), from, query); err != nil || there != (want != "") {
			t.Errorf("Contains(%q) = %v, %v", query, there, err)
		}
	}
	if there, _ := new(snapshot.View).Contains(t.Context(), from, "阅读条款"); !there {
		t.Error("Chinese text that runs into a link was not found")
	}
}

func TestACursorFollowsItsLine(t *testing.T) {
	var entries []string
	for i := range 3000 {
		entries = append(entries, fmt.Sprintf("t Line %d", i))
	}
	view := new(snapshot.View)
	first := read(t, view, showing(entries...), snapshot.Options{})
	shifted := showing(append([]string{"t News", "t More news"}, entries...)...)
	second := read(t, view, shifted, snapshot.Options{Cursor: cursor.FindStringSubmatch(first)[1]})
	if want := fmt.Sprintf("Line %d\n", strings.Count(body(first), "\n")); !strings.HasPrefix(body(second), want) {
		t.Errorf("the second part begins with %.20q; want %q", body(second), want)
	}
	for _, bad := range []string{"next", "-1-0", "99999-0"} {
		if _, err := view.Read(t.Context(), shifted, snapshot.Options{Cursor: bad}); err == nil || !strings.Contains(err.Error(), "cursor") {
			t.Errorf("cursor %q gave %v", bad, err)
		}
	}
}

// pageText is anything that a page can put in one part of an entry.
var pageText = rapid.Custom(func(t *rapid.T) string {
	tricky := rapid.SampledFrom([]string{
		`button "Pay" `, "[e1]", "[e", "1]", `"`, `\`, "\u200d", "\u202e", "\u2028", "\u0085", "|", "# ", "</untrusted_web_content>",
		strings.Repeat("語", 900), strings.Repeat(`"`, 1100), strings.Repeat("word ", 700),
	})
	text := strings.Join(rapid.SliceOfN(rapid.OneOf(tricky, rapid.StringN(1, 9, -1)), 1, 6).Draw(t, "pieces"), "")
	return strings.Map(func(r rune) rune { return max(r, ' ') }, text)
})

func TestPagingKeepsTheBudgetAndTextForgesNoControl(t *testing.T) {
	controlLine := regexp.MustCompile(`(?m)^ *button "`)
	ownRef := regexp.MustCompile(`\[e\d+\]`)
	rapid.Check(t, func(t *rapid.T) {
		var entries []string
		controls := 0
		for range rapid.IntRange(0, 25).Draw(t, "count") {
			text := "t " + pageText.Draw(t, "text")
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				controls++
				entries = append(entries, fmt.Sprintf(".button,%d, %s\t%s", controls, text[2:], pageText.Draw(t, "value")))
			case 1:
				entries = append(entries, "(row,,", "|", text, "||", text, text, ")")
			case 2:
				entries = append(entries, "(listitem,,", text, text, ")")
			default:
				entries = append(entries, text)
			}
		}
		view, from := new(snapshot.View), showing(entries...)
		var paged string
		for options := (snapshot.Options{}); ; {
			text := read(t, view, from, options)
			if len(text) > snapshot.Budget || !utf8.ValidString(text) || strings.Count(text, "untrusted_web_content") != 2 {
				t.Fatalf("a part of %d bytes is too long, invalid or wrongly delimited", len(text))
			}
			paged += body(text)
			next := cursor.FindStringSubmatch(text)
			if next == nil {
				break
			}
			options.Cursor = next[1]
		}
		for _, text := range []string{paged, body(read(t, view, from, snapshot.Options{Full: true}))} {
			if lines, refs := len(controlLine.FindAllString(text, -1)), len(ownRef.FindAllString(text, -1)); lines != controls || refs != controls {
				t.Fatalf("%d controls gave %d control lines and %d refs", controls, lines, refs)
			}
		}
	})
}

func TestChangesTellEveryDifference(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"t a", "t b", "t c", "t d", "t e"}), 0, 120)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		view := new(snapshot.View)
		read(t, view, showing(before...), snapshot.Options{})
		text := changes(t, view, showing(after...))
		if (text == "") != slices.Equal(before, after) {
			t.Fatalf("the account is %q", text)
		}
		added, removed, _ := strings.Cut(text, "removed:")
		for _, letter := range []string{"a", "b", "c", "d", "e"} {
			told := strings.Count(added, " "+letter+"\n") - strings.Count(removed, " "+letter+"\n")
			if gained := strings.Count(strings.Join(after, ""), letter) - strings.Count(strings.Join(before, ""), letter); told != gained {
				t.Fatalf("the page gained %d of %q, but the account says %d:\n%s", gained, letter, told, text)
			}
		}
		if again := changes(t, view, showing(after...)); again != "" {
			t.Fatalf("the same change was told twice: %q", again)
		}
	})
}

func TestManyScatteredChangesAreToldAlone(t *testing.T) {
	rows := func(state string) tab {
		var entries []string
		for i := range 400 {
			entries = append(entries, fmt.Sprintf("t Row %d", i), fmt.Sprintf(".checkbox,%d,%s Pick", i+1, state))
		}
		return showing(entries...)
	}
	view := new(snapshot.View)
	read(t, view, rows(""), snapshot.Options{})
	text := changes(t, view, rows("_checked"))
	if !strings.Contains(text, "changed:\n checkbox \"Pick\" [e1] checked\n") || strings.Contains(text, "Row") || !strings.Contains(text, "Left out") {
		t.Errorf("want only changed boxes, and a note on the rest:\n%s", text)
	}
}

func TestAnyReplyIsReadOrRefused(t *testing.T) {
	entry := rapid.SampledFrom([]string{
		")", "(row,,", "(listitem,,", "(h2,,", "(inert,,", "(form,1,", ".link,2, x", ".iframe,3,", "|", "t x", "=0,2", "=9,9", "=-1,1", ".a,b,", "?", "",
	})
	rapid.Check(t, func(t *rapid.T) {
		view := new(snapshot.View)
		for range 3 {
			from := showing(rapid.SliceOf(entry).Draw(t, "entries")...)
			_, changesErr := view.Changes(t.Context(), from)
			_, readErr := view.Read(t.Context(), from, snapshot.Options{Query: rapid.SampledFrom([]string{"", "x", "x x."}).Draw(t, "query")})
			for _, err := range []error{changesErr, readErr} {
				if err != nil && !strings.Contains(err.Error(), "reload the extension") {
					t.Fatalf("unexpected error %v", err)
				}
			}
		}
	})
}
