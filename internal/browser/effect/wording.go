package effect

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A path segment with more words than this is an article's slug.
const longestRoute = 4

// vocabulary is a list of words ready for matching, written as words.go describes.
type vocabulary []string

func compile(list string) vocabulary {
	var patterns vocabulary
	for word := range strings.FieldsSeq(list) {
		stem, open := strings.CutSuffix(word, "*")
		pattern := fold(stem)
		switch {
		case strings.ContainsFunc(stem, unspaced):
			pattern = strings.TrimSpace(pattern)
		case open:
			pattern = strings.TrimRight(pattern, " ")
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// unspaced reports whether a letter belongs to a script whose words are not set apart, or is a symbol.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Arabic, unicode.Hebrew, unicode.So)
}

// fold lowers text, drops accents and invisible characters, and puts one space around each word.
func fold(text string) string {
	mapped := strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.In(r, unicode.L, unicode.Mc, unicode.N, unicode.So):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(text))
	return " " + strings.Join(strings.Fields(mapped), " ") + " "
}

func (v vocabulary) matches(folded string, test func(text, pattern string) bool) bool {
	for _, pattern := range v {
		if test(folded, pattern) {
			return true
		}
	}
	return false
}

// lexicon maps each class to its words.
type lexicon map[Class]vocabulary

func compileOnce(list string) func() vocabulary {
	return sync.OnceValue(func() vocabulary { return compile(list) })
}

func compileLazily(lists map[Class]string) func() lexicon {
	return sync.OnceValue(func() lexicon {
		compiled := lexicon{}
		for class, list := range lists {
			compiled[class] = compile(list)
		}
		return compiled
	})
}

func (l lexicon) class(folded string, test func(text, pattern string) bool) Class {
	for class := Pay; class > Routine && strings.TrimSpace(folded) != ""; class-- {
		if l[class].matches(folded, test) {
			return class
		}
	}
	return None
}

var (
	verbs         = compileLazily(verbWords)
	leadingVerbs  = compileLazily(leadingWords)
	codeWords     = compileLazily(routeWords)
	harmlessNames = compileOnce(harmlessWords)
	dismissals    = compileOnce(dismissingWords)
)

// inText finds an effect that running text names.
func inText(text string) Class { return verbs().class(fold(text), strings.Contains) }

// inLabel finds an effect that a control's name names.
func inLabel(name string) Class {
	if dismisses(name) {
		return None
	}
	return max(inText(name), leadingVerbs().class(fold(name), strings.HasPrefix))
}

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

func splitCode(code string) string { return camelHump.ReplaceAllString(code, "$1 $2") }

func foldCode(code string) string { return fold(splitCode(code)) }

// inCode finds an effect in identifiers, where only the plainest words can be trusted to mean one.
func inCode(code string) Class { return codeWords().class(foldCode(code), strings.Contains) }

func inAddress(address string) Class {
	parsed, err := url.Parse(address)
	if err != nil {
		return inCode(address)
	}
	query, err := url.QueryUnescape(parsed.RawQuery)
	if err != nil {
		query = parsed.RawQuery
	}
	class := None
	separates := func(r rune) bool { return strings.ContainsRune("/?&=;", r) }
	for part := range strings.FieldsFuncSeq(strings.Join([]string{parsed.Opaque, parsed.Path, query, parsed.Fragment}, "/"), separates) {
		words := foldCode(part)
		if len(strings.Fields(words)) > longestRoute {
			class = max(class, codeWords().class(words, strings.HasPrefix))
			continue
		}
		class = max(class, codeWords().class(words, strings.Contains))
		// Other languages' routes are caught by their verbs; a noun such as "update" is not worth a prompt.
		if named := verbs().class(words, strings.Contains); named == Delete || named == Pay {
			class = max(class, named)
		}
	}
	return class
}

func isWhole(text, pattern string) bool { return strings.TrimSpace(text) == strings.TrimSpace(pattern) }

func dismisses(name string) bool { return dismissals().matches(fold(name), isWhole) }

func harmless(name string) bool {
	return harmlessNames().matches(fold(name), func(text, pattern string) bool {
		if pattern[0] == ' ' {
			return strings.HasPrefix(text, pattern)
		}
		return strings.Contains(text, pattern)
	})
}
