// Package write judges what a page is about to send: whether it changes anything, how gravely, of which kind
// it is, and how to tell the owner. It knows no site. What it cannot tell is a change.
package write

import (
	"net/http"
	"slices"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
)

// Class is what a write does.
type Class struct {
	// Changes is false for reading and bookkeeping.
	Changes bool
	// Effect is Routine for an ordinary change, and sensitive if the write names such an effect.
	Effect effect.Class
}

// Classify judges a write by its method, its address and the names in it.
func Classify(w protocol.Write) Class {
	p := parse(w)
	if !p.changes() {
		return Class{}
	}
	return Class{Changes: true, Effect: max(effect.Routine, p.effect())}
}

func (p *parsed) isGet() bool {
	return p.Via != protocol.ViaBeacon && (p.Method == http.MethodGet || p.Method == http.MethodHead || p.Method == http.MethodOptions)
}

func (p *parsed) changes() bool {
	switch {
	case p.mutates:
		return !p.callsOnly(isBookkeeping) || contentWords.inAny(p.dataNames())
	case p.graphQL && p.onlyQueries():
		return false
	case p.Via == protocol.ViaSocket:
		return !p.isChatter()
	case p.isGet():
		return p.getChanges()
	}
	return !p.reads() && !p.isTelemetry() && !p.keepsBooks()
}

// onlyQueries reports whether no call that is sent along with a GraphQL query could be a mutation.
func (p *parsed) onlyQueries() bool {
	stored := slices.ContainsFunc(p.Fields, func(field protocol.WriteField) bool {
		return strings.HasPrefix(field.Name, "[") && strings.Contains(field.Name, "persistedQuery")
	})
	// A query that is saved, as in a report's definition, goes to another endpoint or with another method.
	endpoint := p.Via == protocol.ViaSocket || p.isGet() || p.Method == http.MethodPost && (p.sharedEndpoint() || isReading(nameOf(p.end())))
	return endpoint && !stored && p.Body != protocol.BodyLarge
}

// getChanges reports whether a GET names an action or carries an anti-forgery token.
func (p *parsed) getChanges() bool {
	if p.Method == http.MethodOptions {
		return false
	}
	if p.callsOnly(func(n name) bool { return isReading(n) || isBookkeeping(n) }) {
		return false
	}
	// Pages fetch /delete-account and /checkout in order to show them, so only a bare command counts.
	if effect.IsCommandRoute(p.end()) || p.endsInVerbAfterID() || slices.ContainsFunc(p.operations, isCommand) {
		return true
	}
	token, searches := false, false
	for _, field := range p.Query {
		if effect.IsCommandRoute(field.Name) && field.Value != "0" && field.Value != "false" {
			return true
		}
		token = token || effect.IsAntiForgeryToken(field.Name) || field.Name == "token" && len(p.operations) > 0
		searches = searches || searchFields[field.Name]
	}
	// A list's search form carries the token that its bulk actions need.
	return token && (len(p.operations) > 0 || !searches && !isReading(nameOf(p.end())))
}

// endsInVerbAfterID matches /plugins/7/activate, and not /docs/install.
func (p *parsed) endsInVerbAfterID() bool {
	parts := strings.Split(strings.Trim(p.address.Path, "/"), "/")
	last := len(parts) - 1
	return last > 0 && (isID(parts[last-1]) || isID(parts[last])) && commandVerbs.is(nameOf(p.end()))
}

func isCommand(operation string) bool {
	return commandVerbs.in(nameOf(operation)) || effect.OfOperation(operation) != effect.None
}

// effect is the gravest that the write names.
func (p *parsed) effect() effect.Class {
	class := effect.None
	names := p.operations
	if p.Via != protocol.ViaSocket {
		names = slices.Concat(names, p.route)
	}
	for _, name := range names {
		class = max(class, effect.OfOperation(name))
	}
	if p.isGet() {
		for _, field := range p.Query {
			if effect.IsCommandRoute(field.Name) {
				class = max(class, effect.OfOperation(field.Name))
			}
		}
		return class
	}
	for _, field := range p.data {
		class = max(class, effectOfField(field))
	}
	switch end := nameOf(p.end()); {
	case p.Method == http.MethodDelete:
		class = max(class, effect.Delete)
	case p.Via == protocol.ViaSocket:
	case keyRoutes.ends(end):
		class = max(class, effect.Credential)
	case p.Method == http.MethodPost && paidRoutes.is(end):
		class = effect.Pay
	case p.Method == http.MethodPost && sentRoutes.is(end):
		class = max(class, effect.Send)
	case p.Via == protocol.ViaPage:
		class = max(class, effect.Submit)
	}
	return class
}

// effectOfField finds an effect in a field that sets a password or a record's state.
func effectOfField(field protocol.WriteField) effect.Class {
	words, value := nameOf(field.Name), strings.ToLower(field.Value)
	if len(words) == 0 || value == "" {
		return effect.None
	}
	if secretWords.ends(words) {
		return effect.Credential
	}
	state := words[len(words)-1]
	if state == "status" || state == "state" || state == "visibility" {
		state = value
	} else if value != "true" && value != "1" {
		return effect.None
	}
	switch state {
	case "publish", "published", "public":
		return effect.Publish
	case "trash", "trashed", "delete", "deleted", "destroy":
		return effect.Delete
	}
	return effect.None
}
