package machine

import (
	"os"
	"slices"
	"strings"

	"bridge/internal/lazy"
)

const (
	operator    = `|[;&|\n]`
	inPlainWord = "[^\\s;&|()<>\"'`]"
	posixQuoted = `"(?:\\.|[^"\\])*"|'[^']*'|\\.`
)

var (
	posixPattern   = lazy.Regexp(`(?s)(?:` + posixQuoted + `|` + inPlainWord + `)+` + operator)
	piecePattern   = lazy.Regexp(`(?s)` + posixQuoted + `|[^"'\\]+`)
	escapePattern  = lazy.Regexp("\\\\[\"$`\\\\\n]|[^\\\\]+")
	windowsPattern = lazy.Regexp(`(?:"[^"]*"|'[^']*'|` + inPlainWord + `)+` + operator)
	innerPattern   = lazy.Regexp("[^\\s;&|()<>=\"'`]+" + operator)
)

// splitWords splits a command into words in three ways: as a POSIX shell does; with backslashes kept, as on Windows;
// and with quotes ignored, for a command inside a command. Variables are expanded.
func splitWords(command, cwd string) [][]string {
	expand := func(text string) string {
		return os.Expand(text, func(name string) string {
			if name == "PWD" {
				return cwd
			}
			return os.Getenv(name)
		})
	}
	posix, windows, inner := posixPattern().FindAllString(command, -1), windowsPattern().FindAllString(command, -1), innerPattern().FindAllString(command, -1)
	for i, word := range posix {
		posix[i] = piecePattern().ReplaceAllStringFunc(word, func(piece string) string { return unquote(piece, expand) })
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
		return escapePattern().ReplaceAllStringFunc(piece[1:len(piece)-1], plain)
	}
	return plain(piece)
}
