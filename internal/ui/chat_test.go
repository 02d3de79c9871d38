package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"

	"bridge/internal/chat"
	"bridge/internal/chat/channels"
	"bridge/internal/chat/chattest"
	"bridge/internal/owner"
)

// chatRecorder's Telegram lacks an owner once it is set up, and its WhatsApp gateway is down.
type chatRecorder struct {
	*recorder
	setUp bool
}

func (r *chatRecorder) Window() owner.API { return r }

func (r *chatRecorder) Invoke(_ context.Context, _ string, input any, _ func(any)) (any, error) {
	if setup, ok := input.(owner.ChatSetup); ok {
		return r.setUpChat(setup)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return []owner.ChatStatus{
		{Channel: "telegram", Name: "Telegram", On: r.setUp, Linking: r.setUp, Checks: []chat.Check{{Link: "Bot", OK: true}, {Link: "Owner"}}},
		{Channel: "whatsapp", Name: "WhatsApp", On: true, Checks: []chat.Check{{Link: "Gateway", Detail: "start OpenWA"}}},
	}, nil
}

func (r *chatRecorder) setUpChat(setup owner.ChatSetup) (owner.ChatSetupResult, error) {
	r.mu.Lock()
	r.setUp = true
	r.mu.Unlock()
	return owner.ChatSetupResult{Code: "ABCDEFGHJK", To: "@bot"}, r.note(fmt.Sprint(setup))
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

// thirdChannel is a service whose only channel is off.
type thirdChannel struct{ *chatRecorder }

func (r thirdChannel) Window() owner.API { return r }

func (r thirdChannel) Invoke(_ context.Context, _ string, input any, _ func(any)) (any, error) {
	if setup, ok := input.(owner.ChatSetup); ok {
		return r.setUpChat(setup)
	}
	return []owner.ChatStatus{{Channel: "pigeon", Name: "Pigeon"}}, nil
}

func TestChatMakesItsFormFromTheChannelsDescription(t *testing.T) {
	listed := channels.All
	defer func() { channels.All = listed }()
	_, channel := chattest.New()
	channels.All = []chat.Channel{channel}
	onBench(t, func(b *bench) {
		b.app.service = thirdChannel{&chatRecorder{recorder: b.service}}
		b.open("Chat")
		b.expect()
		entries := findAll[*widget.Entry](b.window.Content())
		if text := textOf(b.window); !strings.Contains(text, channel.About) || !strings.Contains(text, channel.Warning) || entries[1].PlaceHolder != "Loft (north)" {
			b.t.Errorf("the form has the field %q, and reads:\n%s", entries[1].PlaceHolder, text)
		}
		entries[0].SetText("7")
		entries[1].SetText("south")
		click(b.button(b.window, "Connect"))
		b.expect("{pigeon map[loft:south ring:7]}")
	})
}
