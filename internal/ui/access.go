package ui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// revocable is a line of the Access screen: something that the owner can revoke.
type revocable struct{ id, title, facts string }

func openAccess(_ context.Context, a *app) screen {
	callers, grants, blocks, denials := kit.NewSlot(), kit.NewSlot(), kit.NewSlot(), kit.NewSlot()
	list := func(slot *kit.Slot, items []revocable, verb, none string) {
		slot.Follow(items, func() fyne.CanvasObject { return a.revocableList(items, verb, none) })
	}
	update := func(state owner.State) {
		var connected, granted, blocked, denied []revocable
		for _, caller := range state.Callers {
			connected = append(connected, revocable{caller.ID, caller.Name, describeCaller(caller, state)})
		}
		for _, grant := range state.Grants {
			facts := grant.HolderName + "  ·  since " + when(grant.Created)
			if !grant.Expires.IsZero() {
				facts += "  ·  until " + when(grant.Expires)
			}
			if grant.Blocks() {
				blocked = append(blocked, revocable{grant.ID, grant.Scope, facts})
			} else {
				granted = append(granted, revocable{grant.ID, grant.Label, facts})
			}
		}
		for _, denial := range state.Denials {
			until := "its lease ends"
			if !denial.Expires.IsZero() {
				until = when(denial.Expires)
			}
			denied = append(denied, revocable{denial.ID, denial.Summary, denial.CallerName + "  ·  refused without a prompt until " + until})
		}
		callers.Follow(connected, func() fyne.CanvasObject {
			if len(connected) > 0 {
				return a.revocableList(connected, "Revoke", "")
			}
			return kit.Card(explained("No agent is connected", "An agent appears here while its MCP client runs with Bridge added.",
				kit.NewButton(kit.Primary, "Add Bridge to a client", func() { a.open(setupPage) })))
		})
		list(grants, granted, "Revoke", "None. A grant appears here when you allow more than one request at a time, or remember a site.")
		list(blocks, blocked, "Unblock", "None. No agent can ask for a blocked site, or be given a tab on it.")
		list(denials, denied, "Take back", "None. An agent cannot repeat a request for five minutes after you deny it.")
	}
	section := func(title string, content ...fyne.CanvasObject) fyne.CanvasObject {
		return kit.Pad(3, 0, kit.Column(8, append([]fyne.CanvasObject{kit.Body(title).Bold()}, content...)...))
	}
	body := scrolling(
		section("Connected agents", callers.Container), section("Grants, remembered sites and rules", grants.Container),
		section("Blocked sites", blocks.Container, a.blockForm()), section("Recent denials", denials.Container),
	)
	return screen{headed("Access", kit.Hint("Revoking a grant ends what runs under it. Revoking an agent ends all its tabs, commands and jobs."), body), update}
}

func (a *app) blockForm() fyne.CanvasObject {
	entry := widget.NewEntry()
	entry.PlaceHolder = "A site to block, such as bank.example"
	entry.OnSubmitted = func(site string) {
		if strings.TrimSpace(site) != "" {
			a.perform(owner.Block.With(site))
			entry.SetText("")
		}
	}
	return kit.Row(8, kit.Grow(entry), kit.NewButton(kit.Plain, "Block", func() { entry.OnSubmitted(entry.Text) }))
}

func describeCaller(caller gate.CallerInfo, state owner.State) string {
	facts := []string{"Connected since " + when(caller.Since) + " (" + caller.Door + ")"}
	for _, l := range state.Leases {
		if l.Caller == caller.ID {
			facts = append(facts, "holds "+site(l.Origin))
		}
	}
	if caller.Note != "" {
		facts = append(facts, caller.Note)
	}
	return strings.Join(slices.Compact(facts), "  ·  ")
}

func (a *app) revocableList(items []revocable, verb, none string) fyne.CanvasObject {
	if len(items) == 0 {
		return kit.Card(kit.Hint(none))
	}
	rows := make([]fyne.CanvasObject, len(items))
	for i, h := range items {
		revoke := kit.NewButton(kit.Danger, verb, func() {
			a.perform(owner.Revoke.With(h.id))
		})
		rows[i] = explained(h.title, h.facts, revoke)
	}
	return ruled(rows...)
}

// explained is a row that names and explains the control at its end.
func explained(title, text string, control fyne.CanvasObject) fyne.CanvasObject {
	return kit.Row(16, kit.Grow(kit.Column(1, kit.Body(title).Bold(), kit.Hint(text))), control)
}

// ruled is a card with a line between its rows.
func ruled(rows ...fyne.CanvasObject) fyne.CanvasObject {
	var objects []fyne.CanvasObject
	for _, row := range rows {
		objects = append(objects, widget.NewSeparator(), row)
	}
	return kit.Card(objects[1:]...)
}
