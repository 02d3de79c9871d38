package ui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/gate"
	"bridge/internal/ui/kit"
)

const (
	dialogWidth, dialogTallest = 540, 680
	offersTallest              = 150
)

// request is the dialog's content for one prompt.
type request struct {
	prompt   gate.Prompt
	answered bool
	refuse   func()
	// values are the answers to the questions, once all of them fit.
	questions []*question
	values    map[string]any

	content          fyne.CanvasObject
	body, offers     *container.Scroll
	queue, countdown *kit.Text
	more             *kit.Text
	deny             *kit.Button
	reason           *reasonField
	// allows holds Allow and then the offers.
	allows []*kit.Button
	// level is nil unless the offers are levels, and block unless the request is for a site.
	level *levelChoice
	block *kit.Button
}

func newRequest(prompt gate.Prompt, swapped bool, answer func(r *request, allow bool, offer string), block func(*request)) *request {
	r := &request{
		prompt: prompt, queue: kit.Caption("").Unwrapped(), countdown: kit.Hint("").Unwrapped(),
		more: kit.Caption("There is more. Scroll to read the whole request.").In(kit.Caution),
	}
	r.refuse = func() { answer(r, false, "") }
	no, yes := "Deny", "Allow"
	for _, field := range prompt.Fields {
		r.questions, no, yes = append(r.questions, newQuestion(field)), "Don't answer", "Answer"
	}
	r.deny = kit.NewButton(kit.Plain, no, r.refuse)
	r.allows = []*kit.Button{kit.NewButton(kit.Primary, yes, func() {
		if r.complete() {
			answer(r, true, r.level.offer())
		}
	})}
	r.reason = newReasonField(r.refuse)
	r.reason.OnChanged = r.reasonTyped
	refusals := kit.Row(8)
	if prompt.Site != "" {
		r.block = kit.NewButton(kit.Danger, "Block site", func() { block(r) })
		refusals.Add(r.block)
	}
	refusals.Add(kit.Grow(r.reason))
	reason := kit.Pad(0, 20, refusals)
	kit.Shown(reason, len(r.questions) == 0)
	var level fyne.CanvasObject
	if prompt.Levels != nil {
		r.level = newLevelChoice(*prompt.Levels)
		level, prompt.Offers = kit.Pad(6, 20, r.level.content), nil
		prompt.Details = slices.DeleteFunc(slices.Clone(prompt.Details), func(detail gate.Detail) bool { return detail.OfLevel })
	}
	offers := kit.Column(6)
	for _, offer := range prompt.Offers {
		label := kit.Body(offer.Label).Aligned(fyne.TextAlignCenter)
		button := kit.NewTile(kit.Plain, label, label, func() { answer(r, true, offer.ID) })
		r.allows = append(r.allows, button)
		offers.Add(button)
	}
	r.offers = container.NewVScroll(kit.Pad(4, 20, offers))
	kit.Shown(r.offers, len(prompt.Offers) > 0)
	r.body = container.NewVScroll(kit.Pad(18, 20, describe(prompt, r.questions, r.queue, swapped)))
	r.tick()
	decision := kit.Row(10, r.countdown, kit.Grow(), kit.AtLeast(96, 0, r.deny), kit.AtLeast(96, 0, r.allows[0]))
	controls := []fyne.CanvasObject{reason, r.offers, kit.Pad(0, 20, kit.Column(6, r.more, decision))}
	if level != nil {
		controls = slices.Insert(controls, 0, level)
	}
	footer := kit.Pad(12, 0, kit.Column(6, controls...))
	r.content = kit.Column(0, kit.Grow(r.body), widget.NewSeparator(), kit.Fill(kit.Surface, footer))
	return r
}

// reasonTyped turns Allow and the offers off while there is a reason, so that Tab and Enter after it can only deny.
func (r *request) reasonTyped(reason string) {
	for _, button := range r.allows {
		if reason == "" {
			button.Enable()
		} else {
			button.Disable()
		}
	}
	r.hold(swapGuard)
}

// complete gathers the answers, or shows the first that does not fit.
func (r *request) complete() bool {
	var faulty *question
	if r.values, faulty = collect(r.questions); faulty != nil {
		r.body.Refresh()
		driver := fyne.CurrentApp().Driver()
		r.body.ScrollToOffset(fyne.NewPos(0, driver.AbsolutePositionForObject(faulty.content).Y-driver.AbsolutePositionForObject(r.body.Content).Y))
	}
	return faulty == nil
}

