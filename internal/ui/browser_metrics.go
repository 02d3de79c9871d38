package ui

import (
	"context"
	"fmt"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"bridge/internal/browser/metrics"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

func (b *browserScreen) metrics(ctx context.Context) screen {
	body := kit.NewSlot()
	reload := latest(ctx, owner.Metrics.On(b.app.service.Window()), func(sites []metrics.Site, err error) {
		body.Follow([]any{sites, err}, func() fyne.CanvasObject {
			switch {
			case err != nil:
				return kit.Empty(theme.WarningIcon(), "The metrics could not be read", sentence(err.Error()))
			case len(sites) == 0:
				return kit.Empty(theme.GridIcon(), "Nothing is counted yet", "Once an agent has worked on a site, its figures appear here.")
			}
			cards := make([]fyne.CanvasObject, len(sites))
			for i, counts := range sites {
				cards[i] = siteCard(counts)
			}
			return scrolling(cards...)
		})
	})
	purpose := kit.Hint("How agents fare on each site. No page text is kept.")
	return screen{headed("Site metrics", purpose, body.Container, b.button(kit.Plain, "Back", b.attached)), func(owner.State) { reload() }}
}

func siteCard(s metrics.Site) fyne.CanvasObject {
	figure := func(label, value string) fyne.CanvasObject {
		return kit.Pad(2, 0, kit.Column(0, kit.Heading(value), kit.Caption(label)))
	}
	return kit.Card(kit.Body(site(s.Site)).Bold(), container.NewGridWithColumns(4,
		figure("Successes", strconv.Itoa(s.Successes)),
		figure("Failures", strconv.Itoa(s.Failures)),
		figure("Mean time of a call", fmt.Sprintf("%.0f ms", s.MeanLatencyMS())),
		figure("Snapshot tokens", strconv.Itoa(s.SnapshotTokens)),
		figure("Screenshots", strconv.Itoa(s.Screenshots)),
		figure("Approvals", strconv.Itoa(s.Approvals)),
		figure("Interventions", strconv.Itoa(s.Interventions)),
		figure("Duplicate side effects", strconv.Itoa(s.DuplicateEffects)),
	))
}
