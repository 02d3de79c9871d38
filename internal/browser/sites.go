package browser

import (
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/act"
	"bridge/internal/browser/driver"
	"bridge/internal/browser/lease"
)

// Block keeps every caller from a site, given by its name or by any address on it, and ends the leases that are there.
// It returns the site's origin, unless that could not be read.
func (p *Power) Block(site string) (origin string, err error) {
	if site = strings.TrimSpace(site); !strings.Contains(site, "://") {
		site = "https://" + strings.TrimPrefix(site, "*.")
	}
	if origin, err = driver.Origin(site); err != nil {
		return "", err
	}
	defer p.Leases.Sweep()
	return origin, p.gate.Block(origin)
}

// checkReach refuses a plan that follows a link to a blocked site, or acts on a site that its lease only reads.
func (p *Power) checkReach(held lease.Capability, plan *act.Plan) error {
	origins, links := plan.Reach()
	for _, link := range links {
		if err := p.gate.CheckSite(link); err != nil {
			return err
		}
	}
	for _, origin := range append(origins, plan.Origin(held.Origin)) {
		if origin != held.Origin && slices.Contains(held.Origins, origin) && held.Lease.LevelAt(origin) == lease.Read {
			return fmt.Errorf(`this lease is read-only on %s; call browser_open with that url and needs ["interact"]`, origin)
		}
	}
	return nil
}
