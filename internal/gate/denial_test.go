package gate

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bridge/internal/audit"
)

// deny makes a call, which must prompt, and returns the prompt's id and the call's error.
func (b *bench) deny(t *testing.T, caller *Caller, answer Answer) (string, error) {
	t.Helper()
	done := b.start(t.Context(), caller, "a")
	prompts := b.Prompts()
	if len(prompts) != 1 {
		t.Fatalf("%d prompts wait; want 1", len(prompts))
	}
	if err := b.Answer(prompts[0].ID, answer); err != nil {
		t.Fatal(err)
	}
	return prompts[0].ID, <-done
}

func TestFortyRepeatsRaiseOnePrompt(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		_, _ = b.deny(t, caller, Answer{Reason: "use b"})
		time.Sleep(time.Minute)
		for range 40 {
			err := <-b.start(t.Context(), b.Admit(caller.Identity), "a")
			if !errors.Is(err, ErrDenied) || !strings.Contains(err.Error(), "another 4m0s") || !strings.HasSuffix(err.Error(), `own words: "use b"`) {
				t.Fatalf("a repeat gave %v", err)
			}
		}
		b.want(t, b.start(t.Context(), caller, "a"), ErrDenied, 0, audit.Refused)
		time.Sleep(4 * time.Minute)
		done := b.start(t.Context(), caller, "a")
		b.allow(t, "")
		b.want(t, done, nil, 1, audit.Done)
	})
}

func TestWhatPromptsAgainAfterADenial(t *testing.T) {
	for name, c := range map[string]struct {
		answer    Answer
		meanwhile func(b *bench, caller *Caller, id string)
	}{
		"denied once":          {answer: Answer{Once: true}},
		"not the owner's word": {answer: Answer{By: "silence"}},
		"taken back":           {meanwhile: func(b *bench, _ *Caller, id string) { b.TakeBack(id) }},
		"forgotten":            {meanwhile: func(b *bench, caller *Caller, _ string) { b.ForgetDenials(caller) }},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
				if id, _ := b.deny(t, caller, c.answer); c.meanwhile != nil {
					c.meanwhile(b, caller, id)
				}
				done := b.start(t.Context(), caller, "a")
				b.allow(t, "")
				b.want(t, done, nil, 1, audit.Done)
			})
		})
	}
}

func TestADenialHoldsForWhatWasShownOnly(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		prompts := func(caller *Caller, target string, question Question) bool {
			go func() { _, _ = b.Submit(t.Context(), caller, "write", &Request{Target: target, Ask: &question}) }()
			synctest.Wait()
			waiting := b.Prompts()
			for _, prompt := range waiting {
				_ = b.Answer(prompt.ID, Answer{})
			}
			synctest.Wait()
			return len(waiting) > 0
		}
		content := func(text string) Question { return Question{Details: []Detail{{Label: "Content", Value: text}}} }
		for i, c := range []struct {
			caller   *Caller
			target   string
			question Question
			want     bool
		}{
			{caller, "a", content("x"), true},
			{caller, "a", content("x"), false},
			{caller, "a", content("y"), true},
			{caller, "b", content("x"), true},
			{b.Admit(Identity{Name: caller.Name}), "a", content("x"), true},
			{caller, "c", Question{AsksAgain: true}, true},
			{caller, "c", Question{AsksAgain: true}, true},
		} {
			if got := prompts(c.caller, c.target, c.question); got != c.want {
				t.Errorf("request %d prompted: %t", i, got)
			}
		}
	})
}

func TestAGrantCoversWhatWasDeniedBeforeIt(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		_, _ = b.deny(t, caller, Answer{})
		_ = b.Grant(caller, GrantSpec{Scope: "a"})
		b.want(t, b.start(t.Context(), caller, "a"), nil, 1, audit.Done)
	})
}

func TestAReasonIsBoundedAndMaskedInTheRecord(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bench, caller *Caller) {
		const secret = "4111 1111 1111 1111"
		_, err := b.deny(t, caller, Answer{Reason: "Use the \"other\"\ncard, " + secret + strings.Repeat(" please", 1000)})
		if told := ReasonOf(err); !strings.Contains(told, `"Use the \"other\" card, `+secret) || len(told) > longestReason+100 {
			t.Errorf("the caller was told %q", told)
		}
		if <-b.start(t.Context(), caller, "a") == nil {
			t.Error("the repeat ran")
		}
		entries, err := audit.Search(t.Context(), b.db, audit.Query{Limit: 2})
		if err != nil || len(entries) != 2 {
			t.Fatal(entries, err)
		}
		for _, entry := range entries {
			if kept := entry.Consent + entry.Reason; strings.Contains(kept, secret) || !strings.Contains(kept, "card, [REDACTED]") {
				t.Errorf("the record keeps %q", kept)
			}
		}
	})
}
