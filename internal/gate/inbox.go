package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bridge/internal/form"
	"bridge/internal/timing"
)

// A caller that floods the inbox would bury a real request, or wear the owner down.
const maxPromptsPerCaller = 8

// ErrNotWaiting reports an answer that came too late, or named no prompt.
var ErrNotWaiting = errors.New("no such request is waiting")

type waiting struct {
	prompt Prompt
	key    requestKey
	// deniedWhile is that of the question.
	deniedWhile context.Context
	// open ends as soon as the prompt can no longer be answered.
	open   context.Context
	close  context.CancelCauseFunc
	answer chan Answer
	// granted says that a grant may cover the request by now.
	granted chan struct{}
}

func (w *waiting) lookAtGrants() { timing.Wake(w.granted) }

// ShowPictures says that an owner surface shows prompts' pictures until ctx ends.
func (g *Gate) ShowPictures(ctx context.Context) {
	g.viewers.Add(1)
	context.AfterFunc(ctx, func() { g.viewers.Add(-1) })
}

// Prompts returns what waits for the owner, oldest first.
func (g *Gate) Prompts() []Prompt {
	g.mu.Lock()
	defer g.mu.Unlock()
	prompts := []Prompt{}
	for _, w := range g.inbox {
		if w.open.Err() == nil {
			prompts = append(prompts, w.prompt)
		}
	}
	return prompts
}

// Answer decides a prompt. The first answer wins; any other gets ErrNotWaiting.
func (g *Gate) Answer(id string, answer Answer) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.inbox, func(w *waiting) bool { return strings.EqualFold(w.prompt.ID, id) })
	if i < 0 || g.inbox[i].open.Err() != nil || timing.Passed(g.inbox[i].prompt.Expires) {
		return fmt.Errorf(`%w (%q): it was answered, withdrawn or timed out; "bridge approvals" lists what waits`, ErrNotWaiting, id)
	}
	w := g.inbox[i]
	if answer.Offer != "" && findOffer(w.prompt.Offers, answer.Offer) == nil {
		return fmt.Errorf(`request %s does not offer %q; "bridge approvals" shows what it offers`, id, answer.Offer)
	}
	if err := form.Check(w.prompt.Fields, answer.Values); answer.Allow && err != nil {
		return fmt.Errorf("request %s still waits: %w", id, err)
	}
	g.inbox = slices.Delete(g.inbox, i, i+1)
	g.noteVerdict(w.prompt.ID, answer.verdict())
	g.remember(w, answer)
	w.answer <- answer
	return nil
}

// ask puts a prompt in the inbox and waits. The error is nil only if the owner allowed it,
// or has meanwhile made the grant that covering, which may be nil, finds.
func (g *Gate) ask(ctx, deniedWhile context.Context, prompt Prompt, key requestKey, covering func() *Grant) (Answer, error) {
	settings, err := g.settings.Load()
	if err != nil {
		return Answer{}, err
	}
	ctx, closePrompt := context.WithCancelCause(ctx)
	defer closePrompt(nil)
	prompt.ID, prompt.Created = newID(), time.Now()
	prompt.Expires = prompt.Created.Add(settings.ApprovalTimeout)
	w := &waiting{prompt: prompt, key: key, deniedWhile: deniedWhile, open: ctx, close: closePrompt, answer: make(chan Answer, 1), granted: make(chan struct{}, 1)}
	if err := g.post(w); err != nil {
		return Answer{}, err
	}
	defer g.removePrompt(w)
	timing.AtDeadline(ctx, func() time.Time { return prompt.Expires }, func() { closePrompt(ErrSilence) })
	Report(ctx, Progress{Waiting: prompt.Summary, Prompt: &prompt})
	defer Report(ctx, Progress{})
	// A grant may have come while the prompt was being made.
	w.lookAtGrants()
	for {
		select {
		case answer := <-w.answer:
			if !answer.Allow {
				return answer, answer.refusal()
			}
			return answer, nil
		case <-w.granted:
			if covering == nil {
				continue
			}
			if grant := covering(); grant != nil && g.settleByGrant(w, grant) {
				return Answer{Allow: true, grant: grant}, nil
			}
		case <-ctx.Done():
			return Answer{}, causeOf(ctx)
		}
	}
}

// settleByGrant takes a prompt out of the inbox, unless an answer came first.
func (g *Gate) settleByGrant(w *waiting, grant *Grant) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(g.inbox, w)
	if i < 0 || w.open.Err() != nil {
		return false
	}
	g.inbox = slices.Delete(g.inbox, i, i+1)
	g.noteVerdict(w.prompt.ID, Answer{grant: grant}.verdict())
	return true
}

func (g *Gate) post(w *waiting) error {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	// The same request may have been denied while this prompt was being made.
	if answer, denied := g.earlierDenial(w.key); denied {
		w.answer <- answer
		return nil
	}
	if err := g.checkSite(w.prompt.Site); err != nil {
		return err
	}
	count := 0
	for _, other := range g.inbox {
		if other.prompt.Caller == w.prompt.Caller {
			count++
		}
	}
	if count >= maxPromptsPerCaller {
		return fmt.Errorf("%d requests of this caller already wait for the owner; wait for an answer", count)
	}
	g.inbox = append(g.inbox, w)
	return nil
}

func (g *Gate) removePrompt(w *waiting) {
	defer g.changed()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inbox = slices.DeleteFunc(g.inbox, func(other *waiting) bool { return other == w })
}

func findOffer(offers []Offer, id string) *Offer {
	if i := slices.IndexFunc(offers, func(offer Offer) bool { return offer.ID == id }); i >= 0 {
		return &offers[i]
	}
	return nil
}

// newID is random, so that a late answer cannot land on a newer request, even after a restart.
func newID() string { return strings.ToLower(rand.Text()[:6]) }

// causeOf says why ctx ended, in the gate's words. It is nil while ctx lives.
func causeOf(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return ErrWithdrawn
}
