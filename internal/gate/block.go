package gate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

// A blocked site is stored and listed among the grants, under a holder that no caller has. These never change.
const (
	kindBlock   = "browser.block"
	blockHolder = "everyone"
)

// ErrBlocked marks the refusal of a site that the owner has blocked.
var ErrBlocked = errors.New("the site is blocked")

// Blocks reports whether the entry is a blocked site, which is then its Scope.
func (grant Grant) Blocks() bool { return grant.Kind == kindBlock }

// site is a host with all its subdomains, on one port or, if that is empty, on any.
type site struct{ host, port string }

func siteOf(address string) site {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return site{}
	}
	host, _ := idna.Lookup.ToASCII(parsed.Hostname())
	return site{strings.TrimSuffix(strings.ToLower(host), "."), parsed.Port()}
}

func (s site) covers(other site) bool {
	return strings.HasSuffix("."+other.host, "."+s.host) && cmp.Or(s.port, other.port) == other.port
}

// Block keeps every caller from an origin's host and its subdomains, over HTTP and HTTPS, and denies
// the requests that wait for it. An origin that names a port blocks only that port.
func (g *Gate) Block(origin string) error {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	_, name, _ := strings.Cut(origin, "://")
	if slices.ContainsFunc(g.grants, func(grant Grant) bool { return grant.Blocks() && grant.Scope == name }) {
		return nil
	}
	block := Grant{
		ID: "g" + newID(), Holder: blockHolder, HolderName: "Every agent", Kind: kindBlock, Scope: name,
		Label: Legible("Nothing on " + name + ", which is blocked"), Created: time.Now(), saved: true,
	}
	g.grants = append(g.grants, block)
	for _, w := range g.inbox {
		if err := g.checkSite(w.prompt.Site); err != nil {
			w.close(err)
		}
	}
	if err := g.saveGrant(block); err != nil {
		return fmt.Errorf("%s is blocked, but would not stay so after a restart: %w", name, err)
	}
	return nil
}

// Unblock lifts the block with that id. Only the owner's decision may lead here.
func (g *Gate) Unblock(id string) error {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.dropGrants(func(grant Grant) bool { return grant.Blocks() && grant.ID == id })
}

// CheckSite refuses an address on a blocked site.
func (g *Gate) CheckSite(address string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.checkSite(address)
}

func (g *Gate) checkSite(address string) error {
	for _, grant := range g.grants {
		if grant.Blocks() && siteOf("//"+grant.Scope).covers(siteOf(address)) {
			return Mark(fmt.Errorf("the owner has blocked %s for every agent; only they can unblock it, in Access", grant.Scope), ErrBlocked)
		}
	}
	return nil
}
