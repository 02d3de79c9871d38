package ui

import (
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/lease"
	"bridge/internal/clip"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
)

// entry is a line of the tray menu. The zero entry is a separator.
type entry struct {
	label string
	// id is that of the request, the lease or the grant. With the label, it settles what the action does.
	id       string
	action   func(*app)
	children []entry
}

const quitLabel = "Quit"

func sameMenu(a, b []entry) bool {
	return slices.EqualFunc(a, b, func(x, y entry) bool { return x.label == y.label && x.id == y.id && sameMenu(x.children, y.children) })
}

func opens(page string) func(*app) { return func(a *app) { a.open(page) } }

// menuOf lays out the tray menu. The lines that come and go are below Pause and Stop, so those never move.
func menuOf(state owner.State) []entry {
	toggle := entry{label: "Pause", action: sends(owner.Pause)}
	if state.Paused {
		toggle = entry{label: "Resume", action: sends(owner.Resume)}
	}
	menu := []entry{{label: "Bridge: " + statusOf(state).line}, {}, toggle, {label: "Stop everything", action: sends(owner.Stop)}, {}}
	for _, prompt := range state.Approvals {
		menu = append(menu, entry{label: "Review: " + clip.Ellipsis(prompt.Summary, 72), id: prompt.ID, action: func(a *app) { a.dialog.raise(prompt.ID) }})
	}
	for _, grant := range state.Grants {
		if grant.FullControl() {
			menu = append(menu, fullControlEntry(grant))
		}
	}
	for _, l := range state.Leases {
		menu = append(menu, leaseEntry(l))
	}
	menu = append(menu, remoteEntries(state.Remote)...)
	if menu[len(menu)-1].label != "" {
		menu = append(menu, entry{})
	}
	return append(menu, entry{label: "Open Bridge", action: opens("")}, entry{label: quitLabel, action: func(a *app) { a.fyne.Quit() }})
}

func fullControlEntry(grant gate.Grant) entry {
	label := "Full control: " + clip.Ellipsis(grant.HolderName, 32)
	if !grant.Expires.IsZero() {
		label += " · until " + grant.Expires.Format("15:04")
	}
	return entry{label: label, children: []entry{{label: "Revoke", id: grant.ID, action: sends(owner.Revoke.With(grant.ID))}}}
}

func remoteEntries(status remote.Status) (entries []entry) {
	add := func(label string, full bool) {
		if full {
			label += " · full access"
		}
		entries = append(entries, entry{label: label, action: opens(remotePage)})
	}
	if status.Name != "" {
		_, text := remoteLabel(status.State)
		add("Remote: "+text, status.FullAccess)
	}
	for _, door := range status.Foreground {
		add("Remote: open from a terminal", door.FullAccess)
	}
	return entries
}

func leaseEntry(l lease.Info) entry {
	children := []entry{{label: "Show in Bridge", id: l.ID, action: func(a *app) {
		a.watched = l.ID
		a.open(browserPage)
	}}}
	for _, choice := range stepsOf(l) {
		children = append(children, entry{label: choice.label, action: sends(owner.Steer.With(owner.Steering{ID: l.ID, Command: choice.step}))})
	}
	label := fmt.Sprintf("%s · %s · %s", clip.Ellipsis(site(l.Origin), 48), clip.Ellipsis(holder(l), 32), timeLeft(l))
	if l.State != lease.Active {
		label += " · " + stateLabels[l.State].name
	}
	return entry{label: label, children: children}
}

// escapeMnemonics keeps a label as it is in a menu, where one character would otherwise mark a mnemonic and vanish.
func escapeMnemonics(label, system string) string {
	switch system {
	case "darwin":
		return label
	case "windows":
		return strings.ReplaceAll(label, "&", "&&")
	}
	return strings.ReplaceAll(label, "_", "__")
}
