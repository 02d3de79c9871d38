package agent

import (
	"strings"
	"unicode"

	"bridge/internal/clip"
)

const (
	maxLine   = 200
	maxReason = 2000
	// maxEscape is where an escape that never ends stops swallowing text.
	maxEscape = 4096
)

type escapeState int

const (
	inText escapeState = iota
	afterEscape
	inSequence
	inString
)

// stripper removes terminal escapes and control characters from a stream, in which an escape may span pieces.
type stripper struct {
	state  escapeState
	length int
}

func (s *stripper) strip(piece string) string {
	return strings.Map(func(r rune) rune {
		if s.length++; s.state == inText || r == '\n' || s.length > maxEscape {
			s.state, s.length = inText, 0
		}
		switch {
		case r == '\x1b':
			s.state = afterEscape
		case r == '\u009b', s.state == afterEscape && r == '[':
			s.state = inSequence
		case r == '\u009d', s.state == afterEscape && strings.ContainsRune("]PX^_", r):
			s.state = inString
		case s.state == afterEscape && r >= '0', s.state == inSequence && r >= '@', s.state == inString && (r == '\a' || r == '\u009c'):
			s.state = inText
		case s.state == inText && (r == '\n' || r == '\t' || !unicode.IsControl(r)):
			return r
		}
		return -1
	}, piece)
}

// Plain removes terminal escapes, and control characters other than line feeds and tabs.
func Plain(text string) string { return new(stripper).strip(text) }

// OneLine makes a short line of plain text.
func OneLine(text string) string {
	return clip.EllipsisBytes(strings.Join(strings.Fields(Plain(clip.Bytes(text, maxEscape))), " "), maxLine)
}
