package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

// levelNeeds are the needs that ask for a level.
var levelNeeds = map[string]lease.Level{"interact": lease.AskEachStep, "browse": lease.Browse, "edit": lease.Edit}

// levelAdvice tells a caller what each level lets it do, and how to ask for the next.
var levelAdvice = []string{
	lease.Read:        `To act, call again with needs ["interact"], ["browse"] or ["edit"]`,
	lease.AskEachStep: `Each click, key and address waits for the owner; needs ["browse"] asks for more`,
	lease.Browse:      `Click and navigate freely. Changes to data wait for the owner; needs ["edit"] asks for more`,
	lease.Edit:        "Make ordinary changes freely. Submitting, sending, deleting and paying wait for the owner",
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
	known := append([]string{"interact", "browse", "edit", "logs"}, routeWords()...)
	var needs []string
	for _, need := range in.Needs {
		if need = strings.ToLower(strings.TrimSpace(need)); !slices.Contains(known, need) {
			return c, fmt.Errorf("needs may hold %s; leave out anything else", strings.Join(known, ", "))
		}
		needs = append(needs, need)
		c.needs = c.needs.With(lease.Rights{Level: levelNeeds[need], Logs: need == "logs"})
	}
	err := c.chooseRoutes(in.Route, needs)
	if err == nil && c.url != "" {
		c.origin, err = driver.Origin(c.url)
	}
	return c, err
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
	at := place{info.Route, cmp.Or(c.origin, info.Origin)}
	has := lease.Rights{Level: own.Lease.LevelAt(at.origin), Logs: info.Logs}
	if info.State != lease.Active {
		change, rights, err := own.PlanContinue()
		if err != nil {
			return nil, err
		}
		request.Summary, resume = "Go on in the tab on "+driver.Site(change.Origin), change.Run
		at.origin = change.Origin
		request.Ask = c.question(at, rights, change.Details...)
		request.Ask.Until = change.Scope
	} else if has.With(c.needs) != has {
		request.Summary = "Do more in the tab on " + driver.Site(at.origin)
		request.Ask = c.question(at, has, tabDetails(info.Title, info.Origins)...)
	}
	request.Run = func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		err := resume(ctx)
		if err == nil && consent.Asked {
			err = own.Allow(at.origin, c.allowed(at, consent))
		}
		if err != nil {
			return gate.Result{}, err
		}
		return c.reply(own, c.url != "")
	}
	return request, nil
}

// askForOwnTab asks for a tab in the owner's browser: one that shows the address, or else a new one.
// A site that is remembered for the call always gets a new one.
func (p *Power) askForOwnTab(ctx context.Context, c openCall) (*gate.Request, error) {
	browsers, err := p.Hub.Usable()
	if err != nil {
		return nil, gate.Mark(err, errUnavailable)
	}
	tabs, err := p.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	at := place{driver.Attached, c.origin}
	if slices.ContainsFunc(p.gate.Grants(), c.coveredAt(at)) {
		tabs = nil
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
	question := c.newTabQuestion(at, gate.Detail{Label: "Address", Value: shown, FromCaller: true}, gate.Detail{Label: "Browser", Value: browser.Name})
	return &gate.Request{
		Summary: "Open and use a new tab on " + driver.Site(c.origin) + ", signed in as you", Target: c.origin, Ask: question,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			tab, err := browser.Open(ctx, 0, c.url)
			if err != nil {
				return gate.Result{}, fmt.Errorf("%w: %w", gate.ErrUnknown, err)
			}
			// Only the origin that the owner saw is granted, wherever a redirect has led.
			granted, err := p.lend(c, tab, c.allowed(at, consent), []string{c.origin}, consent)
			if err != nil {
				return gate.Result{}, err
			}
			return c.reply(granted, false)
		},
	}, nil
}

func (p *Power) askForTab(c openCall, tab driver.TabInfo, rights lease.Rights, origins []string) *gate.Request {
	at := place{tab.Browser.Route(), tab.Origin}
	return &gate.Request{
		Summary: "Use your tab on " + driver.Site(tab.Origin), Target: tab.Origin, Ask: c.question(at, rights, tabDetails(tab.Title, origins)...),
		Run: func(_ context.Context, consent gate.Consent) (gate.Result, error) {
			granted, err := p.lend(c, tab, rights.With(c.allowed(at, consent)), origins, consent)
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
	levels := []string{held.Level.String(), levelAdvice[held.Level]}
	for _, origin := range held.Origins {
		if there := tab.Lease.LevelAt(origin); there != held.Level {
			levels = append(levels, "On "+origin+": "+there.String())
		}
	}
	if stayed {
		next = "browser_snapshot, or browser_navigate if it is not on the page that you want"
	}
	return gate.Result{Text: fmt.Sprintf("lease: %s\n%s\norigins: %s\nrights: %s\nlevel: %s.\nends in: %.0f min\nNext: %s.",
		held.Token, c.explain(tab.Lease.Browser.Route()), strings.Join(held.Origins, ", "), rights, strings.Join(levels, ". "), math.Ceil(time.Until(held.Expires).Minutes()), next)}, nil
}