func describe(prompt gate.Prompt, questions []*question, queue *kit.Text, swapped bool) fyne.CanvasObject {
	column, asks := kit.Column(12), " asks for your approval"
	if len(questions) > 0 {
		asks = " waits for your answer"
	}
	if swapped {
		column.Add(kit.Notice(kit.Accent, kit.Grow(kit.Body("This is a different request from the one shown a moment ago."))))
	}
	column.Add(kit.Column(6,
		kit.Row(8, kit.Grow(kit.Hint(prompt.CallerName+asks)), queue),
		kit.Whole(prompt.Summary, kit.Heading),
	))
	if prompt.Warning != "" {
		column.Add(kit.Notice(kit.Caution, kit.Grow(kit.Body(prompt.Warning).Bold().In(kit.Caution))))
	}
	if len(prompt.Details) > 0 {
		details := make([]fyne.CanvasObject, len(prompt.Details))
		for i, detail := range prompt.Details {
			details[i] = describeDetail(detail)
		}
		column.Add(kit.Card(details...))
	}
	for _, q := range questions {
		column.Add(kit.Pad(2, 0, q.content))
	}
	if len(questions) > 0 {
		column.Add(kit.Caption("These are the agent's own words. It gets your answers, so give no password."))
	}
	if prompt.Picture != nil {
		picture := canvas.NewImageFromImage(prompt.Picture)
		picture.FillMode = canvas.ImageFillContain
		size := prompt.Picture.Bounds().Size()
		picture.SetMinSize(fyne.NewSize(0, min(float32(size.Y), (dialogWidth-52)*float32(size.Y)/float32(max(size.X, 1)), 210)))
		column.Add(kit.Frame(kit.Sunken, kit.Pad(6, 6, picture)))
	}
	return column
}

func describeDetail(detail gate.Detail) fyne.CanvasObject {
	style := kit.Body
	if detail.Block {
		style = kit.Code
	}
	value := kit.Whole(detail.Value, style)
	switch {
	case detail.FromCaller:
		return kit.Column(4, kit.Hint(detail.Label), kit.Well(value), kit.Caption("The agent's own words. Bridge has not checked them."))
	case detail.Block:
		return kit.Column(4, kit.Hint(detail.Label), kit.Well(value))
	}
	return kit.Labelled(detail.Label, value)
}

// fill makes the request a window's content, and the window as tall as the request needs, within reason.
func (r *request) fill(window fyne.Window) {
	r.more.Hide()
	for _, scroll := range []*container.Scroll{r.body, r.offers} {
		scroll.Content.Resize(fyne.NewSize(dialogWidth, 0))
	}
	r.offers.SetMinSize(fyne.NewSize(0, min(r.offers.Content.MinSize().Height, offersTallest)))
	height := r.content.MinSize().Height - r.body.MinSize().Height + r.body.Content.MinSize().Height + 2
	kit.Shown(r.more, height > dialogTallest)
	window.SetTitle(map[bool]string{false: "Bridge: allow this?", true: "Bridge: a question"}[len(r.questions) > 0])
	window.SetContent(r.content)
	window.Resize(fyne.NewSize(dialogWidth, min(height, dialogTallest)))
	window.SetCloseIntercept(r.refuse)
	window.Canvas().SetOnTypedKey(r.typed)
}

func (r *request) typed(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape {
		r.deny.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		return
	}
	page := r.body.Size().Height * 0.8
	distances := map[fyne.KeyName]float32{fyne.KeyUp: -40, fyne.KeyDown: 40, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}
	if distance, ok := distances[key.Name]; ok {
		r.body.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DY: -distance}})
	} else if len(key.Name) == 1 {
		// The person is still typing into the window that this one covered, where Tab and Enter may come next.
		r.hold(swapGuard)
	}
}

func (r *request) hold(wait time.Duration) {
	for _, button := range r.allows {
		button.Hold(wait)
	}
	if r.block != nil {
		r.block.Hold(wait)
	}
}

func (r *request) count(waiting int) {
	if waiting > 1 {
		r.queue.Set(fmt.Sprintf("%d more waiting", waiting-1))
	} else {
		r.queue.Set("")
	}
}

func (r *request) tick() {
	seconds := int(until(r.prompt.Expires).Round(time.Second).Seconds())
	clock := fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	if len(r.questions) > 0 {
		r.countdown.Set(clock + " left to answer")
	} else {
		r.countdown.Set("Denied in " + clock + " unless you allow it")
	}
}
