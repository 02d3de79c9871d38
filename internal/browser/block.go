package browser

import (
	"strings"

	"bridge/internal/browser/driver"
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
