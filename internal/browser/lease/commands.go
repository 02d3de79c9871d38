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

// Command is something that the owner does to a tab or to its lease.
type Command string

// The commands. Those from Continue on widen access.
const (
	// Detach ends the lease if given its first tab, and else removes that tab alone.
	Detach   Command = "detach"
	TakeOver Command = "take-over"
	// OpenTab is TakeOver that also brings the tab to the front.
	OpenTab  Command = "open-tab"
	DenyLogs Command = "deny-logs"
	// Continue makes a tab Active. Info.Continue says what that will mean.
	Continue  Command = "continue"
	Extend    Command = "extend"
	AllowLogs Command = "allow-logs"
)

// Change is a change to a lease, frozen so that it can be put to the owner first.
type Change struct {
	Summary, Origin string
	Details         []gate.Detail
	// Widens is true if the change gives the lease's caller more.
	Widens bool
	// Scope, if set, ends when the change no longer makes sense.
	Scope context.Context
	Run   func(context.Context) error
}

// Plan prepares one of the owner's commands.
func (t *Tab) Plan(command Command) (Change, error) {
	info, l := t.Info(), t.Lease
	tab, holder := "the tab on "+driver.Site(info.Origin), l.holder()
	plan := func(widens bool, summary string, run func(context.Context) error) (Change, error) {
		return Change{Summary: summary, Origin: info.Origin, Widens: widens, Run: run}, nil
	}
	update := func(change func() error) func(context.Context) error {
		return func(context.Context) error { return t.update(change) }
	}
	if info.OutOfReach && (command == TakeOver || command == OpenTab) {
		return Change{}, fmt.Errorf("%s is in a %s browser, which has no window to work in; watch it in Bridge's mirror, or detach it to stop the agent", tab, info.Route)
	}
	switch command {
	case Detach:
		return plan(false, "Detach "+tab, func(context.Context) error { t.detach(); return nil })
	case TakeOver:
		return plan(false, "Take over "+tab, func(context.Context) error { return t.TakeOver("") })
	case OpenTab:
		return plan(false, "Take over and show "+tab, func(ctx context.Context) error { return errors.Join(t.TakeOver(""), t.Handle.Show(ctx)) })
	case DenyLogs:
		return plan(false, "Stop the logs of "+tab, update(func() error { l.logs = false; return nil }))
	case AllowLogs:
		return plan(true, "Let "+holder+" read the console and network log of "+tab, update(func() error { l.logs = true; return nil }))
	case Extend:
		return plan(true, "Extend the lease of "+holder+" on "+tab, update(func() error { l.extend(); return nil }))
	case Continue:
		change, _, err := t.PlanContinue()
		return change, err
	}
	return Change{}, fmt.Errorf("there is no command %.40q for a lease", command)
}

func (t *Tab) detach() {
	if t.isFirst() {
		t.Lease.end(ErrDetached)
	}
	t.Remove(ErrDetached)
}

// isFirst reports whether the tab is the oldest that its lease still has.
func (t *Tab) isFirst() bool {
	tabs := t.table.Tabs()
	i := slices.IndexFunc(tabs, func(other *Tab) bool { return other.Lease == t.Lease })
	return i >= 0 && tabs[i] == t
}

// Allow adds rights that the owner has just granted on one of the lease's sites.
func (t *Tab) Allow(origin string, more Rights) error {
	l := t.Lease
	return t.update(func() error {
		if l.sites[origin] == nil {
			return errRightsChanged
		}
		if l.logs = l.logs || more.Logs; more.Level > l.levelAt(origin) {
			return l.setLevel(origin, more.Level)
		}
		return nil
	})
}

