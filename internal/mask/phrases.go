package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// findPhrases finds a wallet's recovery phrase: twelve or more plain words in a row, which may be numbered.
func findPhrases(text string) (found []span) {
	const fewestWords = 12
	var run span
	words, numbered := 0, false
	endRun := func() {
		if words >= fewestWords {
			found = append(found, run)
		}
		words = 0
	}
	at := 0
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",|*-#`\"[]", r) }) {
		at += strings.Index(text[at:], field) + len(field)
		word := strings.TrimLeft(field, "0123456789.):")
		numbered = numbered || isDigit(field[0])
		if word == "" {
			continue
		}
		bare := strings.TrimRight(word, ".!;")
		if numbered {
			bare = strings.ToLower(bare)
		}
		if numbered = false; !isPhraseWord(bare) {
			endRun()
			continue
		}
		if words++; words == 1 {
			run.start = at - len(word)
		}
		if run.end = at - len(word) + len(strings.TrimRight(word, ".!;")); run.end < at {
			endRun()
		}
	}
	endRun()
	return found
}

// Prose hardly goes twelve words without a shorter or longer word, or one of these, which no phrase holds.
var notInAPhrase = strings.Fields("the and for with your are not from was has but its which")

func isPhraseWord(word string) bool {
	length := utf8.RuneCountInString(word)
	return length >= 3 && length <= 9 && !slices.Contains(notInAPhrase, word) &&
		!strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && !unicode.IsMark(r) })
}
