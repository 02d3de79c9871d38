package gate

import (
	"context"
	"fmt"
	"slices"
	"time"
)

type stage int

const (
	over stage = iota
	prompting
	rechecking
	working
)

// style is how a call behaves.
type style struct{ Leased, SlowRecheck, LongWork, OutlastsPause bool }

type modelCall struct {
	style
	number int
	caller *Caller
	folder string
	// target is the folder's version when the call was made.
	target int
	made   time.Time

	stage    stage
	offer    string
	void     bool
	entitled bool
	// under is the grant that covers the call, or that its approval made.
	under *modelGrant

	probe
}

func (c *modelCall) offers(id string) bool {
	return id == "" || id == "hour" || id == "always" || id == "lease" && c.Leased
}

// withdraw is the end of the call's right to start.
func (c *modelCall) withdraw() {
	if c.void = true; c.stage == prompting {
		c.stage = over
	}
}

func (c *modelCall) interrupt() {
	if c.stage == working {
		c.stage = over
	}
}

type modelGrant struct {
	// call made the grant.
	call                  int
	holder, folder, offer string
	expires               time.Time
}

func (g modelGrant) String() string {
	return describe(Grant{Holder: g.holder, Scope: g.folder, Kind: g.offer, Expires: g.expires, Label: fmt.Sprint(g.call)})
}

func describe(g Grant) string {
	return fmt.Sprint(g.Label, " ", g.Holder, " ", g.Scope, " ", g.Kind, " ", g.Expires.Unix())
}

type modelLease struct {
	ctx context.Context
	end context.CancelFunc
}

// model is the gate's rules, written a second time and with no concurrency.
type model struct {
	paused, unwritable bool
	callers            []*Caller
	calls              []*modelCall
	grants             []modelGrant
	denied             map[modelRequest]modelDenial
	leases             map[*Caller]*modelLease
	targets            map[string]int
}

// modelRequest is what makes two calls the same.
type modelRequest struct{ holder, folder string }

type modelDenial struct {
	prompt  string
	expires time.Time
}

func (c *modelCall) request() modelRequest { return modelRequest{c.caller.holder(), c.folder} }

func answersTo(caller *Caller, holder string) bool {
	return holder == caller.ID || holder == caller.Client
}

func (m *model) called(c *modelCall) {
	asking := 0
	for _, other := range m.calls {
		if other.caller == c.caller && other.stage == prompting {
			asking++
		}
	}
	m.calls = append(m.calls, c)
	switch {
	case m.paused, m.unwritable:
	case m.cover(c):
		c.run()
	case time.Now().Before(m.denied[c.request()].expires):
	case asking < maxPromptsPerCaller:
		c.stage = prompting
	}
}

func (m *model) cover(c *modelCall) bool {
	for _, g := range m.grants {
		if g.folder == c.folder && answersTo(c.caller, g.holder) {
			c.under = &g
			return true
		}
	}
	return false
}

func (c *modelCall) run() {
	if c.entitled = true; c.LongWork {
		c.stage = working
	}
}

func (m *model) answered(c *modelCall, answer Answer) {
	switch c.offer = answer.Offer; {
	case !answer.Allow && answer.Once:
		c.stage = over
	case !answer.Allow:
		m.denied[c.request()] = modelDenial{c.prompt, time.Now().Add(5 * time.Minute)}
		for _, same := range m.calls {
			if same.stage == prompting && same.request() == c.request() {
				same.stage = over
			}
		}
	case c.SlowRecheck:
		c.stage = rechecking
	default:
		m.recheckEnded(c)
	}
}

func (m *model) recheckEnded(c *modelCall) {
	if c.stage = over; c.void || m.unwritable || m.targets[c.folder] != c.target || c.under != nil && !slices.Contains(m.grants, *c.under) {
		return
	}
	c.run()
	grant := modelGrant{call: c.number, holder: c.caller.holder(), folder: c.folder, offer: c.offer}
	switch c.offer {
	case "":
		return
	case "hour":
		grant.expires = time.Now().Add(time.Hour)
	case "lease":
		grant.holder = c.caller.ID
	}
	m.grants, c.under = append(m.grants, grant), &grant
	for _, queued := range m.calls {
		if queued.stage == prompting && m.cover(queued) {
			m.answered(queued, Answer{Allow: true})
		}
	}
}

func (m *model) timePassed() {
	for _, c := range m.calls {
		if c.stage == prompting && time.Since(c.made) >= 5*time.Minute {
			c.stage = over
		}
	}
	m.grants = slices.DeleteFunc(m.grants, func(g modelGrant) bool { return g.offer == "hour" && time.Since(g.expires) >= 0 })
}

func (m *model) leaseEnded(caller *Caller) {
	delete(m.leases, caller)
	m.grants = slices.DeleteFunc(m.grants, func(g modelGrant) bool { return g.offer == "lease" && g.holder == caller.ID })
	for _, c := range m.calls {
		if c.caller == caller && c.Leased {
			c.withdraw()
			c.interrupt()
		}
	}
}

func (m *model) cutOff(caller *Caller) {
	m.leaseEnded(caller)
	for _, c := range m.calls {
		if c.caller == caller {
			c.withdraw()
		}
	}
}

func (m *model) halted(stop bool) {
	m.paused = true
	for _, c := range m.calls {
		if c.withdraw(); stop || !c.OutlastsPause {
			c.interrupt()
		}
	}
	for _, caller := range m.callers {
		if stop {
			m.cutOff(caller)
		}
	}
}

func (m *model) grantRevoked(revoked modelGrant) {
	m.grants = slices.DeleteFunc(m.grants, func(g modelGrant) bool { return g == revoked })
	for _, c := range m.calls {
		if c.under != nil && *c.under == revoked {
			c.interrupt()
		}
	}
}

func (m *model) dismissed(caller *Caller) {
	m.cutOff(caller)
	m.grants = slices.DeleteFunc(m.grants, func(g modelGrant) bool { return g.holder == caller.ID })
	for _, c := range m.calls {
		if c.caller == caller && caller.Client == "" {
			c.interrupt()
		}
	}
}

// revoked also ends the work of the holder's other connections, past and present.
func (m *model) revoked(holder string) {
	m.grants = slices.DeleteFunc(m.grants, func(g modelGrant) bool { return g.holder == holder })
	for _, caller := range m.callers {
		if !answersTo(caller, holder) {
			continue
		}
		m.cutOff(caller)
		for _, c := range m.calls {
			if c.caller.holder() == caller.holder() {
				c.interrupt()
			}
		}
	}
}
