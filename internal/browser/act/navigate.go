package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// PlanDialog plans the answer to the open dialog. text is for a dialog that asks for some.
func (p *Page) PlanDialog(accept bool, text string) (*Plan, error) {
	open, serial := p.activity.openDialog()
	switch {
	case !open.Open:
		return nil, errors.New("no dialog is open; take a snapshot to see the page")
	case open.Withheld && accept:
		return nil, errors.New("the dialog belongs to a frame outside the granted origins; dismiss it, or call browser_takeover")
	case len(text) > longestText:
		return nil, fmt.Errorf("the text is longer than %d bytes; shorten it", longestText)
	}
	m := &move{will: "Dismiss the page's dialog", did: "Dismissed the dialog.", quiet: true}
	if accept {
		m.will, m.did, m.written, m.effect = "Accept the page's dialog", "Accepted the dialog.", text, effect.OfDialog(open.Message)
		m.details = []gate.Detail{{Label: "The dialog says", Value: open.Message}}
		if open.Type == "beforeunload" {
			m.will, m.effect, m.details = "Leave the page and discard its unsaved work", effect.Delete, nil
		}
	}
	m.stands = func() error {
		if now, current := p.activity.openDialog(); !now.Open || current != serial {
			return errors.New("that dialog has been closed; take a new snapshot")
		}
		return nil
	}
	m.do = func(ctx context.Context, r *run, _ *target) error {
		if err := m.stands(); err != nil {
			return err
		}
		since := p.activity.begin()
		if err := p.command(ctx, "dialog", map[string]any{"accept": accept, "text": text}); err != nil {
			return err
		}
		p.activity.dialogAnswered(serial, accept)
		if accept && open.Type == "beforeunload" {
			return r.awaitLoad(ctx, driver.TopFrame, since, true)
		}
		top := &target{label: "the dialog", frames: []int{driver.TopFrame}}
		return r.conclude(ctx, top, since, false, p.inquire(ctx, top, nil))
	}
	return &Plan{page: p, moves: p.activity.recall(m)}, nil
}

// command runs one of the driver's commands that has an effect.
func (p *Page) command(ctx context.Context, name string, args map[string]any) error {
	err := p.direct.Call(ctx, name, args, nil)
	switch {
	case err == nil, errors.Is(err, ErrLeft):
		return nil
	case refusedByPage(err), errors.Is(err, driver.ErrWithheld):
		return err
	}
	return unknown(err)
}
