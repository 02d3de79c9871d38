package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/effect"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/write"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

// RuleKind is the kind of grant that lets one kind of write go unasked. It is stored, so it never changes.
const RuleKind = "browser.rule"

const (
	// gathering is how long a prompt waits for the other writes of its action.
	gathering = 150 * time.Millisecond
	// mostShown keeps a prompt short enough to read. Further writes get another.
	mostShown = 10

	leaseOffer, alwaysOffer = "rule", "rule-always"
)

// askAbout puts an action's writes to the owner, one prompt after another, until none is left.
func (g *Guard) askAbout(action *Action) {
	for more := true; more; {
		timing.Sleep(g.ctx, gathering)
		if shown := g.nextPrompt(action); len(shown) > 0 {
			g.submit(shown)
		}
		g.update(func() {
			action.answered++
			if more = len(action.queue) > 0; more {
				action.writes.Prompts++
			}
		})
	}
}

// nextPrompt takes the writes for a prompt from the queue, and decides those that an earlier answer has decided.
func (g *Guard) nextPrompt(action *Action) (shown []*heldWrite) {
	var queue, rest []*heldWrite
	g.update(func() {
		queue, action.queue = slices.DeleteFunc(action.queue, func(h *heldWrite) bool { return g.held[h.ID] == nil }), nil
	})
	for _, h := range queue {
		switch {
		case g.blocks(h.kind):
			g.settle(h, protocol.Fail, blockedNews)
		case g.underRule(h):
			g.submit([]*heldWrite{h})
		case len(shown) < mostShown:
			shown = append(shown, h)
		default:
			rest = append(rest, h)
		}
	}
	g.update(func() { action.queue = append(rest, action.queue...) })
	return shown
}

// submit takes writes of one action through the gate, and settles them all in the same way.
func (g *Guard) submit(writes []*heldWrite) {
	first := writes[0]
	waiting, withdraw := context.WithCancelCause(g.ctx)
	defer withdraw(nil)
	g.update(func() {
		check := func() {
			if first.holding != nil && !slices.ContainsFunc(writes, func(h *heldWrite) bool { return g.held[h.ID] != nil }) {
				withdraw(errGone)
			}
		}
		for _, h := range writes {
			h.withdraw = check
		}
		check()
	})
	var promptID string
	ctx := gate.OnProgress(waiting, func(progress gate.Progress) {
		if progress.Prompt != nil {
			// The summary names the address, which is for the owner alone.
			promptID, progress.Waiting = progress.Prompt.ID, first.action.Summary+" is done, and the page's write waits"
		}
		g.update(func() { first.action.progress = progress })
	})
	_, err := g.config.Gate.Submit(ctx, g.config.Caller, "browser_write", g.request(writes))
	if err == nil {
		return
	}
	for _, h := range writes {
		if errors.Is(err, gate.ErrDenied) && promptID != "" {
			g.config.Blocked.denials.Store(h.kind, promptID)
		}
	}
	for _, h := range writes {
		g.settle(h, protocol.Fail, refusalNews(err, g.blocks(h.kind)))
	}
}

func (g *Guard) request(writes []*heldWrite) *gate.Request {
	first := writes[0]
	question := &gate.Question{Picture: first.action.Picture, Site: first.origin, DeniedWhile: g.config.Lease}
	var sentences []string
	var kinds []write.Kind
	var gravest effect.Class
	for i, h := range writes {
		sentence, details := write.Describe(h.Write)
		if len(writes) > 1 {
			question.Details = append(question.Details, gate.Detail{Label: fmt.Sprintf("Write %d", i+1), Value: sentence})
		}
		question.Details, gravest = append(question.Details, details...), max(gravest, h.class.Effect)
		if h.Via == protocol.ViaPage {
			// The browser takes no picture while it holds a page load.
			question.Picture = nil
		}
		if !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
		if !slices.Contains(kinds, h.kind) {
			kinds = append(kinds, h.kind)
		}
	}
	if gravest.Sensitive() {
		question.Warning = gravest.Warning()
	} else {
		question.Offers = g.offers(kinds)
		if len(kinds) == 1 {
			question.CoveredBy = first.coveredBy
		}
	}
	if g.config.Lease.Err() != nil {
		question.DeniedWhile, question.Offers = g.ctx, nil
	}
	return &gate.Request{
		Summary: first.summary(strings.Join(sentences, ", and ")), Target: first.origin, Ask: question, OutlastsCaller: true,
		Run: func(_ context.Context, consent gate.Consent) (gate.Result, error) {
			// The offer itself has made the rule for the first kind.
			for _, kind := range kinds[1:] {
				if consent.Offer != "" {
					// Without the rule, the owner is only asked again.
					_ = g.config.Gate.Grant(g.config.Caller, *g.rule(kind, consent.Offer))
				}
			}
			for _, h := range writes {
				g.settle(h, protocol.Send, sentNews)
			}
			return gate.Result{}, nil
		},
	}
}

// summary says what the page wants, and why. It claims a cause only for a write that was traced to one.
func (h *heldWrite) summary(wants string) string {
	site, step := driver.Site(h.origin), strings.ToLower(h.action.Summary[:1])+h.action.Summary[1:]
	if h.traced {
		return fmt.Sprintf("Let the page on %s %s, as a result of the step: %s", site, wants, step)
	}
	return fmt.Sprintf("Let the page on %s %s, after the step: %s", site, wants, step)
}

func (g *Guard) offers(kinds []write.Kind) []gate.Offer {
	what := "this kind of write"
	if len(kinds) > 1 {
		what = "these kinds of write"
	}
	always := "Always allow " + what
	if g.config.Caller.Client == "" {
		always = "Allow " + what + " until the agent disconnects"
	}
	return []gate.Offer{
		{ID: leaseOffer, Label: "Allow " + what + " for the rest of this lease", Grant: g.rule(kinds[0], leaseOffer)},
		{ID: alwaysOffer, Label: always, Grant: g.rule(kinds[0], alwaysOffer)},
	}
}

func (g *Guard) rule(kind write.Kind, offer string) *gate.GrantSpec {
	rule := &gate.GrantSpec{Kind: RuleKind, Scope: kind.Key(), Label: fmt.Sprintf("Allow %s on %s", kind, driver.Site(kind.Origin))}
	if offer == leaseOffer {
		rule.Label, rule.While = rule.Label+", until the lease ends", g.config.Lease
	}
	return rule
}
