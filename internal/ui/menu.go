package ui

import (
	"fmt"
	"strings"

	"bridge/internal/browser/lease"
	"bridge/internal/clip"
	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
)

// command is what a menu entry does.
type command int

const (
	nothing command = iota
	pause
	resume
	stopAll
	review
	watch
	steer
	revoke
	openWindow
	showRemote
	quit
)

// entry is a line of the tray menu, as plain data so that two menus can be compared. The zero entry is a separator.
type entry struct {
	label   string
	command command
	// id is that of the request, the lease or the grant.
	id       string
	step     lease.Command
	children []entry
}

// menuOf lays out the tray menu. The lines that come and go are below Pause and Stop, so those never move.
func menuOf(state owner.State) []entry {
	toggle := entry{label: "Pause", command: pause}
	if state.Paused {
		toggle = entry{label: "Resume", command: resume}
	}
	menu := []entry{{label: "Bridge: " + statusOf(state).line}, {}, toggle, {label: "Stop everything", command: stopAll}, {}}
	for _, prompt := range state.Approvals {
		menu = append(menu, entry{label: "Review: " + clip.Ellipsis(prompt.Summary, 72), command: review, id: prompt.ID})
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
	return append(menu, entry{label: "Open Bridge", command: openWindow}, entry{label: "Quit", command: quit})
}

func fullControlEntry(grant gate.Grant) entry {
	label := "Full control: " + clip.Ellipsis(grant.HolderName, 32)
	if !grant.Expires.IsZero() {
		label += " · until " + grant.Expires.Format("15:04")
	}
	return entry{label: label, children: []entry{{label: "Revoke", command: revoke, id: grant.ID}}}
}

func remoteEntries(status remote.Status) (entries []entry) {
	add := func(label string, full bool) {
		if full {
			label += " · full access"
		}
		entries = append(entries, entry{label: label, command: showRemote})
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
	children := []entry{{label: "Show in Bridge", command: watch, id: l.ID}}
	for _, choice := range stepsOf(l) {
		children = append(children, entry{label: choice.label, command: steer, id: l.ID, step: choice.step})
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
