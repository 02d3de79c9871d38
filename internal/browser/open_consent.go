package browser

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/write"
	"bridge/internal/gate"
)

// kindSite is that of a remembered site. It is stored, so it never changes.
const kindSite = "browser.site"

// levelOffers hold the id of each level's offer, which scripts name, and the level in a few words.
var levelOffers = []struct{ id, gist string }{
	lease.Read:        {"read", "it only reads"},
	lease.AskEachStep: {"interact", "each click asks"},
	lease.Browse:      {"routine", "each change asks"},
	lease.Edit:        {"edits", "only sensitive actions ask"},
}

const rememberPrefix = "remember-"

// place is an origin on one route. A site that is remembered for a throw-away browser must not open signed in.
type place struct {
	route  driver.Route
	origin string
}

func (at place) scope(level lease.Level) string {
	name, _ := level.MarshalText()
	return strings.Join([]string{string(name), string(at.route), at.origin}, " ")
}

// remembered returns the level at which a grant remembers the place, if it does.
func (at place) remembered(grant gate.Grant) (lease.Level, bool) {
	i := slices.IndexFunc(lease.Levels, func(level lease.Level) bool { return grant.Kind == kindSite && grant.Scope == at.scope(level) })
	return lease.Level(max(i, 0)), i >= 0
}

func (at place) remember(level lease.Level) *gate.GrantSpec {
	where := "in a new tab, signed in as you"
	if at.route != driver.Attached {
		where = "in a " + string(at.route) + " browser"
	}
	return &gate.GrantSpec{
		Kind: kindSite, Scope: at.scope(level), Label: "Open " + driver.Site(at.origin) + " " + where + ", at " + level.String(),
		Replaces: func(old gate.Grant) bool { _, same := at.remembered(old); return same },
	}
}

// question asks for the needed rights on top of those that the caller has at a place. It offers the other levels, and to remember each.
func (c openCall) question(at place, has lease.Rights, details ...gate.Detail) *gate.Question {
	asked := has.With(c.needs)
	describe := func(level lease.Level) string { return lease.Rights{Level: level, Logs: asked.Logs}.Describe() }
	lasts := "until you revoke it"
	if c.caller.Client == "" {
		lasts = "until it disconnects"
	}
	question := &gate.Question{
		Site:    at.origin,
		Details: append(details, gate.Detail{Label: "Level", Value: asked.Level.String() + ". " + describe(asked.Level), OfLevel: true}),
		Levels:  &gate.Levels{Remember: "It can then open new tabs there without asking, " + lasts + "."},
	}
	var lasting []gate.Offer
	for _, level := range lease.Levels[has.Level:] {
		words := levelOffers[level]
		choice := gate.Level{Label: level.String(), Meaning: describe(level), Lasting: rememberPrefix + words.id}
		if level != asked.Level {
			choice.Offer = words.id
			question.Offers = append(question.Offers, gate.Offer{ID: words.id, Label: "Allow at " + level.String() + ": " + words.gist})
		}
		question.Levels.Choices = append(question.Levels.Choices, choice)
		lasting = append(lasting, gate.Offer{
			ID: choice.Lasting, Label: "Allow at " + level.String() + ", and remember the site", Grant: at.remember(level), Minor: level != asked.Level,
		})
	}
	question.Offers = append(question.Offers, lasting...)
	return question
}

// newTabQuestion is question for a tab that Bridge opens, which is the only kind that a remembered site gives.
func (c openCall) newTabQuestion(at place, details ...gate.Detail) *gate.Question {
	question := c.question(at, lease.Rights{}, details...)
	if question.Warning = addressWarning(c.url); question.Warning == "" {
		question.CoveredBy = c.coveredAt(at)
	}
	return question
}

// addressWarning says what a visit to an address may change. It is empty for one that only reads.
func addressWarning(address string) string {
	visit := protocol.Write{Via: protocol.ViaPage, Method: http.MethodGet, URL: address, Body: protocol.BodyNone}
	if parsed, err := url.Parse(address); err == nil {
		for name, values := range parsed.Query() {
			for _, value := range values {
				visit.Query = append(visit.Query, protocol.WriteField{Name: name, Value: value})
			}
		}
	}
	class := write.Classify(visit)
	warning := max(class.Effect, effect.OfAddress(address)).Warning()
	if warning == "" && class.Changes {
		return "Opening this address may change something on the site."
	}
	return warning
}

func (c openCall) coveredAt(at place) func(gate.Grant) bool {
	return func(grant gate.Grant) bool {
		level, found := at.remembered(grant)
		return found && c.caller.Holds(grant) && level >= c.needs.Level && !c.needs.Logs
	}
}

// allowed returns what consent gives at a place: the level that the owner chose or remembered, or else what was asked for.
func (c openCall) allowed(at place, consent gate.Consent) lease.Rights {
	rights := c.needs
	for level, offer := range levelOffers {
		if offer.id == consent.Offer {
			rights.Level = lease.Level(level)
		}
	}
	if consent.Grant != nil {
		rights.Level, _ = at.remembered(*consent.Grant)
	}
	return rights
}

// lend leases a tab under consent. A lease that a remembered site gave ends when that is revoked.
func (p *Power) lend(c openCall, tab driver.TabInfo, rights lease.Rights, origins []string, consent gate.Consent) (*lease.Tab, error) {
	granted, err := p.Leases.Grant(tab, c.caller, rights, origins)
	if err == nil && consent.Grant != nil {
		stop := context.AfterFunc(consent.Work, func() {
			if cause := context.Cause(consent.Work); errors.Is(cause, gate.ErrGrantRevoked) {
				granted.Lease.End(cause)
			}
		})
		context.AfterFunc(granted.Lease.Context(), func() { stop() })
	}
	return granted, err
}
