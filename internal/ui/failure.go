package ui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"bridge/internal/ui/kit"
)

// ShowFailure says why Bridge did not start, until the person closes the window or ctx ends.
// Call it on the main goroutine, in place of Run.
func ShowFailure(ctx context.Context, host fyne.App, failure error) {
	const title = "Bridge did not start"
	host.Settings().SetTheme(kit.Theme("system"))
	window := host.NewWindow(title)
	dismiss := kit.NewButton(kit.Primary, "Close", host.Quit)
	// In a scroll area the text keeps its width while the window finds its size.
	message := container.NewVScroll(kit.Pad(18, 20, kit.Column(8, kit.Heading(title), kit.Body(sentence(failure.Error())))))
	message.Content.Resize(fyne.NewSize(dialogWidth, 0))
	message.SetMinSize(fyne.NewSize(dialogWidth, message.Content.MinSize().Height+2))
	footer := kit.Fill(kit.Surface, kit.Pad(12, 20, kit.Row(0, kit.Grow(), kit.AtLeast(96, 0, dismiss))))
	window.SetPadded(false)
	window.SetContent(kit.Column(0, kit.Grow(message), footer))
	window.CenterOnScreen()
	window.Canvas().Focus(dismiss)
	defer context.AfterFunc(ctx, func() { fyne.Do(host.Quit) })()
	window.ShowAndRun()
}