// PlanLevel prepares to put one of the lease's sites at a level.
func (t *Tab) PlanLevel(origin string, level Level) Change {
	l := t.Lease
	widens := level > l.LevelAt(origin)
	return Change{
		Summary: fmt.Sprintf("Put %s at %s in the tab on %s", l.holder(), level, driver.Site(origin)), Origin: origin, Widens: widens,
		Details: []gate.Detail{{Label: "It will be able to", Value: Rights{Level: level}.Describe()}},
		Run: func(context.Context) error {
			return t.update(func() error {
				switch had := l.levelAt(origin); {
				case l.sites[origin] == nil:
					return fmt.Errorf("%.100q is not one of the lease's sites", origin)
				case level > had && !widens:
					return errRightsChanged
				case level < had:
					l.voidWork()
				}
				return l.setLevel(origin, level)
			})
		},
	}
}

func (l *Lease) holder() string {
	if l.Caller == nil {
		return "the next caller"
	}
	return l.Caller.Name
}

// TakeOver hands the tab to the person. reason is the caller's, if it asked.
func (t *Tab) TakeOver(reason string) error {
	if err := t.edit(func() error { t.takeOver(reason); return nil }); err != nil {
		return err
	}
	return t.apply()
}

func (t *Tab) takeOver(reason string) {
	if t.fire(onTakeOver) {
		t.reason = reason
		t.unguardLater()
		t.countIntervention()
	}
}

func (t *Tab) countIntervention() {
	t.table.counter.Count(t.origin, func(site *metrics.Site) { site.Interventions++ })
}

// Flag stops the tab if any of these instruction-like passages is new to the owner.
func (t *Tab) Flag(passages []string) {
	t.table.mu.Lock()
	unseen := slices.DeleteFunc(slices.Clone(passages), func(passage string) bool { return t.Lease.cleared[passage] })
	flagged := len(unseen) > 0 && t.fire(onFlag)
	if flagged {
		t.passages = unseen
		t.countIntervention()
	}
	t.table.mu.Unlock()
	if flagged {
		t.table.changed()
		_ = t.apply()
		t.Lease.record("lease_pause", "The lease was paused on instruction-like page text")
	}
}

// PlanContinue prepares to make the tab Active, at the origin where it is now and no other. It also returns the
// rights that the lease will then have there: Browse and Edit were given for other sites, so a new site gets neither.
func (t *Tab) PlanContinue() (Change, Rights, error) {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	l, origin, scope := t.Lease, t.origin, t.scope.Context
	err := t.table.Leasable(origin)
	switch {
	case t.outside() && origin == "":
		err = errors.New("the tab is not on a web site; go back in the browser first")
	case t.continueLabel() == "":
		err = fmt.Errorf("the lease is %s, so there is nothing to continue", t.state)
	}
	if err != nil {
		return Change{}, Rights{}, err
	}
	t.proposed = true
	rights := t.rights()
	change := Change{
		Summary: fmt.Sprintf("Let %s go on in the tab on %s", l.Caller.Name, driver.Site(origin)), Origin: origin, Widens: true, Scope: scope,
		Details: []gate.Detail{{Label: "Why it stopped", Value: t.cause()}},
	}
	if !t.onGrantedSite() {
		rights.Level = min(rights.Level, AskEachStep)
		change.Details = append(change.Details, gate.Detail{Label: "The lease's sites will be", Value: driver.Sites(append(slices.Clip(l.origins), origin))})
	}
	if t.reason != "" {
		change.Details = append(change.Details, gate.Detail{Label: "It asked you to", Value: t.reason, FromCaller: true})
	}
	for _, passage := range t.passages {
		change.Details = append(change.Details, gate.Detail{Label: "The page says", Value: passage})
	}
	change.Run = func(context.Context) error {
		return t.update(func() error {
			if scope.Err() != nil || t.origin != origin {
				return fmt.Errorf("%w: the tab or its lease changed meanwhile; ask again", gate.ErrVoid)
			}
			if !t.onGrantedSite() {
				if err := l.setLevel(origin, rights.Level); err != nil {
					return err
				}
			}
			for _, passage := range t.passages {
				l.cleared[passage] = true
			}
			t.fire(onGrant)
			return nil
		})
	}
	return change, rights, nil
}
