package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bridge/internal/form"
	"bridge/internal/gate"
)

var errNotWaiting = errors.New("that request no longer waits")

// decide passes a reply on to the gate, or says why it decided nothing.
func (c *Conversation) decide(ctx context.Context, r reply) {
	// The owner can answer before the send of the prompt has returned its message's id.
	for _, candidate := range r.candidates {
		select {
		case <-candidate.posted:
		case <-ctx.Done():
			return
		}
	}
	prompt, err := r.target()
	if err == nil {
		err = c.answer(prompt, r)
	} else if r.intent == abort && r.code == "" && c.cancelRun() {
		return
	}
	if err != nil {
		c.sayLater("Nothing was decided: " + strings.TrimSuffix(err.Error(), ".") + ".")
	}
	if len(r.candidates) == 0 {
		c.inbox.forgetLapse()
	}
}

// target finds the one prompt that a reply can be meant for.
func (r reply) target() (*shown, error) {
	named := slices.DeleteFunc(slices.Clone(r.candidates), func(s *shown) bool {
		return r.code != "" && s.ID != r.code || r.code == "" && r.Quoted != "" && !slices.Contains(s.messages, r.Quoted)
	})
	switch {
	case len(r.candidates) == 0, len(named) == 0 && r.code != "":
		return nil, errNotWaiting
	case len(named) == 1 && (r.code != "" || r.Quoted != ""):
		return named[0], nil
	// Words that are not tied to another caller's question may be a note, which that caller must not get.
	case len(named) == 1 && r.unambiguous && (named[0].own || len(named[0].Fields) == 0):
		return named[0], nil
	}
	lines := []string{"say which request you mean, by quoting it or with its code."}
	for _, s := range r.candidates {
		lines = append(lines, headline(s.Prompt)+"\n"+howToAnswer(s, true))
	}
	return nil, errors.New(strings.Join(lines, "\n\n"))
}

func (c *Conversation) answer(prompt *shown, r reply) error {
	answer, err := r.answerTo(prompt)
	if err != nil {
		return err
	}
	if answer.Allow && !prompt.whole {
		return errors.New("this chat could not show all of that request, so allow it on your computer")
	}
	// The lock keeps sweep from seeing the prompt closed before answeredHere is set.
	c.inbox.locked(func() {
		answer.Surface = c.channel.Place()
		err = c.backend.Gate.Answer(prompt.ID, answer)
		prompt.answeredHere = prompt.answeredHere || err == nil
	})
	if r.intent == abort && prompt.own {
		c.cancelRun()
	}
	if errors.Is(err, gate.ErrNotWaiting) {
		return errNotWaiting
	}
	return err
}

func (r reply) answerTo(prompt *shown) (gate.Answer, error) {
	question := len(prompt.Fields) > 0
	number, _ := strconv.Atoi(r.value)
	switch {
	case r.intent == abort, r.intent == deny && (!question || r.code != ""):
		return gate.Answer{Reason: r.value}, nil
	case !question && r.intent == allow:
		return gate.Answer{Allow: true}, nil
	case !question && r.intent == offer && number >= 1 && number <= len(prompt.Offers):
		return gate.Answer{Allow: true, Offer: prompt.Offers[number-1].ID}, nil
	case question && r.Pressed && number >= 1 && number <= len(prompt.Fields[0].Options):
		return gate.Answer{Allow: true, Values: map[string]any{prompt.Fields[0].ID: prompt.Fields[0].Options[number-1].Value}}, nil
	case question && r.intent == choose:
		return fill(prompt.Fields, r.value)
	case question && r.code == "":
		return fill(prompt.Fields, r.Text)
	}
	return gate.Answer{}, fmt.Errorf("that was not understood, and request %s still waits. %s", prompt.ID, howToAnswer(prompt, !r.unambiguous))
}

// fill reads one field's value from all of the text, or several from a line each.
func fill(fields []form.Field, text string) (gate.Answer, error) {
	lines := []string{text}
	if len(fields) > 1 {
		lines = slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	if len(lines) != len(fields) {
		return gate.Answer{}, fmt.Errorf("give %d answers, one on each line", len(fields))
	}
	answer := gate.Answer{Allow: true, Values: map[string]any{}}
	for i, field := range fields {
		if !field.Required && strings.TrimSpace(lines[i]) == "-" {
			continue
		}
		value, err := field.Parse(lines[i])
		if err != nil {
			return gate.Answer{}, fmt.Errorf("%s: %w; answer again", field.Label, err)
		}
		answer.Values[field.ID] = value
	}
	return answer, nil
}
