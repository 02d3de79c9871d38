package ui

import (
	"context"
	"net/url"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/skip2/go-qrcode"

	"bridge/internal/gate"
	"bridge/internal/owner"
	"bridge/internal/remote"
	"bridge/internal/remote/account"
	"bridge/internal/ui/kit"
)

// pairingForm takes the owner's choices, and then shows the code. Leaving the screen calls the pairing off.
type pairingForm struct {
	ctx     context.Context
	app     *app
	slot    *kit.Slot
	request remote.PairRequest
	// cancel is set while a pairing is under way, and code once the service has sent one.
	cancel context.CancelFunc
	code   account.Code
}

func newPairingForm(ctx context.Context, a *app) *pairingForm {
	request, _ := remote.PairRequest{}.Complete()
	return &pairingForm{ctx: ctx, app: a, slot: kit.NewSlot(), request: request}
}

func (p *pairingForm) update(shown bool) {
	p.slot.Follow([]any{shown, p.cancel != nil, p.code}, func() fyne.CanvasObject {
		switch {
		case !shown:
			return nil
		case p.cancel == nil:
			return p.choices()
		case p.code.Code == "":
			return kit.Card(explained("Asking for a code…", "From "+site(p.request.Service), kit.NewButton(kit.Plain, "Cancel", p.cancel)))
		}
		return p.confirmation()
	})
}

func (p *pairingForm) choices() fyne.CanvasObject {
	field := func(label string, value *string) fyne.CanvasObject {
		entry := widget.NewEntry()
		entry.Text, entry.OnChanged = *value, func(text string) { *value = text }
		return kit.Column(4, kit.Hint(label), entry)
	}
	modes, marks := map[bool]*kit.Button{}, map[bool]*widget.Icon{}
	choose := func(full bool) {
		p.request.FullAccess = full
		modes[full].SetLook(kit.Chosen)
		modes[!full].SetLook(kit.Plain)
		marks[full].SetResource(theme.NewColoredResource(theme.ConfirmIcon(), kit.Accent))
		marks[!full].SetResource(nil)
	}
	mode := func(full bool, title, words string) fyne.CanvasObject {
		label := kit.Body(title).Bold()
		marks[full] = widget.NewIcon(nil)
		content := kit.Column(2, kit.Row(8, kit.Grow(label), marks[full]), kit.Hint(words))
		modes[full] = kit.NewTile(kit.Plain, label, kit.Pad(3, 0, content), func() { choose(full) })
		return modes[full]
	}
	card := kit.Card(
		kit.Column(1, kit.Heading("Pair this computer"), kit.Hint("Confirm a code in your account once, then choose there which chats may use it.")),
		halves(field("Its name", &p.request.Name), field("Account service", &p.request.Service)),
		halves(mode(false, "Ask me", askWords), mode(true, "Full access", fullWords)),
		kit.Row(0, kit.NewButton(kit.Primary, "Get a code", p.start)),
	)
	choose(p.request.FullAccess)
	return card
}

func halves(left, right fyne.CanvasObject) fyne.CanvasObject {
	const margin = 4
	return kit.Pad(0, -margin, container.NewGridWithColumns(2, kit.Pad(0, margin, left), kit.Pad(0, margin, right)))
}

func (p *pairingForm) start() {
	ctx, cancel := context.WithCancel(p.ctx)
	p.cancel = cancel
	p.app.window.showError(nil)
	p.app.redraw()
	request := p.request
	p.app.do(func(context.Context) error {
		defer onUI(p.ctx, func() {
			cancel()
			p.cancel, p.code, p.request.FullAccess = nil, account.Code{}, false
			p.app.redraw()
		})
		err := owner.Pair(ctx, p.app.service.Window(), request, func(code account.Code) {
			onUI(ctx, func() { p.code = code; p.app.redraw() })
		})
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
}

func (p *pairingForm) confirmation() fyne.CanvasObject {
	access := kit.Hint("It will ask you before it acts.")
	if p.request.FullAccess {
		access = kit.Body("It will have full access.").Bold().In(kit.Caution)
	}
	link := p.code.Link
	open := kit.NewButton(kit.Primary, "Open the link", func() {
		if address, err := url.Parse(link); err == nil {
			p.app.do(func(context.Context) error { return p.app.fyne.OpenURL(address) })
		}
	})
	return kit.Card(kit.Row(20, qrPicture(link), kit.Grow(kit.Column(10,
		kit.Column(1, kit.Heading("Confirm this code in your account"), kit.Hint("Scan the picture with your phone, or open the link here.")),
		kit.Well(kit.Title(gate.Legible(p.code.Code)).Aligned(fyne.TextAlignCenter)),
		kit.Code(gate.Legible(link)),
		kit.Column(1, access, kit.Hint("Stay on this page. The code works until "+when(p.code.Expires)+".")),
		kit.Row(8, open, p.app.copyButton("Copy link", func() string { return link }), kit.NewButton(kit.Plain, "Cancel", p.cancel)),
	))))
}

// qrPicture is black on white in either theme, since not every camera reads the reverse.
func qrPicture(link string) fyne.CanvasObject {
	const pixelsPerModule = 8
	code, err := qrcode.New(link, qrcode.Medium)
	if err != nil {
		return kit.Column(0)
	}
	picture := canvas.NewImageFromImage(code.Image(-pixelsPerModule))
	picture.FillMode = canvas.ImageFillContain
	picture.SetMinSize(fyne.NewSquareSize(222))
	return picture
}
