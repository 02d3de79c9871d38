package ui

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/browser/lease"
	"bridge/internal/gate"
	"bridge/internal/owner"
)

func (b *bench) askedForATab() fyne.Window {
	b.show(owner.State{Approvals: []gate.Prompt{{
		ID: "a", Site: "https://shop.example", Expires: time.Now().Add(time.Minute),
		Levels: &gate.Levels{Choices: []gate.Level{{Label: "Read", Offer: "read", Lasting: "remember-read"}, {Label: "Browse", Lasting: "remember-routine"}}},
	}}})
	return b.dialog.window
}

func TestAllowTakesTheChosenLevel(t *testing.T) {
	for _, c := range []struct {
		level    string
		remember bool
		want     string
	}{{"Browse", false, "approve a"}, {"Read", false, "approve a read"}, {"Browse", true, "approve a remember-routine"}, {"Read", true, "approve a remember-read"}} {
		onBench(t, func(b *bench) {
			window := b.askedForATab()
			b.wait(guard)
			click(b.button(window, c.level))
			findAll[*widget.Check](window.Content())[0].SetChecked(c.remember)
			b.expect()
			click(b.button(window, "Allow"))
			b.expect(c.want)
		})
	}
}

func TestSitesAreBlockedFromThePromptAndFromAccess(t *testing.T) {
	onBench(t, func(b *bench) {
		block := b.button(b.askedForATab(), "Block site")
		click(block)
		b.expect()
		b.wait(guard)
		click(block)
		b.expect("block https://shop.example")

		b.open("Access")
		b.show(owner.State{Grants: []gate.Grant{{ID: "g1", Kind: "browser.block", Scope: "shop.example"}, {ID: "g2", Kind: "browser.rule"}}})
		findAll[*widget.Entry](b.window.Content())[0].SetText("bank.example")
		for label, want := range map[string]string{"Block": "block bank.example", "Unblock": "revoke g1", "Revoke": "revoke g2"} {
			click(b.button(b.window, label))
			b.expect(want)
		}
	})
}

func TestTheCardSetsASitesLevel(t *testing.T) {
	onBench(t, func(b *bench) {
		state := leased(lease.TakenOver)
		state.Leases[0].Origins, state.Leases[0].Levels = []string{"https://shop.example"}, []lease.Level{lease.Read}
		b.show(state)
		b.open(browserPage)
		click(b.button(b.window, "Edit"))
		b.expect("level l1 https://shop.example Edit")
	})
}
