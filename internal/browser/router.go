package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
)

// The routes that lease no tab: the caller is told what to use instead.
const (
	routeAPI     driver.Route = "api"
	routeDesktop driver.Route = "desktop"
)

// A rule gives the routes for a kind of work, best first. The first that is available is taken,
// and if the owner then says no, that is the end of it.
type rule struct {
	needs  []string
	routes []driver.Route
}

// The first rule that names one of a caller's needs applies, or else the last.
var rules = []rule{
	{needs: []string{"geo", "proxy", "unattended", "scale"}, routes: []driver.Route{driver.Remote}},
	{needs: []string{"test", "untrusted", "isolated", "parallel"}, routes: []driver.Route{driver.Headless, driver.Remote}},
	{routes: []driver.Route{routeAPI, driver.Attached, driver.Headless, driver.Remote, routeDesktop}},
}

// These needs are not met by a tab that the caller has already.
var needsOfANewTab = []string{"isolated", "parallel", "scale"}

var reasons = map[driver.Route]string{
	routeAPI:        "the owner listed a better way in for this site",
	driver.Attached: "the owner's own tab",
	driver.Headless: "a throw-away local browser, signed in to nothing",
	driver.Remote:   "the provider's browser, signed in to nothing",
	routeDesktop:    "no browser can be driven",
}

var (
	// errUnavailable marks the failure of a route after which the next may be tried.
	errUnavailable = errors.New("the route is unavailable")
	errUnlisted    = errors.New("the owner listed nothing for the site")
)

// chooseRoutes narrows a call to the routes that may serve it.
func (c *openCall) chooseRoutes(route string, needs []string) error {
	chosen := rules[len(rules)-1]
	for _, r := range slices.Backward(rules) {
		if i := slices.IndexFunc(needs, func(need string) bool { return slices.Contains(r.needs, need) }); i >= 0 {
			chosen, c.because = r, []string{fmt.Sprintf("you need %q", needs[i])}
		}
	}
	c.routes = chosen.routes
	c.newTab = slices.ContainsFunc(needs, func(need string) bool { return slices.Contains(needsOfANewTab, need) })
	switch named := driver.Route(strings.ToLower(strings.TrimSpace(route))); named {
	case "", "auto":
	case driver.Attached, driver.Headless, driver.Remote:
		if !slices.Contains(chosen.routes, named) {
			return fmt.Errorf("%s, which route %q cannot give; leave route out", c.because[0], named)
		}
		c.routes, c.because = []driver.Route{named}, []string{"you asked for it"}
	default:
		return errors.New(`route must be "auto", "attached", "headless" or "remote"`)
	}
	return nil
}

// routeWords are the needs that choose a route.
func routeWords() (words []string) {
	for _, r := range rules {
		words = append(words, r.needs...)
	}
	return words
}

// explain names a route and why it was taken.
func (c openCall) explain(route driver.Route) string {
	return fmt.Sprintf("route: %s (%s)", route, strings.Join(append([]string{reasons[route]}, c.because...), "; "))
}

// route plans the request on the first of the call's routes that is available.
func (p *Power) route(ctx context.Context, c openCall) (*gate.Request, error) {
	var obstacles []error
	for _, route := range c.routes {
		request, err := p.planOn(ctx, c, route)
		switch {
		case err == nil:
			return request, p.routeLocks.take(c.caller, route, request)
		case errors.Is(err, errUnlisted):
			continue
		// Only the owner's browser has a page to offer without an address.
		case !errors.Is(err, errUnavailable), c.url == "":
			return nil, err
		}
		obstacles, c.because = append(obstacles, err), append(c.because, string(route)+" is unavailable")
	}
	return nil, errors.Join(obstacles...)
}

func (p *Power) planOn(ctx context.Context, c openCall, route driver.Route) (*gate.Request, error) {
	switch route {
	case routeAPI:
		return p.adviseListed(c)
	case driver.Attached:
		return p.askForOwnTab(ctx, c)
	case driver.Headless:
		return p.askForScratchTab(c, route, p.headlessBrowser)
	case driver.Remote:
		return p.askForScratchTab(c, route, p.remoteBrowser)
	default:
		return c.advise(routeDesktop, "open it with machine_open, then use machine_screenshot and machine_input"), nil
	}
}

// adviseListed passes on the owner's entry for the site. The longest host that fits counts.
func (p *Power) adviseListed(c openCall) (*gate.Request, error) {
	settings, _ := p.settings.Load()
	address, _ := url.Parse(c.origin)
	use, longest := "", 0
	for _, site := range settings.Sites {
		origin, err := driver.Origin("https://" + site.Host)
		host := "." + driver.Site(origin)
		if err == nil && len(host) > longest && (strings.HasSuffix("."+address.Host, host) || strings.HasSuffix("."+address.Hostname(), host)) {
			use, longest = site.Use, len(host)
		}
	}
	if use == "" {
		return nil, errUnlisted
	}
	return c.advise(routeAPI, "use "+use+`. If that cannot do the job, call browser_open again with route "attached" or "headless"`), nil
}

func (c openCall) advise(route driver.Route, next string) *gate.Request {
	return &gate.Request{
		Summary: "Ask how to reach " + driver.Site(c.origin), Target: c.origin,
		Run: func(context.Context, gate.Consent) (gate.Result, error) {
			return gate.Result{Text: c.explain(route) + "\nNo tab was opened.\nNext: " + next + "."}, nil
		},
	}
}
