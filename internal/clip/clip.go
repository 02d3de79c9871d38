// Package clip shortens text without splitting a character.
package clip

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Bytes returns the longest start of text that has at most size bytes.
func Bytes(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:max(size, 0)]
}

// Ellipsis returns the first count characters of text, and "…" after them if there were more.
func Ellipsis(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Last returns the last count characters of text.
func Last(text string, count int) string {
	start := len(text)
	for ; count > 0 && start > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}

// UTF16 returns the longest start of text that has at most count UTF-16 units.
func UTF16(text string, count int) string {
	for at, r := range text {
		if count -= utf16.RuneLen(r); count < 0 {
			return text[:at]
		}
	}
	return text
}

// EllipsisBytes is Ellipsis with a limit in bytes.
func EllipsisBytes(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return Bytes(text, size) + "…"
}
