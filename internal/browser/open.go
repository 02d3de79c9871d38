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

// The offers that come with a request for a tab.
const (
	offerInteract = "interact"
	offerRoutine  = "routine"
)

// wish is what a caller asked browser_open for.
type wish struct {
	caller      *gate.Caller
	url, origin string
	needs       lease.Rights
	// routes may serve the wish, best first, and because says what led to them.
	routes  []driver.Route
	because []string
	newTab  bool
}

func readWish(caller *gate.Caller, in openInput) (wish, error) {
	w := wish{caller: caller, url: strings.TrimSpace(in.URL)}
	known := append([]string{"interact", "logs"}, routeWords()...)
	var needs []string
	for _, need := range in.Needs {
		if need = strings.ToLower(strings.TrimSpace(need)); !slices.Contains(known, need) {
			return w, fmt.Errorf("needs may hold %s; leave out anything else", strings.Join(known, ", "))
		}
		needs = append(needs, need)
	}
	w.needs = lease.Rights{Interact: slices.Contains(needs, "interact"), Logs: slices.Contains(needs, "logs")}
	err := w.choose(in.Route, needs)
	if err == nil && w.url != "" {
		w.origin, err = driver.Origin(w.url)
	}
	return w, err
}

// rights are those that a lease will have if the owner allows, given what it has and which offer they chose.
func (w wish) rights(has lease.Rights, offer string) lease.Rights {
	return lease.Rights{
		Interact: has.Interact || w.needs.Interact || offer != "", RoutineClicks: has.RoutineClicks || offer == offerRoutine, Logs: has.Logs || w.needs.Logs,
	}
}

// firstTerms are those of a tab that Bridge opened. Only the origin that the owner saw is granted, wherever a redirect has led.
func (w wish) firstTerms(consent gate.Consent) lease.Terms {
	return lease.Terms{Rights: w.rights(lease.Rights{}, consent.Offer), Origins: []string{w.origin}}
}

// question asks for the wished rights, and offers the wider ones.
func (w wish) question(has lease.Rights, details ...gate.Detail) *gate.Question {
	rights := w.rights(has, "")
	question := &gate.Question{Details: append(details, gate.Detail{Label: "It will be able to", Value: rights.Describe()})}
	if !rights.Interact {
		question.Offers = append(question.Offers, gate.Offer{ID: offerInteract, Label: "Allow, and let it interact"})
	}
	if !rights.RoutineClicks {
		question.Offers = append(question.Offers, gate.Offer{ID: offerRoutine, Label: "Allow, and let it make routine clicks unasked"})
	}
	return question
}

func (p *Power) open(ctx context.Context, caller *gate.Caller, in openInput) (*gate.Request, error) {
	w, err := readWish(caller, in)
	if err == nil {
		err = p.Leases.Leasable(w.origin)
	}
	if err != nil {
		return nil, err
	}
	if own := p.Leases.Waiting(caller, w.origin, w.routes...); own != nil && !w.newTab {
		return reopen(w, own)
	}
	if offered := p.Leases.Waiting(nil, w.origin, w.routes...); offered != nil {
		info := offered.Info()
		request := p.askForTab(w, offered.TabInfo(), lease.Terms{Rights: info.Rights, Origins: info.Origins})
		request.Ask.Until = offered.Context()
		return request, nil
	}
	return p.route(ctx, w)
}

// askForOwnTab asks for a tab in the owner's browser: one that shows the address, or else a new one.
func (p *Power) askForOwnTab(ctx context.Context, w wish) (*gate.Request, error) {
	tabs, err := p.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	for _, tab := range tabs {
		if w.url == "" || tab.URL == w.url || tab.Origin == strings.TrimSuffix(w.url, "/") {
			if err := p.Leases.Obstacle(tab, w.caller); err != nil {
				return nil, err
			}
			return p.askForTab(w, tab, lease.Terms{Origins: []string{tab.Origin}}), nil
		}
	}
	if w.url == "" {
		return nil, errors.New("the owner's browser shows no web page; give a url to ask for a new tab")
	}
	return p.askForNewTab(ctx, w)
}

