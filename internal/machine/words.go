package machine

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	operator    = `|[;&|\n]`
	inPlainWord = "[^\\s;&|()<>\"'`]"
	posixQuoted = `"(?:\\.|[^"\\])*"|'[^']*'|\\.`
)

var shellPatterns = sync.OnceValue(func() (patterns struct{ posix, piece, escape, windows, inner *regexp.Regexp }) {
	patterns.posix = regexp.MustCompile(`(?s)(?:` + posixQuoted + `|` + inPlainWord + `)+` + operator)
	patterns.piece = regexp.MustCompile(`(?s)` + posixQuoted + `|[^"'\\]+`)
	patterns.escape = regexp.MustCompile("\\\\[\"$`\\\\\n]|[^\\\\]+")
	patterns.windows = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|` + inPlainWord + `)+` + operator)
	patterns.inner = regexp.MustCompile("[^\\s;&|()<>=\"'`]+" + operator)
	return patterns
})

// readings splits a command into words in three ways: as a POSIX shell does; with backslashes kept, as on Windows;
// and with quotes ignored, for a command inside a command. Variables are expanded.
func readings(command, cwd string) [][]string {
	patterns := shellPatterns()
	expand := func(text string) string {
		return os.Expand(text, func(name string) string {
			if name == "PWD" {
				return cwd
			}
			return os.Getenv(name)
		})
	}
	posix, windows, inner := patterns.posix.FindAllString(command, -1), patterns.windows.FindAllString(command, -1), patterns.inner.FindAllString(command, -1)
	for i, word := range posix {
		posix[i] = patterns.piece.ReplaceAllStringFunc(word, func(piece string) string { return unquote(piece, expand) })
	}
	for i, word := range windows {
		if strings.Contains(word, `"`) {
			windows[i] = expand(strings.ReplaceAll(word, `"`, ""))
		} else {
			windows[i] = expand(strings.ReplaceAll(word, "'", ""))
		}
	}
	for i, word := range inner {
		inner[i] = expand(word)
	}
	// A backslash before a line break parts nothing.
	return [][]string{slices.DeleteFunc(posix, func(word string) bool { return word == "" }), windows, inner}
}

// unquote reads one piece of a POSIX word: a quotation, an escape or plain text.
func unquote(piece string, expand func(string) string) string {
	plain := func(text string) string {
		if escaped, found := strings.CutPrefix(text, `\`); found {
			return strings.TrimPrefix(escaped, "\n")
		}
		return expand(text)
	}
	switch piece[0] {
	case '\'':
		return piece[1 : len(piece)-1]
	case '"':
		return shellPatterns().escape.ReplaceAllStringFunc(piece[1:len(piece)-1], plain)
	}
	return plain(piece)
}
