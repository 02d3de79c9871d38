package write

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

const (
	longestPath, longestName, longestValue = 100, 60, 600
	// mostRows is how many fields get a row each. The rest share one block, of at most longestRest characters.
	mostRows, longestRest = 10, 4000
)

// Describe returns what a write does, to follow "wants to", and the fields that it carries.
func Describe(w protocol.Write) (sentence string, details []gate.Detail) {
	p := parse(w)
	return p.sentence(), p.details()
}

func (p *parsed) sentence() string {
	place := clip.Ellipsis(p.path(), longestPath)
	if !p.Granted {
		place += " on " + p.address.Host
	}
	switch {
	case p.Method == http.MethodDelete:
		return "delete " + place
	case len(p.operations) > 0:
		return "send " + quote(strings.Join(p.operations, ", ")) + " to " + place
	case p.Via == protocol.ViaSocket:
		return "send a message to " + place
	case p.isGet():
		return "open " + place + ", which may change something"
	case p.Via == protocol.ViaPage:
		return "submit a form to " + place
	case p.Method == http.MethodPut || p.Method == http.MethodPatch:
		return "change " + place
	}
	return "send data to " + place
}

func (p *parsed) details() []gate.Detail {
	fields := p.Fields
	if p.Via != protocol.ViaSocket {
		fields = slices.Concat(fields, p.Query)
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(field protocol.WriteField) bool { return effect.IsAntiForgeryToken(field.Name) })
	slices.SortStableFunc(fields, func(a, b protocol.WriteField) int { return interest(b) - interest(a) })

	var details []gate.Detail
	rows := min(len(fields), mostRows)
	for _, field := range fields[:rows] {
		// The quotes keep a page's name for a field apart from Bridge's own labels.
		label := "Field " + quote(field.Name)
		if field.Name == "" {
			label = "Text"
		}
		details = append(details, gate.Detail{Label: label, Value: shorten(field.Value, longestValue), Block: strings.Contains(field.Value, "\n")})
	}
	if rest := fields[rows:]; len(rest) > 0 {
		lines := make([]string, len(rest))
		for i, field := range rest {
			lines[i] = quote(field.Name) + ": " + quote(field.Value)
		}
		details = append(details, gate.Detail{Label: "Other fields", Value: shorten(strings.Join(lines, "\n"), longestRest), Block: true})
	}
	switch p.Body {
	case protocol.BodyOpaque:
		details = append(details, gate.Detail{Label: "Content", Value: fmt.Sprintf("It carries %d bytes that Bridge cannot show.", p.Size)})
	case protocol.BodyLarge:
		details = append(details, gate.Detail{Label: "Content", Value: fmt.Sprintf("It carries %d bytes, which is too much to show in full.", p.Size)})
	}
	return details
}

// interest puts what a person wrote first, and empty fields last.
func interest(field protocol.WriteField) int {
	switch {
	case field.Value == "":
		return 0
	case contentWords.in(nameOf(field.Name)):
		return 2
	}
	return 1
}

func shorten(text string, count int) string {
	if text == "" {
		return "(empty)"
	}
	if short := clip.Ellipsis(text, count); short != text {
		return short + " (there is more)"
	}
	return text
}

func quote(text string) string { return strconv.Quote(clip.Ellipsis(text, longestName)) }
