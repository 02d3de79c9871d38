package chat_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/chat"
	"bridge/internal/chat/chattest"
	"bridge/internal/gate"
	"bridge/internal/settings"
	"bridge/internal/store"
)

// echo answers with its prompt, after the duration that the prompt begins with, if any.
type echo struct {
	chat.Agents
	workspace string
}

func (echo) Harness() string { return "echo" }

func (e echo) Settings(context.Context) (chat.Settings, error) {
	return chat.Settings{Harness: "echo", Workspace: e.workspace, AnswerWithin: time.Minute, ProgressEvery: time.Minute}, nil
}

func (echo) Run(ctx context.Context, turn chat.Turn, _ func(chat.Event)) chat.Outcome {
	takes, _ := time.ParseDuration(strings.Fields(turn.Prompt)[0])
	select {
	case <-time.After(takes):
		return chat.Outcome{Answer: turn.Prompt}
	case <-ctx.Done():
		return chat.Outcome{Failure: "cancelled"}
	}
}

// phone is a conversation over the fake channel, with a real gate and a fake clock.
type phone struct {
	*testing.T
	server *chattest.Server
	gate   *gate.Gate
}

func withPhone(t *testing.T, adjust func(*chat.Channel), play func(phone)) {
	synctest.Test(t, func(t *testing.T) {
		home := store.Home(t.TempDir())
		db, err := store.Open(home)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		changed := make(chan struct{}, 1)
		g, err := gate.New(home, db, settings.NewFile(home), func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		server, channel := chattest.New()
		if adjust != nil {
			adjust(&channel)
		}
		transport, _ := channel.Open(chat.Connection{Owner: "owner"})
		conversation := chat.New(channel, transport, chat.Backend{
			Agents: echo{workspace: t.TempDir()}, DB: db, Sessions: chat.OpenSessions(db), Gate: g,
			Caller: g.Admit(gate.Identity{Name: "The chat"}), NextChange: func() <-chan struct{} { return changed },
		})
		conversation.SendPrompts(true)
		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		defer serving.Wait()
		defer stop()
		serving.Go(func() { conversation.Serve(ctx) })
		play(phone{t, server, g})
	})
}

// say returns what the chat then shows, a line for each message.
func (p phone) say(text string) []string {
	p.Helper()
	if err := p.server.Write("owner", text); err != nil {
		p.Fatal(err)
	}
	return p.after(0)
}

func (p phone) after(wait time.Duration) (texts []string) {
	time.Sleep(wait)
	synctest.Wait()
	for _, message := range p.server.State().Sent {
		texts = append(texts, message.Text)
	}
	return texts
}

func (p phone) expect(texts []string, phrase string) {
	p.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), phrase) {
		p.Fatalf("%q is not in %q", phrase, texts)
	}
}

// ask raises another caller's request. It returns its code, and a channel for how it ended.
func (p phone) ask(summary string) (code string, ended <-chan error) {
	result := make(chan error, 1)
	go func() {
		_, err := p.gate.Submit(p.Context(), p.gate.Admit(gate.Identity{Name: "Agent"}), "test", &gate.Request{
			Summary: summary, Ask: &gate.Question{},
			Run: func(context.Context, gate.Consent) (gate.Result, error) { return gate.Result{}, nil },
		})
		result <- err
	}()
	p.after(time.Second)
	prompts := p.gate.Prompts()
	return prompts[len(prompts)-1].ID, result
}

func TestTheChannelSetsTheLengthOfMessagesAndAnswers(t *testing.T) {
	for _, limit := range []int{100, 500} {
		withPhone(t, func(c *chat.Channel) { c.MaxMessage = limit }, func(p phone) {
			texts := p.say(strings.Repeat("Z", 30*limit))
			for _, text := range texts {
				if len(text) > limit {
					p.Errorf("a message has %d characters, and the limit is %d", len(text), limit)
				}
			}
			if count := strings.Count(strings.Join(texts, ""), "Z"); count != 20*limit || len(texts[0]) != limit {
				p.Errorf("%d characters arrived, the first %d of them together", count, len(texts[0]))
			}
			p.expect(texts, "The answer is cut here")
		})
	}
}

