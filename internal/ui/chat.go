package ui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

const chatRecheck = 3 * time.Second

// chatCard is one channel on the Chat screen.
type chatCard struct {
	*kit.Slot
	ctx     context.Context
	app     *app
	reload  func()
	channel chat.Channel
	status  owner.ChatStatus
	chatProgress
	// secret and address outlive the card's content, so that a refusal loses nothing that was typed.
	secret, address *widget.Entry
}

// chatProgress is how far the person has come on this visit.
type chatProgress struct {
	setup owner.ChatSetupResult
	busy  bool
	// editing shows the form of a channel that is on.
	editing, tested, unnoticed bool
	fault                      string
}

func openChat(ctx context.Context, a *app) screen {
	cards := map[string]*chatCard{}
	reload := latest(ctx, owner.Chats.On(a.service.Window()), func(statuses []owner.ChatStatus, _ error) {
		for _, status := range statuses {
			cards[status.Channel].status = status
			cards[status.Channel].draw()
		}
	})
	var slots []fyne.CanvasObject
	for _, channel := range channels.All {
		cards[channel.ID] = &chatCard{Slot: kit.NewSlot(), ctx: ctx, app: a, reload: reload, channel: channel, secret: widget.NewPasswordEntry(), address: widget.NewEntry()}
		cards[channel.ID].Follow(nil, func() fyne.CanvasObject { return kit.Card(kit.Hint("Checking…")) })
		slots = append(slots, cards[channel.ID].Container)
	}
	reload()
	every(ctx, chatRecheck, reload)
	return screen{headed("Chat", kit.Hint("Drive your coding agents and answer requests from your phone."), scrolling(slots...)), func(owner.State) {}}
}

func (c *chatCard) draw() {
	c.Follow([]any{c.status, c.chatProgress}, func() fyne.CanvasObject {
		rows := []fyne.CanvasObject{c.heading()}
		if !c.status.On || c.editing {
			rows = append(rows, c.form())
		} else {
			rows = append(rows, c.links()...)
		}
		if c.fault != "" {
			rows = append(rows, kit.Notice(kit.Bad, kit.Grow(kit.Body(sentence(c.fault)))))
		}
		return kit.Card(rows...)
	})
}

func (c *chatCard) linking() bool { return c.status.Linking && c.setup.Code != "" }

func (c *chatCard) heading() fyne.CanvasObject {
	state := kit.Pill(kit.Good, "Connected")
	switch broken := c.status.Broken(); {
	case !c.status.On:
		state = kit.Pill(kit.Muted, "Off")
	case c.linking() && c.status.LacksOnlyOwner():
		state = kit.Pill(kit.Caution, "Waiting for your code")
	case broken != nil:
		state = kit.Pill(kit.Bad, "Broken: "+strings.ToLower(broken.Link))
	}
	row := kit.Row(8, kit.Heading(c.status.Name).Unwrapped(), state, kit.Grow())
	if c.status.On && !c.editing {
		if c.status.Broken() == nil {
			row.Add(c.button(kit.Plain, "Send a test", c.test))
		}
		row.Add(c.button(kit.Plain, "Set up again", func() { c.editing = true }))
		row.Add(c.button(kit.Danger, "Turn off", func() {
			c.attempt(owner.TurnOffChat.With(c.channel.ID).On(c.app.service.Window()), func() {})
		}))
	}
	return row
}

func (c *chatCard) button(look kit.Look, label string, press func()) fyne.CanvasObject {
	button := kit.NewButton(look, label, func() {
		press()
		c.draw()
	})
	enable(button, !c.busy)
	return button
}

// attempt gives a command off Fyne's goroutine, and shows in the card why it failed.
func (c *chatCard) attempt(command func(context.Context) error, done func()) {
	c.busy, c.fault, c.tested, c.unnoticed = true, "", false, false
	fetch(c.ctx, func(ctx context.Context) (any, error) { return nil, command(ctx) }, func(_ any, err error) {
		if c.busy = false; err != nil {
			c.fault = err.Error()
		} else {
			done()
		}
		c.draw()
		c.reload()
	})
}

