package write

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
)

const longestOperation = 80

var (
	scriptSuffix = regexp.MustCompile(`\.(php|aspx?|ashx|jsp|cgi|do|json)$`)
	// envelope matches what protocols wrap around a call's own fields.
	envelope = regexp.MustCompile(`^(\[\d+\]\.?)*(header\.)?`)
	// eventSlot matches where a message that is a list has its name: first, or after two references and a topic.
	eventSlot  = regexp.MustCompile(`^\[[03]\]$`)
	identifier = regexp.MustCompile(`^[\pL_$/][\pL\d_$.:/ -]*$`)
)

// parsed is a write taken apart.
type parsed struct {
	protocol.Write
	address *url.URL
	// route is the parts of the path that are not ids.
	route []string
	// operations are what the parameters or the body call the write.
	operations []string
	// graphQL is true if it carries GraphQL, and mutates if that has a mutation.
	graphQL, mutates bool
	// data is the body's fields, less the operation and anti-forgery tokens.
	data []protocol.WriteField
}

func parse(w protocol.Write) *parsed {
	address, err := url.Parse(w.URL)
	if err != nil {
		address = &url.URL{Path: w.URL}
	}
	p := &parsed{Write: w, address: address}
	for part := range strings.SplitSeq(scriptSuffix.ReplaceAllString(address.Path, ""), "/") {
		if strings.ContainsFunc(part, unicode.IsLetter) && !isID(part) {
			p.route = append(p.route, part)
		}
	}
	// A socket's parameters belong to its connection, and not to this message.
	if w.Via != protocol.ViaSocket {
		for _, field := range w.Query {
			p.takeOperation(field)
		}
	}
	for _, field := range w.Fields {
		if !p.takeOperation(field) && !effect.IsAntiForgeryToken(field.Name) {
			p.data = append(p.data, field)
		}
	}
	return p
}

// takeOperation notes a field that names the operation, and reports whether it is one.
func (p *parsed) takeOperation(field protocol.WriteField) bool {
	if mutations, found := mutationsIn(field); found {
		p.graphQL, p.mutates = true, p.mutates || len(mutations) > 0
		for _, mutation := range mutations {
			p.addOperation(mutation)
		}
		return true
	}
	key := nameOf(envelope.ReplaceAllString(field.Name, ""))
	names := operationFields.is(key) || p.Via == protocol.ViaSocket && (messageFields.is(key) || eventSlot.MatchString(field.Name))
	if !names || len(field.Value) > longestOperation || !identifier.MatchString(field.Value) {
		return false
	}
	p.addOperation(field.Value)
	return true
}

func (p *parsed) addOperation(operation string) {
	if operation = clip.Bytes(operation, longestOperation); !slices.Contains(p.operations, operation) {
		p.operations = append(p.operations, operation)
	}
}

// end is the last part of the route.
func (p *parsed) end() string {
	if len(p.route) == 0 {
		return ""
	}
	return p.route[len(p.route)-1]
}

// path is for people to read.
func (p *parsed) path() string { return cmp.Or(p.address.Path, "/") }

func (p *parsed) dataNames() []name {
	names := make([]name, len(p.data))
	for i, field := range p.data {
		names[i] = nameOf(field.Name)
	}
	return names
}

// shown is false if the body may hold something that its fields do not show.
func (p *parsed) shown() bool {
	return p.Body != protocol.BodyOpaque && p.Body != protocol.BodyLarge && p.Body != protocol.BodyText
}

var idPattern = regexp.MustCompile(`^[\d.,:_-]+$|^(?i:[\da-f-]{16,})$|^\[redacted|^[A-Z]+-\d+$|\d.*\d.*\d|\d\pL+\d`)

func isID(part string) bool { return idPattern.MatchString(part) }

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