func TestTheChannelSetsHowLongAMessageIsEdited(t *testing.T) {
	for window, want := range map[time.Duration]string{time.Minute: "> working...|> 2m", time.Hour: "> 2m"} {
		withPhone(t, func(c *chat.Channel) { c.EditWindow = window }, func(p phone) {
			p.say("2m")
			if got := strings.Join(p.after(3*time.Minute), "|"); got != want {
				p.Errorf("with a window of %v the chat reads %q", window, got)
			}
		})
	}
}

func TestTheAnswerOfALongRunIsANewMessage(t *testing.T) {
	withPhone(t, nil, func(p phone) {
		p.say("20m")
		p.expect(p.after(21*time.Minute), "> The answer follows below.\n> 20m")
	})
}

func TestHelpUsesTheChannelsTrigger(t *testing.T) {
	withPhone(t, nil, func(p phone) { p.expect(p.say("/help"), "Write coo WHAT YOU WANT") })
}

func TestCancelEndsOnlyTheCurrentRun(t *testing.T) {
	withPhone(t, nil, func(p phone) {
		p.expect(p.say("/cancel"), "Nothing is running")
		p.say("5m")
		p.say("next")
		p.expect(p.say("Stop!"), "> error: cancelled\n> next")
	})
}

func TestAMessageThatWaitedAnHourAsksFirst(t *testing.T) {
	withPhone(t, nil, func(p phone) {
		p.say("61m")
		p.say("stale")
		p.expect(p.after(61*time.Minute+time.Second), "approval needed: Run a chat message")
		if texts := p.say("yes"); texts[len(texts)-1] != "> stale" && texts[len(texts)-2] != "> stale" {
			p.Errorf("the message did not run: %q", texts)
		}
	})
}

func TestABareAnswerNeedsItsCodeOnlyJustAfterAnotherRequestClosed(t *testing.T) {
	for gap, allows := range map[time.Duration]bool{time.Minute: false, 3 * time.Minute: true} {
		withPhone(t, nil, func(p phone) {
			first, _ := p.ask("First")
			if err := p.gate.Answer(first, gate.Answer{Surface: "the dialog"}); err != nil {
				p.Fatal(err)
			}
			p.after(gap)
			code, ended := p.ask("Second")
			if texts := p.say("yes"); !allows {
				p.expect(texts, "say which request you mean")
				p.say("yes " + code)
			}
			if err := <-ended; err != nil {
				p.Errorf("after %v: %v", gap, err)
			}
		})
	}
}

func TestARequestTooLongForTheChannelCanOnlyBeDenied(t *testing.T) {
	withPhone(t, nil, func(p phone) {
		code, ended := p.ask(strings.Repeat("long ", 500))
		p.expect(p.say("yes "+code), "allow it on your computer")
		if p.say("no " + code); !errors.Is(<-ended, gate.ErrDenied) {
			p.Error("the request was not denied")
		}
	})
}

func TestThreadNames(t *testing.T) {
	withPhone(t, nil, func(p phone) {
		p.expect(p.say("/new Taxes"), "now in the thread Taxes")
		p.expect(p.say("/new taxes"), "the thread taxes exists")
		p.expect(p.say("/new "+strings.Repeat("a", 65)), "1 to 64 letters")
		p.say("/use default")
		p.say("/use TAXES")
		p.expect(p.say("/threads"), "default\n* Taxes")
	})
}

func TestADenialCarriesItsReasonAndCanBeTakenBack(t *testing.T) {
	for _, verb := range []string{"no", "No,", "/deny"} {
		withPhone(t, nil, func(p phone) {
			code, ended := p.ask("Deploy")
			p.expect(p.say("no problem, go ahead "+code), "Nothing was decided")
			p.say(verb + " " + code + " Use Staging, please")
			if reason := gate.ReasonOf(<-ended); reason != `The owner's reason, in their own words: "Use Staging, please"` {
				p.Errorf("the agent was told %q", reason)
			}
			p.expect(p.say("/takeback "+code), "may ask again")
			p.expect(p.say("/takeback "+code), "No denial")
		})
	}
}
