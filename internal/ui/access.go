package ui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

// revocable is a line of the Access screen: something that the owner can revoke.
type revocable struct{ id, title, facts string }

func openAccess(_ context.Context, a *app) screen {
	body := kit.NewSlot()
	update := func(state owner.State) {
		callers, grants := make([]revocable, len(state.Callers)), make([]revocable, len(state.Grants))
		for i, caller := range state.Callers {
			callers[i] = revocable{caller.ID, caller.Name, describeCaller(caller, state)}
		}
		for i, grant := range state.Grants {
			facts := grant.HolderName + "  ·  since " + when(grant.Created)
			if !grant.Expires.IsZero() {
				facts += "  ·  until " + when(grant.Expires)
			}
			grants[i] = revocable{grant.ID, grant.Label, facts}
		}
		denials := make([]revocable, len(state.Denials))
		for i, denial := range state.Denials {
			denials[i] = revocable{denial.ID, denial.Summary, denial.CallerName + "  ·  refused without a prompt until " + when(denial.Expires)}
		}
		body.Follow([][]revocable{callers, grants, denials}, func() fyne.CanvasObject {
			if len(callers)+len(grants)+len(denials) == 0 {
				return kit.Empty(theme.AccountIcon(), "No agent is connected", "An agent appears here while its MCP client runs with Bridge added.",
					kit.NewButton(kit.Primary, "Add Bridge to a client", func() { a.open(setupPage) }))
			}
			return scrolling(
				kit.Body("Connected agents").Bold(), a.revocableList(callers, "Revoke", "No agent is connected."),
				kit.Pad(2, 0, kit.Column(0)),
				kit.Body("Standing grants").Bold(), a.revocableList(grants, "Revoke", "None. A grant appears here when you allow more than one request at a time."),
				kit.Pad(2, 0, kit.Column(0)),
				kit.Body("Recent denials").Bold(), a.revocableList(denials, "Take back", "None. An agent cannot repeat a request for five minutes after you deny it."),
			)
		})
	}
	return screen{headed("Access", kit.Hint("Revoking a grant ends what runs under it. Revoking an agent ends all its tabs, commands and jobs."), body.Container), update}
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
