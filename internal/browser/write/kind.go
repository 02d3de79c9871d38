package write

import (
	"cmp"
	"slices"
	"strings"

	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
)

// Kind is what writes have in common when one rule, or one denial, covers them all.
type Kind struct {
	// Method is empty for a socket's messages. In Path, "*" stands for an id.
	Origin, Method, Path, Operation string
}

// KindOf returns the kind of a write.
func KindOf(w protocol.Write) Kind {
	p := parse(w)
	parts := strings.Split(p.path(), "/")
	for i, part := range parts {
		if isID(part) {
			parts[i] = "*"
		}
	}
	return Kind{
		Origin: p.address.Scheme + "://" + p.address.Host, Method: w.Method, Path: strings.Join(parts, "/"),
		Operation: strings.Join(slices.Sorted(slices.Values(p.operations)), ", "),
	}
}

// Key identifies the kind in a stored rule.
func (k Kind) Key() string {
	return strings.TrimSpace(strings.Join([]string{k.Origin, cmp.Or(k.Method, "MESSAGE"), strings.ReplaceAll(k.Path, " ", "%20"), k.Operation}, " "))
}

// String is for the owner: "changes to /api/items/* (PUT)".
func (k Kind) String() string {
	path := clip.Ellipsis(k.Path, longestPath)
	if k.Operation != "" {
		return quote(k.Operation) + " at " + path
	}
	if k.Method == "" {
		return "messages to " + path
	}
	return "changes to " + path + " (" + clip.Ellipsis(k.Method, longestName) + ")"
}
