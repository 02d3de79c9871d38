package lease

import (
	"errors"
	"slices"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
	"bridge/internal/timing"
)

var errRightsChanged = errors.New("the owner changed this lease; try again")

// Browse and Edit are grants at the gate, where the owner sees them among the others,
// and can give or revoke one without the lease being told.
var grantKinds = map[Level]string{Browse: "routine-clicks", Edit: "edits"}

// site is what a lease allows on one of its origins.
type site struct {
	// interacts is true from AskEachStep up.
	interacts bool
	// offered is the level while the tab is Offered, when nobody can hold a grant yet.
	offered Level
	// granting bounds the site's grants.
	granting timing.Renewable
	// left is the level at which the lease's last tab was released or closed, and so at which its late writes are judged.
	left Level
}

// LevelAt returns the level of one of the lease's sites, and Read for any other. It still answers after the lease has ended.
func (l *Lease) LevelAt(origin string) Level {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	return l.levelAt(origin)
}

func (l *Lease) levelAt(origin string) Level {
	s := l.sites[origin]
	switch {
	case s == nil || !s.interacts:
		return Read
	case l.Caller == nil:
		return s.offered
	}
	level := max(AskEachStep, s.left)
	for _, grant := range l.table.gate.Grants() {
		level = max(level, l.levelGiven(grant, origin))
	}
	return level
}

func (l *Lease) levelGiven(grant gate.Grant, origin string) Level {
	for level, kind := range grantKinds {
		if grant.Kind == kind && grant.Scope == l.ID+" "+origin {
			return level
		}
	}
	return Read
}

// rights returns what the lease allows on the site that the tab is on, or if it has left them, on the first.
func (t *Tab) rights() Rights {
	l, origin := t.Lease, t.origin
	if !t.onGrantedSite() {
		origin = l.origins[0]
	}
	return Rights{Level: l.levelAt(origin), Logs: l.logs}
}

// interacts reports whether any site is above Read.
func (l *Lease) interacts() bool {
	return slices.ContainsFunc(l.origins, func(origin string) bool { return l.sites[origin].interacts })
}

// setSites replaces the lease's sites and rights.
func (l *Lease) setSites(origins []string, rights Rights) (err error) {
	for _, s := range l.sites {
		s.granting.End(errRightsChanged)
	}
	l.origins, l.sites, l.logs = nil, map[string]*site{}, rights.Logs
	for _, origin := range origins {
		err = errors.Join(err, l.setLevel(origin, rights.Level))
	}
	l.voidWork()
	return err
}

// setLevel gives a site its level, and adds it to the lease if it is new.
func (l *Lease) setLevel(origin string, level Level) error {
	if l.sites[origin] == nil {
		l.origins, l.sites[origin] = append(slices.Clip(l.origins), origin), &site{}
	}
	s := l.sites[origin]
	s.interacts = level > Read
	s.granting.Renew(l.ctx, errRightsChanged)
	switch {
	case l.Caller == nil:
		s.offered = level
	case level >= Browse:
		return l.table.gate.Grant(l.Caller, l.levelGrant(origin, level))
	}
	return nil
}

// voidWork ends what was asked or running under rights that have been taken away.
func (l *Lease) voidWork() {
	for _, tab := range l.tabs {
		tab.scope.Renew(tab.ctx, errRightsChanged)
	}
}

// keepLevels notes the levels before the lease's end takes its grants away.
func (l *Lease) keepLevels() {
	for origin, s := range l.sites {
		s.left = l.levelAt(origin)
	}
}

func (l *Lease) levelGrant(origin string, level Level) gate.GrantSpec {
	label := level.String() + " in the tab on " + driver.Site(origin) + ", until its lease ends"
	return gate.GrantSpec{Kind: grantKinds[level], Scope: l.ID + " " + origin, Label: label, While: l.sites[origin].granting.Context}
}

// BrowseOffers offers to raise a site to Browse. There is no offer for a site that the lease only reads, or does not have.
func (l *Lease) BrowseOffers(origin string) []gate.Offer {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	if l.levelAt(origin) != AskEachStep {
		return nil
	}
	return []gate.Offer{{ID: "routine", Label: "Allow, and let it Browse: ask only before changes", Grant: new(l.levelGrant(origin, Browse))}}
}

// Browses returns the test for a grant that puts a site of this lease at Browse or above.
func (l *Lease) Browses(origin string) func(gate.Grant) bool {
	return func(grant gate.Grant) bool { return l.levelGiven(grant, origin) >= Browse }
}
