package browser

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

const longestReason = 300

var errOutOfReach = errors.New(`this tab is not in the owner's browser, so they cannot work in it; to sign in or pay, call browser_open with route "attached"`)

func (p *Power) focus(_ context.Context, held lease.Capability, _ onLease) (*gate.Request, error) {
	if held.OutOfReach() {
		return nil, errOutOfReach
	}
	return p.request(held, "Show the tab on "+driver.Site(held.Origin), held.Origin, func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
		return gate.Result{Text: "The tab is in front."}, held.Handle.Show(ctx)
	}), nil
}

func (p *Power) takeover(ctx context.Context, held lease.Capability, in takeoverInput) (*gate.Request, error) {
	if held.OutOfReach() {
		return nil, errOutOfReach
	}
	if utf8.RuneCountInString(in.Reason) > longestReason {
		return nil, fmt.Errorf("the reason is longer than %d characters; say it in a sentence", longestReason)
	}
	reason, err := held.Page.Redact(ctx, in.Reason)
	if err != nil {
		return nil, err
	}
	return &gate.Request{
		Summary: "Hand the tab on " + driver.Site(held.Origin) + " to the owner", Target: held.Origin, Scope: held.Context(),
		Run: func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
			err := errors.Join(held.TakeOver(reason), held.Handle.Show(ctx))
			return gate.Result{Text: "The owner has the tab. Tell them what to do there, then call browser_open to ask for it back."}, err
		},
	}, nil
}

func (p *Power) release(_ context.Context, caller *gate.Caller, in onLease) (*gate.Request, error) {
	held, err := p.Leases.Held(caller, in.Lease)
	if err != nil {
		return nil, err
	}
	origin := held.Info().Origin
	return &gate.Request{
		Summary: "Release the tab on " + driver.Site(origin), Target: origin,
		Run: func(context.Context, gate.Consent) (gate.Result, error) {
			held.Remove(lease.ErrReleased)
			return gate.Result{Text: "Released the tab."}, nil
		},
	}, nil
}
