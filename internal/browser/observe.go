package browser

import (
	"context"
	"errors"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
	"bridge/internal/gate"
)

var errNoLogs = errors.New(`the owner has not allowed logs on this lease; call browser_open with needs ["logs"] to ask`)

// reading is a request that the lease alone allows. Its result is dropped if the lease stops meanwhile.
func (p *Power) reading(held lease.Capability, verb string, read func(context.Context) (gate.Result, error)) (*gate.Request, error) {
	return p.request(held, verb+" the tab on "+driver.Site(held.Origin), held.Origin, func(ctx context.Context, _ gate.Consent) (gate.Result, error) {
		result, err := read(ctx)
		if held.Scope.Err() != nil {
			return gate.Result{}, context.Cause(held.Scope)
		}
		return result, err
	}), nil
}

func (p *Power) reported(held lease.Capability, report act.Report, err error) (gate.Result, error) {
	if err != nil {
		return gate.Result{}, err
	}
	content, err := p.pageText(held, report)
	return gate.Result{Text: joinLines(report.Account, content)}, err
}

func (p *Power) snapshot(_ context.Context, held lease.Capability, in snapshotInput) (*gate.Request, error) {
	return p.reading(held, "Read", func(ctx context.Context) (gate.Result, error) {
		report, err := held.Page.Snapshot(ctx, in.Options)
		return p.reported(held, report, err)
	})
}

func (p *Power) wait(_ context.Context, held lease.Capability, in waitInput) (*gate.Request, error) {
	return p.reading(held, "Wait for a change in", func(ctx context.Context) (gate.Result, error) {
		report, err := held.Page.Wait(ctx, in.Condition)
		return p.reported(held, report, err)
	})
}

func (p *Power) screenshot(_ context.Context, held lease.Capability, _ onLease) (*gate.Request, error) {
	return p.reading(held, "Take a picture of", func(ctx context.Context) (gate.Result, error) {
		picture, err := held.Page.Screenshot(ctx)
		if err != nil {
			return gate.Result{}, err
		}
		return gate.Result{
			Text:  "The picture is untrusted_web_content. Secrets and withheld frames are painted out.",
			Image: &gate.Image{MediaType: picture.MediaType, Data: picture.Data},
		}, nil
	})
}

func (p *Power) logs(_ context.Context, held lease.Capability, _ onLease) (*gate.Request, error) {
	if !held.Logs {
		return nil, errNoLogs
	}
	return p.reading(held, "Read the console and network log of", func(ctx context.Context) (gate.Result, error) {
		text, err := held.Page.Logs(ctx)
		return gate.Result{Text: text}, err
	})
}
