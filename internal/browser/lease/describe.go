package lease

import (
	"slices"
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
)

// Info describes the lease to the owner.
func (l *Lease) Info() Info {
	routine := slices.ContainsFunc(l.table.gate.Grants(), l.IsRoutineGrant)
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	info := Info{
		ID: l.ID, Route: l.Route(), Tab: strconv.Itoa(l.tab), Title: gate.Legible(l.title), Origin: gate.Legible(l.origin), Origins: l.origins,
		Rights: l.rights, State: l.state, Note: gate.Legible(l.note()), Continue: gate.Legible(l.continueLabel()), Expires: l.expires,
		OutOfReach: l.OutOfReach(),
	}
	if l.Caller != nil {
		info.Caller, info.CallerName, info.RoutineClicks = l.Caller.ID, l.Caller.Name, routine
	}
	if l.state == Flagged {
		info.Passage = gate.Legible(strings.Join(l.passages, " … "))
	}
	return info
}

// TabInfo describes the leased tab.
func (l *Lease) TabInfo() driver.TabInfo {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	return driver.TabInfo{Browser: l.browser, ID: l.tab, Title: l.title, Origin: l.origin}
}

func (l *Lease) note() string {
	if l.reason != "" {
		return l.cause() + " In the agent's own words: " + strconv.Quote(l.reason)
	}
	return l.cause()
}

func (l *Lease) cause() string {
	switch {
	case l.state == Active:
		return ""
	case l.state == Paused:
		return "Bridge is paused. The agent gets nothing from the tab until you resume."
	case l.state == Offered:
		return "The next agent to ask is offered this tab."
	case l.state == TakenOver:
		return "The tab is in your hands. The agent sees nothing of it until you hand it back."
	case l.state == Flagged:
		return "The page has text that reads like orders to an agent."
	case l.activated == 0:
		return "A leased tab opened this one. The agent cannot see it."
	case slices.Contains(l.origins, l.origin):
		return "The tab left the granted sites, and is now back."
	}
	return "The tab left for " + driver.Site(l.origin) + ". The agent cannot see it."
}

func (l *Lease) continueLabel() string {
	switch {
	case l.state == Active, l.state == Paused, l.state == Offered, l.origin == "":
		return ""
	case l.state == TakenOver:
		return "Hand back"
	case l.activated == 0:
		return "Attach this tab too"
	case slices.Contains(l.origins, l.origin):
		return "Resume"
	}
	return "Add " + driver.Site(l.origin) + " and resume"
}

// Describe says in plain words what a holder of these rights can do.
func (r Rights) Describe() string {
	text := "Read the page, with secrets hidden."
	switch {
	case r.RoutineClicks:
		text += " Type, scroll and make routine clicks. Submitting, sending, paying and deleting still ask you."
	case r.Interact:
		text += " Type and scroll. Each click asks you."
	}
	if r.Logs {
		text += " Read its console and network log."
	}
	return text
}
