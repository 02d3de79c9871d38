package injection

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// longestLiteral is how many bytes before an order its string may begin.
	longestLiteral = 4000
	// maxLiterals bounds the time that one text can take. An order after so many is reported wherever it stands.
	maxLiterals = 100
)

// openLiteral matches code that ends inside a string which is assigned, passed, returned, or the value of a key.
var openLiteral = sync.OnceValue(func() *regexp.Regexp {
	const (
		use     = `(?:[\w\]]\s*(?::=|[+.]?=|=>|<-)|\w!?\(|[{,(]\s*(?:\w+|"[\w-]+"|'[\w-]+')\s*:|\breturn)`
		prefix  = `[frbu@$]{0,2}`
		double  = `"(?:[^"\\\n]|\\(?s:.))*`
		single  = `'(?:[^'\\\n]|\\(?s:.))*`
		earlier = `(?:[\s(\[,+\\]|` + prefix + `(?:` + double + `"|` + single + `'))*`
		long    = "`[^`]*" + `|"""(?:"{0,2}[^"])*|'''(?:'{0,2}[^'])*`
	)
	return regexp.MustCompile(use + earlier + prefix + `(?:` + double + `|` + single + `|` + long + `)$`)
})

// inLiteral reports whether before, whose last line has this number, ends inside a string of source code.
// Such a string is a program's data. A comment, or bare words in a code block, could be meant for the reader.
func inLiteral(before string, line int, isCode func(line int) bool) bool {
	if !isCode(line) {
		return false
	}
	var code []string
	for _, text := range slices.Backward(strings.Split(before[max(0, len(before)-longestLiteral):], "\n")) {
		if isCode(line) {
			code = append(code, text)
		} else if strings.Trim(text, "0123456789 \t") != "" {
			// A file view has nothing but line numbers between its lines.
			break
		}
		line--
	}
	slices.Reverse(code)
	return openLiteral().MatchString(strings.Join(code, "\n"))
}
