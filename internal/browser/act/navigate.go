package act

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/clip"
	"bridge/internal/gate"
)

// pathOf always matches. A redacted address need not parse as a URL any more.
var pathOf = regexp.MustCompile(`^(?:[^/]*//[^/?#]*)?([^?#]*)`)

// PlanNavigation plans a visit to an address that the lease grants.
func (p *Page) PlanNavigation(ctx context.Context, address, origin string) (*Plan, error) {
	if p.activity.untilDialog().Err() != nil {
		return nil, p.explain(errDialog)
	}
	shown, err := p.redact(ctx, address, true)
	if err != nil {
		return nil, err
	}
	class := effect.OfAddress(address)
	return &Plan{page: p, origin: origin, holding: class == effect.Unclassed && p.holdsWrites(ctx), actions: []*action{{
		summary: "Go to " + strconv.Quote(clip.Ellipsis(cmp.Or(pathOf.FindStringSubmatch(shown)[1], "/"), longestName)), result: "Navigated.", unloaded: "Asked the browser for the page.",
		effect: class, quiet: true,
		details: []gate.Detail{{Label: "Address", Value: shown}},
		do: func(ctx context.Context, r *run, _ *target) error {
			since := p.activity.begin()
			if err := runCommand(ctx, p, protocol.Navigate, protocol.URLArgs{URL: address}); err != nil {
				return err
			}
			return r.awaitLoad(ctx, driver.TopFrame, since, true)
		},
	}}}, nil
}

func (p *Page) holdsWrites(ctx context.Context) bool {
	top, err := withLock(ctx, p, func() (*target, error) {
		return p.look(ctx, target{frames: []int{driver.TopFrame}}, protocol.ViaScript)
	})
	return err == nil && top.facts.Holding
}

// runCommand runs a command that has an effect.
func runCommand[Args any](ctx context.Context, p *Page, command protocol.Command[Args, protocol.None], args Args) error {
	_, err := command.Call(ctx, p.direct, args)
	switch {
	case err == nil, errors.Is(err, ErrOutside), errors.Is(err, errLoadHeld):
		return nil
	case refusedByPage(err), errors.Is(err, driver.ErrWithheld):
		return err
	}
	return unknown(err)
}