func (c *chatCard) setUp(settings map[string]any) {
	var result owner.ChatSetupResult
	setup := owner.ChatSetup{Channel: c.channel.ID, Settings: settings}
	c.attempt(func(ctx context.Context) (err error) {
		result, err = owner.SetUpChat(ctx, c.app.service.Window(), setup)
		return err
	}, func() {
		c.setup, c.editing = result, false
		c.secret.SetText("")
	})
}

func (c *chatCard) test() {
	c.attempt(owner.TestChat.With(c.channel.ID).On(c.app.service.Window()), func() { c.tested = true })
}

func (c *chatCard) form() fyne.CanvasObject {
	section := c.channel.Section()
	key, _ := section.Field(c.channel.KeyField)
	c.secret.PlaceHolder = key.Title
	inputs := kit.Row(8, kit.Grow(c.secret))
	if address, offered := section.Field(c.channel.AddressField); offered {
		c.address.PlaceHolder = fmt.Sprintf("%s (%v)", address.Title, address.Default)
		inputs.Add(kit.AtLeast(310, 0, c.address))
	}
	if c.editing {
		c.secret.PlaceHolder += " (blank keeps it)"
	}
	inputs.Add(c.button(kit.Primary, map[bool]string{false: "Connect", true: "Connecting…"}[c.busy], func() {
		settings := map[string]any{}
		for key, entry := range map[string]*widget.Entry{key.Key: c.secret, c.channel.AddressField: c.address} {
			if strings.TrimSpace(entry.Text) != "" {
				settings[key] = entry.Text
			}
		}
		c.setUp(settings)
	}))
	if c.editing {
		inputs.Add(c.button(kit.Plain, "Cancel", func() { c.editing, c.fault = false, "" }))
	}
	column := kit.Column(10, kit.Hint(c.channel.About), inputs)
	if c.channel.Warning != "" {
		column.Add(kit.Notice(kit.Caution, kit.Grow(kit.Body(c.channel.Warning))))
	}
	return column
}

func (c *chatCard) links() (rows []fyne.CanvasObject) {
	checks := kit.Column(6)
	for i, check := range c.status.Checks {
		if awaited := i > 0 && i == len(c.status.Checks)-1 && c.linking() && !check.OK; !awaited {
			checks.Add(checkRow(check))
		}
	}
	rows = append(rows, checks)
	switch {
	case c.linking():
		rows = append(rows, kit.Column(6, kit.Body("Within 10 minutes, send this code to "+c.setup.To+"."), c.app.copyable(c.setup.Code)))
	case c.tested:
		rows = append(rows, kit.Well(kit.Row(8, kit.Grow(kit.Body("A test message was sent. Did your phone tell you about it?")),
			c.button(kit.Plain, "Yes", func() { c.tested = false }), c.button(kit.Plain, "No", func() { c.tested, c.unnoticed = false, true }))))
	case c.unnoticed:
		rows = append(rows, kit.Notice(kit.Caution, kit.Grow(kit.Body(c.channel.IfSilent))))
	}
	forward := widget.NewCheck("", func(on bool) {
		c.setUp(map[string]any{chat.SendPromptsKey: on})
		c.draw()
	})
	forward.Checked = c.status.SendPrompts
	enable(forward, !c.busy)
	return append(rows, widget.NewSeparator(), explained("Send prompts to my chat", "Every waiting request goes there too, with its picture or diff. The first answer wins.", forward))
}

func checkRow(check chat.Check) fyne.CanvasObject {
	icon, detail := kit.Icon(theme.ConfirmIcon(), kit.Good, 18), kit.Hint(check.Detail)
	if !check.OK {
		icon, detail = kit.Icon(theme.ErrorIcon(), kit.Bad, 18), kit.Body(sentence(check.Detail))
	}
	return kit.Row(8, icon, kit.AtLeast(76, 0, kit.Body(check.Link).Bold().Unwrapped()), kit.Grow(detail))
}
