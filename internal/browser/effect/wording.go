package effect

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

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

func isWhole(text, pattern string) bool { return strings.TrimSpace(text) == strings.TrimSpace(pattern) }