// reopen serves a caller that has a lease already: as it is, with more rights, or after it stopped.
func reopen(w wish, own *lease.Lease) (*gate.Request, error) {
	info := own.Info()
	request := &gate.Request{Summary: "Use the tab on " + driver.Site(info.Origin), Target: info.Origin, Scope: own.Context()}
	resume := func(context.Context) error { return nil }
	if info.State != lease.Active {
		order, err := own.Order(lease.Continue)
		if err != nil {
			return nil, err
		}
		request.Summary, resume = "Go on in the tab on "+driver.Site(order.Origin), order.Run
		request.Ask = w.question(info.Rights, order.Details...)
		request.Ask.Until = order.Scope
	} else if w.rights(info.Rights, "") != info.Rights {
		request.Summary = "Do more in the tab on " + driver.Site(info.Origin)
		request.Ask = w.question(info.Rights, gate.Detail{Label: "Tab", Value: info.Title})
	}
	request.Run = func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
		err := resume(ctx)
		if err == nil && consent.Asked {
			err = own.Allow(ctx, w.rights(lease.Rights{}, consent.Offer))
		}
		if err != nil {
			return gate.Result{}, err
		}
		return w.announce(own, w.url != "")
	}
	return request, nil
}

func (p *Power) askForTab(w wish, tab driver.TabInfo, terms lease.Terms) *gate.Request {
	return &gate.Request{
		Summary: "Use your tab on " + driver.Site(tab.Origin), Target: tab.Origin,
		Ask: w.question(terms.Rights, tabDetails(tab, terms)...),
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			terms.Rights = w.rights(terms.Rights, consent.Offer)
			return p.grant(ctx, tab, w, terms)
		},
	}
}

func (p *Power) askForNewTab(ctx context.Context, w wish) (*gate.Request, error) {
	browsers, err := p.Hub.Usable()
	if err != nil {
		return nil, err
	}
	browser := browsers[0]
	shown, err := browser.RedactURL(ctx, w.url)
	if err != nil {
		return nil, err
	}
	question := w.question(lease.Rights{}, gate.Detail{Label: "Address", Value: shown, FromCaller: true}, gate.Detail{Label: "Browser", Value: browser.Name})
	question.Warning = effect.OfAddress(w.url).Warning()
	return &gate.Request{
		Summary: "Open and use a new tab on " + driver.Site(w.origin) + ", signed in as you", Target: w.origin, Ask: question,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			tab, err := browser.Open(ctx, w.url)
			if err != nil {
				return gate.Result{}, fmt.Errorf("%w: %w", gate.ErrUnknown, err)
			}
			return p.grant(ctx, tab, w, w.firstTerms(consent))
		},
	}, nil
}

func (p *Power) grant(ctx context.Context, tab driver.TabInfo, w wish, terms lease.Terms) (gate.Result, error) {
	granted, err := p.Leases.Grant(ctx, tab, w.caller, terms)
	if err != nil {
		return gate.Result{}, err
	}
	return w.announce(granted, false)
}

// announce tells a caller what it holds. stayed is true if it named an address and the tab was not moved.
func (w wish) announce(l *lease.Lease, stayed bool) (gate.Result, error) {
	held, err := l.Capability()
	if err != nil {
		return gate.Result{}, err
	}
	rights, next := "read-only", "browser_snapshot"
	if held.Rights.Interact {
		rights = "read and interact"
	}
	if stayed {
		next = "browser_snapshot, or browser_navigate if it is not on the page that you want"
	}
	return gate.Result{Text: fmt.Sprintf("lease: %s\n%s\norigins: %s\nrights: %s\nends in: %.0f min\nNext: %s.",
		held.Token, w.explain(l.Route()), strings.Join(held.Origins, ", "), rights, math.Ceil(time.Until(held.Expires).Minutes()), next)}, nil
}
