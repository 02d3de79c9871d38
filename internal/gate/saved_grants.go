package gate

import (
	"database/sql"
	"fmt"
	"os"
	"time"
)

// endedFolder holds an empty file for each saved grant that has ended. Such a file can be made when the
// disk is full or the database is damaged, and still counts when the database goes back to an earlier state.
const endedFolder = "ended-grants"

func (g *Gate) saveGrant(grant Grant) error {
	expires := sql.NullInt64{Int64: grant.Expires.UnixMilli(), Valid: !grant.Expires.IsZero()}
	_, err := g.db.Exec("INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		grant.ID, grant.Holder, grant.HolderName, grant.Kind, grant.Scope, grant.Label, grant.Created.UnixMilli(), expires)
	if err != nil {
		return fmt.Errorf("save the grant: %w", g.db.Explain(err))
	}
	return nil
}

// forgetGrant keeps a grant from coming back at the next start. It fails only if both ways to do so fail.
func (g *Gate) forgetGrant(grant Grant) error {
	if !grant.saved {
		return nil
	}
	marking := os.WriteFile(g.home.Path(endedFolder, grant.ID), nil, 0o600)
	if _, err := g.db.Exec("DELETE FROM grants WHERE id = ?", grant.ID); err != nil && marking != nil {
		return g.db.Explain(err)
	}
	return nil
}

func (g *Gate) loadGrants() error {
	// A timed grant from the future means that the clock was set back, and so that its time left is not known.
	now := time.Now()
	_, err := g.db.Exec("DELETE FROM grants WHERE expires <= ?1 OR expires IS NOT NULL AND created > ?1", now.UnixMilli())
	if err == nil {
		err = os.MkdirAll(g.home.Path(endedFolder), 0o700)
	}
	if err == nil {
		err = g.readGrants(now)
	}
	return g.db.Explain(err)
}

func (g *Gate) readGrants(now time.Time) error {
	rows, err := g.db.Query("SELECT id, holder, holder_name, kind, scope, label, created, expires FROM grants ORDER BY created")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		grant := Grant{saved: true}
		var created int64
		var expires sql.NullInt64
		if err := rows.Scan(&grant.ID, &grant.Holder, &grant.HolderName, &grant.Kind, &grant.Scope, &grant.Label, &created, &expires); err != nil {
			return err
		}
		if _, err := os.Stat(g.home.Path(endedFolder, grant.ID)); err == nil {
			continue
		}
		grant.Created = time.UnixMilli(created)
		if expires.Valid {
			// Counting from now gives the deadline a reading of the clock that cannot be set back.
			grant.Expires = now.Add(time.UnixMilli(expires.Int64).Sub(now))
		}
		g.grants = append(g.grants, grant)
	}
	return rows.Err()
}
