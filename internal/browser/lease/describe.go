package lease

import (
	"strconv"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/gate"
)

// Info describes the tab and its lease to the owner.
func (t *Tab) Info() Info {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	l, rights := t.Lease, t.rights()
	info := Info{
		ID: t.ID, Lease: l.ID, Route: l.Browser.Route(), OutOfReach: t.OutOfReach(), Origins: l.origins, Expires: l.expires,
		Rights: rights, Interact: rights.Level >= AskEachStep, RoutineClicks: rights.Level >= Browse,
		Tab: strconv.Itoa(t.number), Title: gate.Legible(t.title), Origin: gate.Legible(t.origin), State: t.state,
		Note: gate.Legible(t.note()), Continue: gate.Legible(t.continueLabel()), Passage: gate.Legible(strings.Join(t.passages, " … ")),
	}
	for _, origin := range l.origins {
		info.Levels = append(info.Levels, l.levelAt(origin))
	}
	if l.Caller != nil {
		info.Caller, info.CallerName = l.Caller.ID, l.Caller.Name
	}
	if t.outside() {
		info.State = Outside
	}
	return info
}

// TabInfo describes the tab as its driver does.
func (t *Tab) TabInfo() driver.TabInfo {
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	return driver.TabInfo{Browser: t.Lease.Browser, ID: t.number, Title: t.title, Origin: t.origin}
}

func (t *Tab) note() string {
	if t.reason != "" {
		return t.cause() + " In the agent's own words: " + strconv.Quote(t.reason)
	}
	return t.cause()
}

var causes = map[State]string{
	Paused:    "Bridge is paused. The agent gets nothing from the tab until you resume.",
	Offered:   "The next agent to ask is offered this tab.",
	TakenOver: "The tab is in your hands. The agent sees nothing of it until you hand it back.",
	Flagged:   "The page has text that reads like orders to an agent.",
	Outside:   "The tab left the granted sites, and is now back.",
	popup:     "A leased tab opened this one. The agent cannot see it.",
}

func (t *Tab) cause() string {
	if t.state == Outside && !t.onGrantedSite() {
		return "The tab left for " + driver.Site(t.origin) + ". The agent cannot see it."
	}
	return causes[t.state]
}

func (t *Tab) continueLabel() string {
	switch {
	case transitions[t.state][onGrant] != Active, t.origin == "":
		return ""
	case t.state == TakenOver:
		return "Hand back"
	case t.state == popup && t.onGrantedSite():
		return "Attach this tab too"
	case t.state == popup:
		return "Add " + driver.Site(t.origin) + " and attach this tab too"
	case t.onGrantedSite():
		return "Resume"
	}
	return "Add " + driver.Site(t.origin) + " and resume"
}
