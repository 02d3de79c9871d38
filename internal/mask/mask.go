// Package mask hides what looks like a secret in text that Bridge keeps or sends on: a command line, or a chat history.
// It knows secrets by their shape or by the name before them, so a bare, ordinary-looking password stays.
package mask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// What stands where a secret was, in a command and in prose.
const (
	Hidden   = "[hidden]"
	Redacted = "[REDACTED]"
)

var (
	forCommands = sync.OnceValue(func() *finder { return newFinder(commandRules(isExpansion), findRandom) })
	forProse    = sync.OnceValue(func() *finder {
		return newFinder(slices.Concat(commandRules(isPlaceholder), proseRules()), findRandom, findNumbers)
	})
)

// Text returns a command or an address with its secrets hidden. What a shell would expand stays in sight.
func Text(text string) string { return forCommands().replace(text, Hidden) }

// Prose is Text for what people write. It also hides card and account numbers, one-time codes,
// recovery phrases, identity numbers, and secrets that a sentence or Markdown introduces.
func Prose(text string) string { return forProse().replace(text, Redacted) }

// rule finds a secret after a cue. Patterns are slow, so one is tried only where its cue stands.
type rule struct {
	// cues are separated by "|", in lower case, and each two bytes or more long.
	cues string
	// word keeps a cue from counting in the middle of a word.
	word bool
	// rest follows the cue. The first of its groups that takes part in a match is the secret.
	rest string
	// whole makes the cue a part of the secret.
	whole bool
	// harmless, if set, spares a match.
	harmless func(found string) bool
	// search, if set, takes the place of rest. It is given the text that follows the cue, up to searchReach.
	search func(text string) []span
}

const searchReach = 1500

type span struct{ start, end int }

type cue struct {
	text string
	rule int
}

type finder struct {
	rules    []rule
	patterns []*regexp.Regexp
	// cues are filed by their first two bytes.
	cues   [1 << 12][]cue
	shapes []func(string) []span
}

func bucket(text string) int { return (int(text[0])<<5 ^ int(text[1])) & (1<<12 - 1) }

func newFinder(rules []rule, shapes ...func(string) []span) *finder {
	f := &finder{rules: rules, shapes: shapes}
	for i, rule := range rules {
		f.patterns = append(f.patterns, regexp.MustCompile(`^(?:`+rule.rest+`)`))
		for text := range strings.SplitSeq(rule.cues, "|") {
			f.cues[bucket(text)] = append(f.cues[bucket(text)], cue{text, i})
		}
	}
	return f
}

func (f *finder) replace(text, with string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	found := f.findCued(text)
	for _, shape := range f.shapes {
		found = append(found, shape(text)...)
	}
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, secret := range found {
		if i == 0 || secret.start > done {
			out.WriteString(text[done:secret.start])
			out.WriteString(with)
		}
		done = max(done, secret.end)
	}
	return out.String() + text[done:]
}

func (f *finder) findCued(text string) (found []span) {
	lower := strings.Map(lowerInPlace, text)
	// A rule goes on after what it has read, which keeps the time linear.
	resume := make([]int, len(f.rules))
	for at := range len(lower) - 1 {
		for _, cue := range f.cues[bucket(lower[at:])] {
			rule := &f.rules[cue.rule]
			if at < resume[cue.rule] || !strings.HasPrefix(lower[at:], cue.text) || rule.word && !startsWord(text, at) {
				continue
			}
			from := at + len(cue.text)
			if rule.search != nil {
				for _, secret := range rule.search(text[from:min(len(text), from+searchReach)]) {
					found = append(found, span{from + secret.start, from + secret.end})
				}
				resume[cue.rule] = from + searchReach/4
				continue
			}
			match := f.patterns[cue.rule].FindStringSubmatchIndex(text[from:])
			if match == nil {
				continue
			}
			resume[cue.rule] = from + match[1]
			group := slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
			if group < 0 {
				continue
			}
			secret := span{from + match[2+group], from + match[3+group]}
			if rule.whole {
				secret.start = at
			}
			if rule.harmless == nil || !rule.harmless(text[secret.start:secret.end]) {
				found = append(found, secret)
			}
		}
	}
	return found
}

// lowerInPlace leaves the few letters whose small form has another length, so that offsets hold.
func lowerInPlace(r rune) rune {
	if lower := unicode.ToLower(r); r < utf8.RuneSelf || utf8.RuneLen(lower) == utf8.RuneLen(r) {
		return lower
	}
	return r
}

func startsWord(text string, at int) bool { return at == 0 || !isAlphanumeric(text[at-1]) }

func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return isUpper(c &^ 0x20) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
