package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"

	"bridge/internal/chat"
	"bridge/internal/owner"
)

// chatRecorder's Telegram lacks an owner once it is set up, and its WhatsApp gateway is down.
type chatRecorder struct {
	*recorder
	setUp bool
}

func (r *chatRecorder) Window() owner.API { return r }

func (r *chatRecorder) Chats(context.Context) ([]owner.ChatStatus, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return []owner.ChatStatus{
		{Channel: "telegram", Name: "Telegram", On: r.setUp, Linking: r.setUp, Checks: []chat.Check{{Link: "Bot", OK: true}, {Link: "Owner"}}},
		{Channel: "whatsapp", Name: "WhatsApp", On: true, Checks: []chat.Check{{Link: "Gateway", Detail: "start OpenWA"}}},
	}, nil
}

func (r *chatRecorder) SetUpChat(_ context.Context, setup owner.ChatSetup) (owner.ChatLink, error) {
	r.mu.Lock()
	r.setUp = true
	r.mu.Unlock()
	return owner.ChatLink{Code: "ABCDEFGHJK", To: "@bot"}, r.note(fmt.Sprint(setup))
}

func TestChatShowsTheCodeAndTheBrokenLink(t *testing.T) {
	onBench(t, func(b *bench) {
		b.app.service = &chatRecorder{recorder: b.service}
		b.open("Chat")
		b.expect()
		findAll[*widget.Entry](b.window.Content())[0].SetText("1:made-up")
		click(b.button(b.window, "Connect"))
		b.expect("{telegram map[token:1:made-up]}")
		for _, phrase := range []string{"Waiting for your code", "ABCDEFGHJK", "Broken: gateway", "Start OpenWA"} {
			if text := textOf(b.window); !strings.Contains(text, phrase) {
				b.t.Errorf("%q is not shown:\n%s", phrase, text)
			}
		}
	})
}
