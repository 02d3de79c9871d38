// Package browser is the power to work in a tab. It declares the browser tools, and joins
// leases, effects and drivers into requests for the gate.
package browser

import (
	"context"
	"errors"
	"image"
	"net/http"
	"slices"
	"time"

	"bridge/internal/browser/act"
	"bridge/internal/browser/lease"
	"bridge/internal/browser/link"
	"bridge/internal/browser/metrics"
	"bridge/internal/browser/mirror"
	"bridge/internal/browser/scratch"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
	"bridge/internal/timing"
)

const (
	bytesPerToken  = 4
	headlessLinger = time.Minute
)

// Power carries out the browser actions of one service.
type Power struct {
	Hub     *link.Hub
	Leases  *lease.Table
	Metrics *metrics.Counter
	// ProviderTransport, if set, reaches the remote browser's provider in place of the public internet.
	ProviderTransport http.RoundTripper

	gate       *gate.Gate
	home       store.Home
	settings   *settings.File
	headless   *scratch.Headless
	routeLocks routeLocks
}

// New returns a power with no browser yet. It calls changed after anything that the owner sees has changed.
func New(g *gate.Gate, home store.Home, db *store.DB, settings *settings.File, changed func()) *Power {
	counter := metrics.NewCounter(db)
	return &Power{
		Hub: link.NewHub(changed), Leases: lease.NewTable(g, settings, counter, changed), Metrics: counter, gate: g, home: home, settings: settings,
		headless: scratch.NewHeadless(home.Path("headless"), headlessLinger), routeLocks: routeLocks{locks: map[callerSite]routeLock{}},
	}
}

// Close ends the headless browser, if it runs.
func (p *Power) Close() { p.headless.Close() }

// DetachAll ends every lease.
func (p *Power) DetachAll(cause error) {
	for _, l := range p.Leases.All() {
		l.End(cause)
	}
}

// Leasing reports whether a process is one of the person's browsers, and has a tab under a lease in any state.
func (p *Power) Leasing(pid int) bool {
	return slices.ContainsFunc(p.Leases.All(), func(l *lease.Lease) bool {
		attached, own := l.Browser.(*link.Browser)
		return own && attached.RunsAs(pid)
	})
}

// Mirror shows the owner a leased tab until ctx or the lease ends.
func (p *Power) Mirror(ctx context.Context, id string, paint func(*image.RGBA)) error {
	tab, err := p.Leases.Named(id)
	if err == nil {
		_, err = tab.Capability()
	}
	if err != nil {
		return err
	}
	ctx, stop := timing.Within(ctx, tab.Context())
	defer stop()
	return mirror.Watch(ctx, tab.Handle, paint)
}

// use returns the caller's capability. A caller that has none is offered a tab that waits for one.
func (p *Power) use(ctx context.Context, caller *gate.Caller, token string) (lease.Capability, error) {
	held, err := p.Leases.Use(caller, token)
	if !errors.Is(err, lease.ErrNoLease) || token != "" {
		return held, err
	}
	if p.Leases.Find(nil, "") != nil {
		if _, err := p.gate.Call(ctx, caller, openTool, nil); err != nil {
			return held, err
		}
		return p.Leases.Use(caller, "")
	}
	if _, broken := p.Hub.Usable(); broken != nil {
		return held, errors.Join(err, broken)
	}
	return held, err
}

// request wraps work on a lease: it runs under the lease's scope, and is counted for the site.
func (p *Power) request(held lease.Capability, summary, origin string, work func(context.Context, gate.Consent) (gate.Result, error)) *gate.Request {
	return &gate.Request{
		Summary: summary, Target: origin, Scope: held.Scope,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			start := time.Now()
			result, err := work(ctx, consent)
			p.Metrics.Count(origin, func(site *metrics.Site) {
				site.LatencyMS += time.Since(start).Seconds() * 1000
				site.Successes, site.Failures = site.Successes+count(err == nil), site.Failures+count(err != nil)
				site.Approvals += count(consent.Asked)
				site.Screenshots += count(result.Image != nil)
			})
			return result, err
		},
	}
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

// pageText returns a report's page content, unless the lease stopped being usable while it was read
// or the content gives the agent orders.
func (p *Power) pageText(held lease.Capability, report act.Report) (string, error) {
	if report.Reading.Text == "" && len(report.Reading.Instructions) == 0 {
		return "", nil
	}
	held.Flag(report.Reading.Instructions)
	if held.Scope.Err() != nil {
		return "", context.Cause(held.Scope)
	}
	p.Metrics.Count(held.Origin, func(site *metrics.Site) { site.SnapshotTokens += len(report.Reading.Text) / bytesPerToken })
	return report.Reading.Text, nil
}

func joinLines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}
