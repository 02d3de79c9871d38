package gate

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"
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
}

func (grant Grant) lapsed(now time.Time) bool {
	return grant.while != nil && grant.while.Err() != nil || !grant.Expires.IsZero() && !now.Before(grant.Expires)
}

// Grant gives a caller a standing grant. Only the owner's decision may lead here.
func (g *Gate) Grant(caller *Caller, terms Terms) error {
	grant := Grant{
		ID: "g" + newID(), Holder: caller.ID, HolderName: caller.Name,
		Kind: terms.Kind, Scope: terms.Scope, Label: Legible(terms.Label), Created: time.Now().Round(0), while: terms.While,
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
		grant.Holder = caller.Client
		expires := sql.NullInt64{Int64: grant.Expires.UnixMilli(), Valid: terms.For > 0}
		_, err := g.db.Exec("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			grant.ID, grant.Holder, grant.HolderName, grant.Kind, grant.Scope, grant.Label, grant.Created.UnixMilli(), expires)
		if err != nil {
			return fmt.Errorf(`save the grant: %w; run "bridge doctor"`, err)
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
	now := time.Now()
	g.grants = slices.DeleteFunc(g.grants, func(grant Grant) bool { return grant.lapsed(now) })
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
		if _, err := g.db.Exec("DELETE FROM grants WHERE id = ?", grant.ID); err != nil {
			failure = fmt.Errorf(`the grant has ended, but would return after a restart: %w; run "bridge doctor"`, err)
		}
		return true
	})
	return name, failure
}

func (g *Gate) loadGrants() error {
	if _, err := g.db.Exec("DELETE FROM grants WHERE expires <= ?", time.Now().UnixMilli()); err != nil {
		return err
	}
	rows, err := g.db.Query("SELECT id, holder, holder_name, kind, scope, label, created, expires FROM grants ORDER BY created")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var grant Grant
		var created int64
		var expires sql.NullInt64
		if err := rows.Scan(&grant.ID, &grant.Holder, &grant.HolderName, &grant.Kind, &grant.Scope, &grant.Label, &created, &expires); err != nil {
			return err
		}
		grant.Created = time.UnixMilli(created)
		if expires.Valid {
			grant.Expires = time.UnixMilli(expires.Int64)
		}
		g.grants = append(g.grants, grant)
	}
	return rows.Err()
}
