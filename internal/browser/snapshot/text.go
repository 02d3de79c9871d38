package snapshot

import (
	"crypto/rand"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"bridge/internal/clip"
)

const delimiter = "untrusted_web_content"

var (
	refLike = regexp.MustCompile(`\[([eE]\d+)\]`)
	escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\n`)
	// ownWords can begin a line of Bridge's own.
	ownWords = setOf(`alert alertdialog article audio banner button canvas checkbox clickable combobox complementary
		contentinfo dialog embed form grid group iframe img link listbox log main menu menubar menuitem menuitemcheckbox
		menuitemradio meter navigation object option options progressbar radio radiogroup region scrollable search
		searchbox slider spinbutton status switch tab table tablist tabpanel textbox toolbar tooltip tree treegrid
		treeitem video title url added changed removed`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Untrusted marks text as a page's. The page cannot end the mark, as it cannot know the id.
func Untrusted(text string) string {
	tag := delimiter + ` id="` + rand.Text()[:10] + `">`
	text = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), delimiter, "untrusted web content")
	return "<" + tag + "\n" + strings.ToValidUTF8(text, "\uFFFD") + "\n</" + tag
}

// clean takes out what could hide, reorder or break text, and what looks like a ref.
func clean(text string) string {
	var previous rune
	text = strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t', r == '\r':
		case r < 0xa0, r == '\u2028', r == '\u2029':
			r = ' '
		case (r == '\u200c' || r == '\u200d') && previous >= utf8.RuneSelf: // These shape Persian, Indic scripts and emoji.
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		previous = r
		return r
	}, text)
	if strings.Contains(text, "[e") || strings.Contains(text, "[E") {
		return refLike.ReplaceAllString(text, "($1)")
	}
	return text
}

func quote(text string) string {
	if strings.ContainsAny(text, "\\\"\r") {
		text = escapes.Replace(text)
	}
	return `"` + text + `"`
}

// escapeLine puts a backslash before page text that begins like a line of Bridge's own.
func escapeLine(text string) string {
	body := strings.TrimLeft(text, " ")
	word, rest, _ := strings.Cut(body, " ")
	word, colon := strings.CutSuffix(word, ":")
	own := len(word) <= len("menuitemcheckbox") && (colon && rest == "" || strings.HasPrefix(rest, `"`)) && ownWords[word]
	if own || word == "-" || strings.HasPrefix(word, "|") || word != "" && strings.Trim(word, "#") == "" {
		return text[:len(text)-len(body)] + `\` + body
	}
	return text
}

// split parts text after at most limit bytes, at a space if one is near.
func split(text string, limit int) (head, tail string) {
	if len(text) <= limit {
		return text, ""
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit*3/4 {
		return text[:space], text[space+1:]
	}
	head = clip.Bytes(text, limit)
	return head, text[len(head):]
}

// cut shortens text to about limit bytes, at a space if one is near.
func cut(text string, limit int) string {
	if head, tail := split(text, limit); tail != "" {
		return head + "…"
	}
	return text
}

// searchable collects text in a form that can be searched: in lower case, with a space only where it parts two words.
// A line breaks at each link, so the spacing around punctuation is not the page's own.
type searchable struct {
	strings.Builder
	inWord bool
}

func (s *searchable) add(text string) {
	parted := true
	for _, r := range text {
		if unicode.IsSpace(r) {
			parted = true
			continue
		}
		// Scripts from here on are mostly written without spaces.
		word := r < '\u2e80' && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if parted && word && s.inWord {
			s.WriteByte(' ')
		}
		s.WriteRune(unicode.ToLower(r))
		s.inWord, parted = word, false
	}
}

func compact(text string) string {
	var s searchable
	s.add(text)
	return s.String()
}
