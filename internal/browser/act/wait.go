package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
)

const (
	defaultWait = 10 * time.Second
	// Clients commonly give up on a call after a minute.
	longestWait = 45 * time.Second
	// Style and other frames can change what is shown without the top document noticing.
	unobservedMS = 500
)

// Condition is what to wait for. With neither text, it is the page's next change.
type Condition struct {
	Text    string  `json:"text,omitempty" jsonschema:"text to appear"`
	Gone    string  `json:"gone,omitempty" jsonschema:"text to disappear"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds, default 10"`
}

// Wait returns once the condition holds, with what changed meanwhile.
func (p *Page) Wait(ctx context.Context, condition Condition) (Report, error) {
	return withLock(ctx, p, func() (Report, error) {
		r := &run{page: p}
		if condition.Text == "" && condition.Gone == "" {
			return r.awaitChange(ctx, condition)
		}
		if err := p.awaitText(ctx, condition); err != nil {
			return Report{}, err
		}
		r.lines = []string{"The wait is over."}
		return r.report(ctx, true), nil
	})
}

func (p planner) wait(_ context.Context, step Step) (*action, error) {
	if step.Text == "" {
		return nil, errors.New("a wait step needs the text to wait for")
	}
	return &action{
		summary: "Wait for some text", result: "The text is there.", quiet: true, passive: true, inert: true,
		do: func(ctx context.Context, _ *run, _ *target) error {
			return p.page.awaitText(ctx, Condition{Text: step.Text})
		},
	}, nil
}

func (c Condition) limit() time.Duration {
	return cmp.Or(time.Duration(min(max(c.Timeout, 0), longestWait.Seconds())*float64(time.Second)), defaultWait)
}

func (p *Page) awaitText(ctx context.Context, condition Condition) error {
	met, err := p.until(ctx, condition.limit(), func() (bool, error) {
		for text, wanted := range map[string]bool{condition.Gone: false, condition.Text: true} {
			if text == "" {
				continue
			}
			if there, err := p.view.Contains(ctx, p.tab, text); err != nil || there != wanted {
				return false, err
			}
		}
		return true, nil
	})
	if err == nil && !met {
		err = fmt.Errorf("the wait timed out after %v; take a snapshot to see the page", condition.limit())
	}
	return err
}

func (r *run) awaitChange(ctx context.Context, condition Condition) (Report, error) {
	var reading snapshot.Reading
	met, err := r.page.until(ctx, condition.limit(), func() (met bool, err error) {
		reading, err = r.page.view.Changes(ctx, r.page.tab)
		return reading.Text != "" || len(reading.Instructions) > 0 ||
			r.page.activity.check(func(d *tabState) bool { return len(d.notes) > 0 || d.form.stopped }) || r.page.activity.guard.HasNews(), err
	})
	account := "The page changed."
	if !met {
		account = fmt.Sprintf("Nothing changed in %v.", condition.limit())
	}
	for _, note := range r.page.activity.takeNotes() {
		account += "\n" + note
	}
	return Report{Account: account, Reading: reading}, err
}

// until tests a condition now and after each change of the page, and reports whether it came to hold.
func (p *Page) until(ctx context.Context, limit time.Duration, holds func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for count := -1; ; {
		ms := min(time.Until(deadline).Milliseconds(), unobservedMS)
		var met bool
		_, err := p.read(ctx, func() (none snapshot.Reading, err error) {
			if err = protocol.AwaitChange.Update(ctx, p.tab, driver.TopFrame, protocol.AwaitChangeArgs{Count: count, MS: ms}, &count); err == nil {
				met, err = holds()
			}
			return none, err
		})
		if met || err != nil || ms <= 0 {
			return met, err
		}
	}
}
