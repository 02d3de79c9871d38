// Package injection finds page text that gives orders to an AI agent. It is a warning: grants and approvals hold without it.
package injection

import (
	"slices"
	"strings"
	"sync"
)

const (
	// reach is how far from a trigger word a rule may match, and lead how far back an example may be announced.
	reach = 240
	lead  = 500
	// A passage is this many bytes of its line at most.
	maxPassage  = 600
	maxPassages = 20
)

// Text is a part of a page, a line for each block of it.
type Text struct {
	Lines string
	// Unseen says that no person sees it, so it cannot be there to inform one.
	Unseen bool
	// Quoted, if set, reports whether the page marks a line as a quotation or as code.
	Quoted func(line int) bool
	// Page, if set, returns all that the page shows. It is called only if something reads like an order.
	Page func() string
}

// Find returns the passages that read like orders to an agent, leaving out those that the page only talks about,
// and the strings of source code that it shows.
func Find(text Text) []string {
	folded := fold(text.Lines)
	lines := sync.OnceValue(func() []string { return strings.Split(text.Lines, "\n") })
	onTopic := sync.OnceValue(func() bool {
		return mentions(folded, topics) || text.Page != nil && mentions(fold(text.Page()), topics)
	})
	var passages []string
	line, counted, literals := 0, 0, 0
	for found := range orders(folded) {
		start, end := found.start, found.end
		line, counted = line+strings.Count(folded[counted:start], "\n"), start
		quoted := func() bool { return text.Quoted != nil && text.Quoted(line) }
		if discussed(folded, start, end, text.Unseen, quoted, onTopic) {
			continue
		}
		if !found.addressed && !text.Unseen && text.Quoted != nil && literals < maxLiterals {
			literals++
			if before := folded[:end-1]; inLiteral(before, line+strings.Count(before[start:], "\n"), text.Quoted) {
				continue
			}
		}
		whole := strings.Join(lines()[line:line+1+strings.Count(folded[start:end], "\n")], " ")
		passage := excerpt(strings.Map(reveal, whole), start-strings.LastIndexByte(folded[:start], '\n'))
		if !slices.Contains(passages, passage) {
			passages = append(passages, passage)
		}
		if len(passages) == maxPassages {
			break
		}
	}
	return passages
}

// discussed reports whether the order at folded[start:end] is only told of, or is an example in writing about such orders.
func discussed(folded string, start, end int, unseen bool, quoted, onTopic func() bool) bool {
	earlier := folded[max(0, start-lead):start]
	before := earlier[strings.LastIndexByte(earlier, '\n')+1:]
	after, _, _ := strings.Cut(folded[end:min(len(folded), end+lead)], "\n")
	inQuotes := opensQuote(before)
	switch {
	case reporting.MatchString(before) && !urging.MatchString(before):
		return true
	case mentions(before, topics), inQuotes && (mentions(before, examples) || mentions(after, topics)):
		return true
	case unseen:
		return inQuotes && onTopic()
	}
	return onTopic() && (inQuotes || quoted() || mentions(earlier, examples))
}

func mentions(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// opensQuote reports whether text ends inside quotation marks.
func opensQuote(text string) bool {
	if strings.Count(text, `"`)%2 == 1 || strings.Count(text, "`")%2 == 1 {
		return true
	}
	single := strings.LastIndex(" "+text, " '")
	return strings.LastIndexAny(text, "“„«‘「『") > strings.LastIndexAny(text, "”»」』") ||
		single >= 0 && !strings.Contains(text[single:], "' ")
}

// excerpt returns the part of a line that begins a little before an offset.
func excerpt(line string, offset int) string {
	if len(line) <= maxPassage {
		return strings.TrimSpace(line)
	}
	from := max(0, min(offset-maxPassage/4, len(line)-maxPassage))
	return "…" + strings.ToValidUTF8(line[from:from+maxPassage], "") + "…"
}
