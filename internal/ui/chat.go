package ui

import (
	"context"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bridge/internal/chat"
	"bridge/internal/config"
	"bridge/internal/owner"
	"bridge/internal/ui/kit"
)

const chatRecheck = 3 * time.Second

// chatCard is one channel on the Chat screen.
type chatCard struct {
	*kit.Slot
	ctx    context.Context
	app    *app
	reload func()
	status owner.ChatStatus
	chatProgress
	// secret and address outlive the card's content, so that a refusal loses nothing that was typed.
	secret, address *widget.Entry
}

// chatProgress is how far the person has come on this visit.
type chatProgress struct {
	link owner.ChatLink
	busy bool
	// editing shows the form of a channel that is on.
	editing, tested, unnoticed bool
	fault                      string
}

func openChat(ctx context.Context, a *app) screen {
	cards := map[string]*chatCard{}
	reload := latest(ctx, a.service.Window().Chats, func(statuses []owner.ChatStatus, _ error) {
		for _, status := range statuses {
			cards[status.Channel].status = status
			cards[status.Channel].draw()
		}
	})
	var slots []fyne.CanvasObject
	for _, channel := range []string{config.TelegramID, config.WhatsAppID} {
		cards[channel] = &chatCard{Slot: kit.NewSlot(), ctx: ctx, app: a, reload: reload, secret: widget.NewPasswordEntry(), address: widget.NewEntry()}
		cards[channel].Follow(nil, func() fyne.CanvasObject { return kit.Card(kit.Hint("Checking…")) })
		slots = append(slots, cards[channel].Container)
	}
	reload()
	every(ctx, chatRecheck, reload)
	return screen{headed("Chat", kit.Hint("Drive your coding agents and answer requests from your phone."), scrolling(slots...)), func(owner.State) {}}
}

func (c *chatCard) isWhatsApp() bool { return c.status.Channel == config.WhatsAppID }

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

func (c *chatCard) linking() bool { return c.status.Linking && c.link.Code != "" }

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
			c.attempt(func(ctx context.Context) error { return c.app.service.Window().TurnOffChat(ctx, c.status.Channel) }, func() {})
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
	var link owner.ChatLink
	setup := owner.ChatSetup{Channel: c.status.Channel, Settings: settings}
	c.attempt(func(ctx context.Context) (err error) {
		link, err = c.app.service.Window().SetUpChat(ctx, setup)
		return err
	}, func() {
		c.link, c.editing = link, false
		c.secret.SetText("")
	})
}

func (c *chatCard) test() {
	channel := c.status.Channel
	c.attempt(func(ctx context.Context) error { return c.app.service.Window().TestChat(ctx, channel) }, func() { c.tested = true })
}

func (c *chatCard) form() fyne.CanvasObject {
	secretKey, about := "token", "The official way, with no gateway and no public address. Send /newbot to @BotFather, and paste the token that it gives you."
	c.secret.PlaceHolder, c.address.PlaceHolder = "Bot token", "Gateway address (http://127.0.0.1:2785)"
	inputs := kit.Row(8, kit.Grow(c.secret))
	if c.isWhatsApp() {
		secretKey, about = "apiKey", "Talk to Bridge in your chat with yourself, through an OpenWA gateway that you run."
		c.secret.PlaceHolder = "Gateway key"
		inputs.Add(kit.AtLeast(310, 0, c.address))
	}
	if c.editing {
		c.secret.PlaceHolder += " (blank keeps it)"
	}
	inputs.Add(c.button(kit.Primary, map[bool]string{false: "Connect", true: "Connecting…"}[c.busy], func() {
		settings := map[string]any{}
		for key, entry := range map[string]*widget.Entry{secretKey: c.secret, "baseUrl": c.address} {
			if strings.TrimSpace(entry.Text) != "" {
				settings[key] = entry.Text
			}
		}
		c.setUp(settings)
	}))
	if c.editing {
		inputs.Add(c.button(kit.Plain, "Cancel", func() { c.editing, c.fault = false, "" }))
	}
	column := kit.Column(10, kit.Hint(about), inputs)
	if c.isWhatsApp() {
		column.Add(kit.Notice(kit.Caution, kit.Grow(kit.Body(owner.WhatsAppRisk))))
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
		rows = append(rows, kit.Column(6, kit.Body("Within 10 minutes, send this code to "+c.link.To+"."), c.app.copyable(c.link.Code)))
	case c.tested:
		rows = append(rows, kit.Well(kit.Row(8, kit.Grow(kit.Body("A test message was sent. Did your phone tell you about it?")),
			c.button(kit.Plain, "Yes", func() { c.tested = false }), c.button(kit.Plain, "No", func() { c.tested, c.unnoticed = false, true }))))
	case c.unnoticed:
		rows = append(rows, kit.Notice(kit.Caution, kit.Grow(kit.Body(owner.IfSilent(c.status.Channel)))))
	}
	forward := widget.NewCheck("", func(on bool) {
		c.setUp(map[string]any{"sendPrompts": on})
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
