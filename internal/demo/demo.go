// Package demo shows Bridge at work on a scratch state folder, a scratch browser profile and a sample site.
package demo

import (
	"context"
	"errors"
	"io"
	"slices"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/demo/sample"
)

// Options connect the demo to the person who watches it.
type Options struct {
	In  io.Reader
	Out io.Writer
}

// Run plays the demo, and removes all that it made. Ending ctx stops it early.
func Run(ctx context.Context, options Options) error {
	person := newConsole(options)
	person.say("Bridge demo. It runs in a scratch folder and leaves your own browser and Bridge alone.")
	if !person.seesBrowser {
		person.say("There is no display, so the browser runs without a window.")
	}
	s := &stage{person: person, site: sample.New()}
	err := s.setUp(ctx)
	if err == nil {
		err = s.play(ctx)
	}
	s.strike()
	if ctx.Err() != nil {
		person.say("\nStopped. The scratch folder is gone.")
		return nil
	}
	if err == nil {
		person.say("\nThe scratch folder is gone. To do this in your own browser, start bridge-tray.")
	}
	return err
}

func (s *stage) play(ctx context.Context) error {
	s.person.heading(ctx, "Playing you, the demo signs in, types your password into the form and attaches the tab")
	if err := s.signIn(ctx); err != nil {
		return err
	}
	tabs, err := s.owner.Tabs(ctx)
	if err != nil {
		return err
	}
	if len(tabs) == 0 {
		return errors.New("the sample site's tab was closed; run the demo again")
	}
	attached, err := s.owner.Attach(ctx, lease.Attachment{Tab: tabs[0].ID, Rights: lease.Rights{Interact: true}})
	if err != nil {
		return err
	}
	s.person.say("   %s holds that one tab, on %s only.", attached.CallerName, attached.Origin)

	if err := s.fileClaim(ctx); err != nil {
		return err
	}

	s.person.heading(ctx, "What happened")
	claims := s.site.Claims()
	s.person.say("   Claims that the site's server received: %d", len(claims))
	for _, claim := range claims {
		s.person.say("     %q, %q, %q", claim.Description, claim.Amount, claim.Category)
	}
	record, err := s.owner.Logs(ctx, audit.Query{})
	if err != nil {
		return err
	}
	s.person.say("   Bridge's record:")
	for _, entry := range slices.Backward(record) {
		s.person.say("     %-8s %s", entry.Outcome, entry.Headline())
	}
	s.person.linger(ctx)
	return nil
}
