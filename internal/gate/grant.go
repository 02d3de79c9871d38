package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bridge/internal/timing"
)

// Terms say what a standing grant covers. Kind and Scope mean something only to the power that wrote them.
type Terms struct {
	Kind  string
	Scope string
	// Label describes the grant to the owner: "Routine clicks on shop.example".
	Label string
	// For is how long the grant lasts. Zero means until it is revoked.
	For time.Duration
	// While, if set, ties the grant to one connection and ends it with that context.
	While context.Context
}

// Grant is a standing permission of one caller.
type Grant struct {
	ID         string    `json:"id"`
	Holder     string    `json:"caller"`
	HolderName string    `json:"callerName"`
	Kind       string    `json:"kind"`
	Scope      string    `json:"scope"`
	Label      string    `json:"label"`
	Created    time.Time `json:"created"`
	Expires    time.Time `json:"expires,omitzero"`
	while      context.Context
	saved      bool
}

func (grant Grant) lapsed() bool {
	return grant.while != nil && grant.while.Err() != nil || !grant.Expires.IsZero() && timing.Passed(grant.Expires)
}

// Grant gives a caller a standing grant. Only the owner's decision may lead here.
func (g *Gate) Grant(caller *Caller, terms Terms) error {
	grant := Grant{
		ID: "g" + newID(), Holder: caller.ID, HolderName: caller.Name,
		Kind: terms.Kind, Scope: terms.Scope, Label: Legible(terms.Label), Created: time.Now(), while: terms.While,
	}
	if terms.For > 0 {
		grant.Expires = grant.Created.Add(terms.For)
		time.AfterFunc(terms.For, g.changed)
	}
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case terms.While != nil:
		context.AfterFunc(terms.While, g.changed)
	case caller.Client != "":
		grant.Holder, grant.saved = caller.Client, true
		if err := g.saveGrant(grant); err != nil {
			return err
		}
	}
	if !caller.gone || grant.Holder != caller.ID {
		g.grants = append(g.grants, grant)
	}
	return nil
}

// Grants returns the live grants, oldest first.
func (g *Gate) Grants() []Grant {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool {
		lapsed := grant.lapsed()
		if lapsed {
			// Otherwise a clock that is set back would revive it at the next start.
			_ = g.forgetGrant(grant)
		}
		return lapsed
	})
	return append([]Grant{}, g.grants...)
}

func (g *Gate) covering(caller *Caller, question *Question) *Grant {
	if question.CoveredBy == nil {
		return nil
	}
	for _, grant := range g.Grants() {
		if caller.Holds(grant) && question.CoveredBy(grant) {
			return &grant
		}
	}
	return nil
}

// Revoke takes back one grant, or every grant of one caller or client, and ends that caller's leases,
// prompts and jobs. It returns the caller's name.
func (g *Gate) Revoke(id string) (string, error) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	var name, holder string
	revoked := func(grant Grant) bool { return grant.ID == id }
	if i := slices.IndexFunc(g.grants, revoked); i >= 0 {
		name, holder = g.grants[i].HolderName, g.grants[i].Holder
	} else if i := slices.IndexFunc(g.callers, func(c *Caller) bool { return c.ID == id }); i >= 0 {
		name, holder, revoked = g.callers[i].Name, g.callers[i].holder(), g.callers[i].Holds
	} else if client, found := g.db.ClientName(id); found {
		name, holder, revoked = client, id, func(grant Grant) bool { return grant.Holder == id }
	} else {
		return "", fmt.Errorf(`no grant or caller has the id %q; "bridge grants" lists them`, id)
	}
	for _, caller := range g.callers {
		if caller.Holds(Grant{Holder: holder}) {
			caller.access.renew(ErrRevoked)
			g.endWork(ErrRevoked, func(other string) bool { return other == caller.holder() })
		}
	}
	g.endWork(ErrRevoked, func(other string) bool { return other == holder })
	var failure error
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool {
		if !revoked(grant) {
			return false
		}
		if err := g.forgetGrant(grant); err != nil {
			failure = fmt.Errorf(`the grant has ended, but would return after a restart: %w`, err)
		}
		return true
	})
	return name, failure
}
