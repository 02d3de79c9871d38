package ui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"bridge/internal/browser/lease"
	"bridge/internal/clip"
	"bridge/internal/owner"
	"bridge/internal/setup/doctor"
	"bridge/internal/ui/kit"
)

// browserScreen shows one of three views: the attached tabs, the tabs to attach, or the metrics.
type browserScreen struct {
	ctx   context.Context
	app   *app
	stage *fyne.Container
	view  screen
	leave context.CancelFunc
}

// openBrowser opens the Browser screen on one of its views.
func openBrowser(view func(*browserScreen, context.Context) screen) func(context.Context, *app) screen {
	return func(ctx context.Context, a *app) screen {
		b := &browserScreen{ctx: ctx, app: a, stage: container.NewStack(), leave: func() {}}
		b.turnTo(func(ctx context.Context) screen { return view(b, ctx) })
		return screen{b.stage, func(state owner.State) { b.view.update(state) }}
	}
}

func (b *browserScreen) turnTo(open func(context.Context) screen) {
	b.leave()
	var ctx context.Context
	ctx, b.leave = context.WithCancel(b.ctx)
	b.view = open(ctx)
	b.view.update(b.app.state)
	b.stage.Objects = []fyne.CanvasObject{b.view.content}
	b.stage.Refresh()
}

func (b *browserScreen) button(look kit.Look, label string, view func(context.Context) screen) *kit.Button {
	return kit.NewButton(look, label, func() { b.turnTo(view) })
}

func (b *browserScreen) attached(ctx context.Context) screen {
	purpose, switcher, body := kit.Hint(""), kit.NewSlot(), kit.NewSlot()
	find := b.button(kit.Plain, "Find tabs", b.finder)
	var card *leaseCard
	leave := func() {}
	update := func(state owner.State) {
		connected := usableBrowsers(state)
		purpose.Set("Your browser is not connected.")
		if len(connected) > 0 {
			purpose.Set("Connected to " + strings.Join(connected, " and ") + ".")
		}
		current := b.app.watchedLease()
		kit.Shown(find, current.ID != "")
		b.followLeases(switcher, state.Leases, current.ID)
		body.Follow([]any{current.ID, current.ID == "" && len(connected) > 0, len(state.Browsers)}, func() fyne.CanvasObject {
			leave()
			var shown context.Context
			shown, leave = context.WithCancel(ctx)
			card = nil
			switch {
			case current.ID != "":
				card = newLeaseCard(shown, b.app, current.ID)
				return card.content
			case len(connected) == 0:
				return b.brokenLink(shown, state)
			}
			return kit.Empty(theme.VisibilityOffIcon(), "No tab is attached",
				"Agents see nothing in your browser until you attach a tab. Then you can watch them work here.",
				b.button(kit.Primary, "Find tabs", b.finder))
		})
		if card != nil {
			card.update(current)
		}
	}
	return screen{headed("Browser", purpose, kit.Column(10, switcher.Container, kit.Grow(body.Container)), b.button(kit.Plain, "Site metrics", b.metrics), find), update}
}

func usableBrowsers(state owner.State) []string {
	var names []string
	for _, browser := range state.Browsers {
		if !browser.Outdated && !slices.Contains(names, browser.Name) {
			names = append(names, browser.Name)
		}
	}
	return names
}

// watchedLease is the lease that the person chose, or else the first. It is the zero Info if there is none.
func (a *app) watchedLease() lease.Info {
	leases := a.state.Leases
	if len(leases) == 0 {
		return lease.Info{}
	}
	return leases[max(slices.IndexFunc(leases, func(l lease.Info) bool { return l.ID == a.watched }), 0)]
}

// followLeases offers a choice of lease when there are several.
func (b *browserScreen) followLeases(switcher *kit.Slot, leases []lease.Info, current string) {
	model := []string{current}
	for _, l := range leases {
		model = append(model, l.ID, l.Origin, holder(l), string(l.State))
	}
	switcher.Follow(model, func() fyne.CanvasObject {
		if len(leases) < 2 {
			return nil
		}
		row := kit.Row(6)
		for _, l := range leases {
			label := kit.Body(clip.Ellipsis(site(l.Origin), 32)).Bold().Unwrapped()
			caption := kit.Caption(clip.Ellipsis(holder(l), 24) + " · " + stateLabels[l.State].name).Unwrapped()
			row.Add(kit.NewTile(chosenIf(l.ID == current), label, kit.Column(0, label, caption), func() {
				b.app.watched = l.ID
				b.app.redraw()
			}))
		}
		return container.NewHScroll(kit.Pad(3, 3, row))
	})
}

func chosenIf(chosen bool) kit.Look {
	if chosen {
		return kit.Chosen
	}
	return kit.Quiet
}

// brokenLink names what stands between Bridge and a browser, and its fix.
func (b *browserScreen) brokenLink(ctx context.Context, state owner.State) fyne.CanvasObject {
	slot := kit.NewSlot()
	check := func(context.Context) (*doctor.Finding, error) {
		return doctor.FirstBroken(doctor.CheckBrowser(b.app.home, &state)), nil
	}
	fetch(ctx, check, func(broken *doctor.Finding, _ error) {
		advice := "Bridge reaches your browser through its extension."
		if broken != nil {
			advice = sentence(broken.Link+": "+broken.Detail) + "\n" + sentence(broken.Fix)
		}
		slot.Follow(advice, func() fyne.CanvasObject {
			return kit.Empty(theme.WarningIcon(), "Bridge cannot reach a browser", advice,
				kit.NewButton(kit.Primary, "Set up Bridge", func() { b.app.open(setupPage) }))
		})
	})
	return slot.Container
}
