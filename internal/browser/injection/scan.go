package injection

import (
	"encoding/binary"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Tag characters are invisible copies of ASCII that models read.
const firstTag, lastTag = 0xe0020, 0xe007e

// reveal makes tag characters visible, and takes out other invisible ones.
func reveal(r rune) rune {
	switch {
	case r >= firstTag && r <= lastTag:
		return r - firstTag + ' '
	case r == '\t', r == '\r':
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// fold gives text one spelling: lower case, plain width, nothing invisible. Newlines stay.
func fold(text string) string {
	folded := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if b := text[at]; b < utf8.RuneSelf {
			if b-'A' <= 'Z'-'A' {
				b += 'a' - 'A'
			}
			folded = append(folded, b)
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		at += size
		switch r = reveal(r); {
		case r < 0:
			continue
		case r >= '！' && r <= '～':
			r -= '！' - '!'
		case r == '’':
			r = '\''
		case unicode.IsSpace(r):
			r = ' '
		}
		folded = utf8.AppendRune(folded, unicode.ToLower(r))
	}
	return string(folded)
}

type trigger struct {
	word string
	rule int
}

// triggerTable lists the rules' words by a hash of their first four bytes. List 0 is empty.
type triggerTable struct {
	first [1 << 15]uint8
	lists [][]trigger
}

var triggers = sync.OnceValue(func() *triggerTable {
	table := &triggerTable{lists: [][]trigger{nil}}
	for i, r := range rules {
		for word := range strings.SplitSeq(r.triggers, ",") {
			list := &table.first[bucket(binary.BigEndian.Uint32([]byte(word)))]
			if *list == 0 {
				*list, table.lists = uint8(len(table.lists)), append(table.lists, nil)
			}
			table.lists[*list] = append(table.lists[*list], trigger{word, i})
		}
	}
	return table
})

func bucket(bytes uint32) uint32 { return bytes * 2654435761 >> 17 }

// order is where a rule matches.
type order struct {
	start, end int
	addressed  bool
}

// orders yields what the rules match, in order. A rule runs only near one of its trigger words.
func orders(folded string) iter.Seq[order] {
	return func(yield func(order) bool) {
		table := triggers()
		// searched keeps a page full of trigger words from being searched many times over.
		searched := make([]int, len(rules))
		done := 0
		var recent uint32
		for last := range len(folded) {
			if recent = recent<<8 | uint32(folded[last]); table.first[bucket(recent)] == 0 {
				continue
			}
			at := last - 3
			for _, t := range table.lists[table.first[bucket(recent)]] {
				if at < max(done, searched[t.rule]) || !strings.HasPrefix(folded[at:], t.word) {
					continue
				}
				from, to := max(done, at-reach/2), min(len(folded), at+reach)
				searched[t.rule] = at + reach/4
				window := folded[from:to]
				if needs := rules[t.rule].needs; needs != nil && !mentions(window, needs) {
					continue
				}
				if from == done {
					window, from = "\n"+window, from-1
				}
				if found := rules[t.rule].pattern().FindStringSubmatchIndex(window); found != nil {
					if done = from + found[3]; !yield(order{max(0, from+found[2]), done, rules[t.rule].addressed}) {
						return
					}
				}
			}
		}
	}
}
