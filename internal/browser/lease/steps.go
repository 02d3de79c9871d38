package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/metrics"
	"bridge/internal/gate"
)

// Order is a change to a lease, frozen so that it can be put to the owner first.
type Order struct {
	Summary, Origin string
	Details         []gate.Detail
	// Widens is true if the order gives its holder more.
	Widens bool
	// Scope, if set, ends when the order no longer makes sense.
	Scope context.Context
	Run   func(context.Context) error
}

// Order prepares one of the owner's steps.
func (l *Lease) Order(step Step) (Order, error) {
	info := l.Info()
	tab := "the tab on " + driver.Site(info.Origin)
	holder := info.CallerName
	if holder == "" {
		holder = "the next caller"
	}
	order := func(widens bool, summary string, run func(context.Context) error) (Order, error) {
		return Order{Summary: summary, Origin: info.Origin, Widens: widens, Run: run}, nil
	}
	edit := func(edit func()) func(context.Context) error {
		return func(ctx context.Context) error { return l.change(ctx, func() error { edit(); return nil }) }
	}
	if info.OutOfReach && (step == TakeOver || step == OpenTab) {
		return Order{}, fmt.Errorf("%s is in a %s browser, which has no window to work in; watch it in Bridge's mirror, or detach it to stop the agent", tab, info.Route)
	}
	switch step {
	case Detach:
		return order(false, "Detach "+tab, func(context.Context) error { l.end(ErrDetached); return nil })
	case TakeOver:
		return order(false, "Take over "+tab, func(ctx context.Context) error { return l.TakeOver(ctx, "") })
	case OpenTab:
		return order(false, "Take over and show "+tab, func(ctx context.Context) error { return errors.Join(l.TakeOver(ctx, ""), l.Show(ctx)) })
	case DenyInteract:
		return order(false, "Make "+tab+" read-only", edit(func() { l.setRights(Rights{Logs: l.rights.Logs}) }))
	case DenyLogs:
		return order(false, "Stop the logs of "+tab, edit(func() { l.rights.Logs = false }))
	case AllowInteract:
		return order(true, "Let "+holder+" interact with "+tab, edit(func() { l.rights.Interact = true }))
	case AllowLogs:
		return order(true, "Let "+holder+" read the console and network log of "+tab, edit(func() { l.rights.Logs = true }))
	case Extend:
		return order(true, "Extend the lease of "+holder+" on "+tab, edit(func() { l.expires = l.table.deadline() }))
	case Continue:
		return l.continuation()
	}
	return Order{}, fmt.Errorf("there is no step %.40q", step)
}

// setRights replaces the rights. Routine clicks are a grant at the gate, which this ends.
func (l *Lease) setRights(rights Rights) {
	l.rights = rights
	l.routine.renew(l.ctx, errRightsChanged)
	l.scope.renew(l.ctx, errRightsChanged)
}

// Allow adds rights that the owner has just granted.
func (l *Lease) Allow(ctx context.Context, more Rights) error {
	err := l.change(ctx, func() error {
		l.rights.Interact, l.rights.Logs = l.rights.Interact || more.Interact, l.rights.Logs || more.Logs
		return nil
	})
	if err == nil && more.RoutineClicks {
		err = l.table.gate.Grant(l.Caller, l.RoutineTerms())
	}
	return err
}

// TakeOver hands the tab to the person. reason is the holder's, if it asked.
func (l *Lease) TakeOver(ctx context.Context, reason string) error {
	return l.change(ctx, func() error { l.takeOver(reason); return nil })
}

func (l *Lease) takeOver(reason string) {
	if l.state == Active || l.state == Paused {
		l.enter(TakenOver)
		l.reason = reason
		l.countIntervention()
	}
}

func (l *Lease) countIntervention() {
	l.table.counter.Count(l.origin, func(site *metrics.Site) { site.Interventions++ })
}

// Screen pauses the lease if any of these instruction-like passages is new to the owner.
func (l *Lease) Screen(passages []string) {
	errSeen := errors.New("nothing new")
	err := l.change(l.ctx, func() error {
		unseen := slices.DeleteFunc(slices.Clone(passages), func(passage string) bool { return l.cleared[passage] })
		if len(unseen) == 0 || l.state != Active {
			return errSeen
		}
		l.passages = unseen
		l.enter(Flagged)
		l.countIntervention()
		return nil
	})
	if err == nil {
		l.record("lease_pause", "The lease was paused on instruction-like page text")
	}
}

// continuation makes the lease Active again, on the origin that the tab is at now and no other.
func (l *Lease) continuation() (Order, error) {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	if l.continueLabel() == "" {
		if l.state == Outside {
			return Order{}, errors.New("the tab is not on a web site; go back in the browser first")
		}
		return Order{}, fmt.Errorf("the lease is %s, so there is nothing to continue", l.state)
	}
	if err := l.table.Leasable(l.origin); err != nil {
		return Order{}, err
	}
	origin, scope, passages := l.origin, l.scope.ctx, l.passages
	l.proposed = true
	order := Order{
		Summary: fmt.Sprintf("Let %s go on in the tab on %s", l.Caller.Name, driver.Site(origin)), Origin: origin, Widens: true, Scope: scope,
		Details: []gate.Detail{{Label: "Why it stopped", Value: l.cause()}},
	}
	if l.reason != "" {
		order.Details = append(order.Details, gate.Detail{Label: "It asked you to", Value: l.reason, FromCaller: true})
	}
	if l.state == Flagged {
		for _, passage := range passages {
			order.Details = append(order.Details, gate.Detail{Label: "The page says", Value: passage})
		}
	}
	order.Run = func(ctx context.Context) error {
		return l.change(ctx, func() error {
			if scope.Err() != nil || l.origin != origin {
				return fmt.Errorf("%w: the tab or its lease changed meanwhile; ask again", gate.ErrVoid)
			}
			if !slices.Contains(l.origins, origin) {
				l.origins = slices.Concat(l.origins, []string{origin})
				// Routine clicks were allowed with other sites in mind.
				l.routine.renew(l.ctx, errRightsChanged)
			}
			for _, passage := range passages {
				l.cleared[passage] = l.cleared[passage] || l.state == Flagged
			}
			l.enter(Active)
			return nil
		})
	}
	return order, nil
}

// Waiting returns the lease that a caller's request for a tab is about: its newest on that origin, or
// on any origin if none is given. A popup counts until the owner has been asked about it once.
// With routes, only leases on those count.
func (t *Table) Waiting(caller *gate.Caller, origin string, routes ...driver.Route) *Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	var newest *Lease
	for _, l := range t.live() {
		popup := l.Caller != nil && l.activated == 0
		switch {
		case l.Caller != caller, len(routes) > 0 && !slices.Contains(routes, l.Route()):
		case origin != "" && l.origin != origin && (popup || !slices.Contains(l.origins, origin)):
		case popup && !l.proposed:
			return l
		case (!popup || origin != "") && (newest == nil || l.activated > newest.activated):
			newest = l
		}
	}
	return newest
}
