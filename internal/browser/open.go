package browser

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

// levelOffers are the levels that the owner can choose when asked for a tab.
var levelOffers = []struct {
	gate.Offer
	level lease.Level
}{
	{gate.Offer{ID: "interact", Label: "Allow, and let it interact"}, lease.AskEachStep},
	{gate.Offer{ID: "routine", Label: "Allow, and let it make routine clicks unasked"}, lease.Browse},
}

// openCall is a checked call of browser_open.
type openCall struct {
	caller      *gate.Caller
	url, origin string
	needs       lease.Rights
	// routes may serve the call, best first, and because says what led to them.
	routes  []driver.Route
	because []string
	newTab  bool
}

func parseOpen(caller *gate.Caller, in openInput) (openCall, error) {
	c := openCall{caller: caller, url: strings.TrimSpace(in.URL)}
	known := append([]string{"interact", "logs"}, routeWords()...)
	var needs []string
	for _, need := range in.Needs {
		if need = strings.ToLower(strings.TrimSpace(need)); !slices.Contains(known, need) {
			return c, fmt.Errorf("needs may hold %s; leave out anything else", strings.Join(known, ", "))
		}
		needs = append(needs, need)
	}
	c.needs = lease.Rights{Level: lease.LevelOf(slices.Contains(needs, "interact"), false), Logs: slices.Contains(needs, "logs")}
	err := c.chooseRoutes(in.Route, needs)
	if err == nil && c.url != "" {
		c.origin, err = driver.Origin(c.url)
	}
	return c, err
}

// allowed returns what the owner's answer gives: the rights that were asked for, and the level of the offer that they chose.
func (c openCall) allowed(consent gate.Consent) lease.Rights {
	for _, offer := range levelOffers {
		if offer.ID == consent.Offer {
			return c.needs.With(lease.Rights{Level: offer.level})
		}
	}
	return c.needs
}

// question asks for the needed rights on top of those that a lease has, and offers the higher levels.
func (c openCall) question(has lease.Rights, details ...gate.Detail) *gate.Question {
	rights := has.With(c.needs)
	question := &gate.Question{Details: append(details, gate.Detail{Label: "It will be able to", Value: rights.Describe()})}
	for _, offer := range levelOffers {
		if offer.level > rights.Level {
			question.Offers = append(question.Offers, offer.Offer)
		}
	}
	return question
}

func (p *Power) open(ctx context.Context, caller *gate.Caller, in openInput) (*gate.Request, error) {
	c, err := parseOpen(caller, in)
	if err == nil {
		err = p.Leases.Leasable(c.origin)
	}
	if err != nil {
		return nil, err
	}
	if own := p.Leases.Find(caller, c.origin, c.routes...); own != nil && !c.newTab {
		return reopen(c, own)
	}
	if offered := p.Leases.Find(nil, c.origin, c.routes...); offered != nil {
		info := offered.Info()
		request := p.askForTab(c, offered.TabInfo(), info.Rights, info.Origins)
		request.Ask.Until = offered.Context()
		return request, nil
	}
	return p.route(ctx, c)
}

// reopen serves a caller that has a lease already: as it is, with more rights, or in a tab that is stopped.
func reopen(c openCall, own *lease.Tab) (*gate.Request, error) {
	info := own.Info()
	request := &gate.Request{Summary: "Use the tab on " + driver.Site(info.Origin), Target: info.Origin, Scope: own.Context()}
	resume := func(context.Context) error { return nil }
	if info.State != lease.Active {
		change, rights, err := own.PlanContinue()
		if err != nil {
			return nil, err
		}
		request.Summary, resume = "Go on in the tab on "+driver.Site(change.Origin), change.Run
		request.Ask = c.question(rights, change.Details...)
		request.Ask.Until = change.Scope
	} else if info.With(c.needs) != info.Rights {
		request.Summary = "Do more in the tab on " + driver.Site(info.Origin)
		request.Ask = c.question(info.Rights, tabDetails(info.Title, info.Origins)...)
	}
	request.Run = func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		err := resume(ctx)
		if err == nil && consent.Asked {
			err = own.Allow(c.allowed(consent))
		}
		if err != nil {
			return gate.Result{}, err
		}
		return c.reply(own, c.url != "")
	}
	return request, nil
}

// askForOwnTab asks for a tab in the owner's browser: one that shows the address, or else a new one.
func (p *Power) askForOwnTab(ctx context.Context, c openCall) (*gate.Request, error) {
	browsers, err := p.Hub.Usable()
	if err != nil {
		return nil, gate.Mark(err, errUnavailable)
	}
	tabs, err := p.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	for _, tab := range tabs {
		if c.url == "" || tab.URL == c.url || tab.Origin == strings.TrimSuffix(c.url, "/") {
			return p.askForTab(c, tab, lease.Rights{}, []string{tab.Origin}), p.Leases.CheckFree(tab, c.caller)
		}
	}
	if c.url == "" {
		return nil, errors.New("the owner's browser shows no web page; give a url to ask for a new tab")
	}
	browser := browsers[0]
	shown, err := browser.RedactURL(ctx, c.url)
	if err != nil {
		return nil, err
	}
	question := c.question(lease.Rights{}, gate.Detail{Label: "Address", Value: shown, FromCaller: true}, gate.Detail{Label: "Browser", Value: browser.Name})
	question.Warning = effect.OfAddress(c.url).Warning()
	return &gate.Request{
		Summary: "Open and use a new tab on " + driver.Site(c.origin) + ", signed in as you", Target: c.origin, Ask: question,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			tab, err := browser.Open(ctx, 0, c.url)
			if err != nil {
				return gate.Result{}, fmt.Errorf("%w: %w", gate.ErrUnknown, err)
			}
			// Only the origin that the owner saw is granted, wherever a redirect has led.
			granted, err := p.Leases.Grant(tab, c.caller, c.allowed(consent), []string{c.origin})
			if err != nil {
				return gate.Result{}, err
			}
			return c.reply(granted, false)
		},
	}, nil
}

func (p *Power) askForTab(c openCall, tab driver.TabInfo, rights lease.Rights, origins []string) *gate.Request {
	return &gate.Request{
		Summary: "Use your tab on " + driver.Site(tab.Origin), Target: tab.Origin, Ask: c.question(rights, tabDetails(tab.Title, origins)...),
		Run: func(_ context.Context, consent gate.Consent) (gate.Result, error) {
			granted, err := p.Leases.Grant(tab, c.caller, rights.With(c.allowed(consent)), origins)
			if err != nil {
				return gate.Result{}, err
			}
			return c.reply(granted, false)
		},
	}
}

// reply tells a caller what it holds. stayed is true if it named an address and the tab was not moved.
func (c openCall) reply(tab *lease.Tab, stayed bool) (gate.Result, error) {
	held, err := tab.Capability()
	if err != nil {
		return gate.Result{}, err
	}
	rights, next := "read-only", "browser_snapshot"
	if held.Level > lease.Read {
		rights = "read and interact"
	}
	if stayed {
		next = "browser_snapshot, or browser_navigate if it is not on the page that you want"
	}
	return gate.Result{Text: fmt.Sprintf("lease: %s\n%s\norigins: %s\nrights: %s\nends in: %.0f min\nNext: %s.",
		held.Token, c.explain(tab.Lease.Browser.Route()), strings.Join(held.Origins, ", "), rights, math.Ceil(time.Until(held.Expires).Minutes()), next)}, nil
}
