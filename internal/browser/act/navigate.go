package act

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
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
	return &Plan{page: p, origin: origin, moves: p.activity.recall(&move{
		will: "Go to " + strconv.Quote(clip(cmp.Or(pathOf.FindStringSubmatch(shown)[1], "/"), longestName)), did: "Navigated.", effect: effect.OfAddress(address), quiet: true,
		details: []gate.Detail{{Label: "Address", Value: shown}},
		do: func(ctx context.Context, r *run, _ *target) error {
			since := p.activity.begin()
			if err := p.command(ctx, "navigate", map[string]any{"url": address}); err != nil {
				return err
			}
			return r.awaitLoad(ctx, driver.TopFrame, since, true)
		},
	})}, nil
}

// command runs one of the driver's commands that has an effect.
func (p *Page) command(ctx context.Context, name string, args map[string]any) error {
	err := p.direct.Call(ctx, name, args, nil)
	switch {
	case err == nil, errors.Is(err, ErrOutside):
		return nil
	case refusedByPage(err), errors.Is(err, driver.ErrWithheld):
		return err
	}
	return unknown(err)
}
