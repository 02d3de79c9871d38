// Package demo shows Bridge at work on a scratch state folder, a scratch browser profile and a sample site.
package demo

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"bridge/internal/audit"
	"bridge/internal/browser/lease"
	"bridge/internal/demo/sample"
	"bridge/internal/owner"
)

// Run plays the demo, and removes all that it made. Ending ctx stops it early.
func Run(ctx context.Context, in *os.File, out io.Writer) error {
	person := newConsole(in, out)
	person.say("Bridge demo. It runs in a scratch folder and leaves your own browser and Bridge alone.")
	if !person.seesBrowser {
		person.say("There is no display, so the browser runs without a window.")
	}
	s := &scenario{console: person, site: sample.New()}
	err := s.setUp(ctx)
	if err == nil {
		err = s.play(ctx)
	}
	s.tearDown()
	if ctx.Err() != nil {
		person.say("\nStopped. The scratch folder is gone.")
		return nil
	}
	if err == nil {
		person.say("\nThe scratch folder is gone. To do this in your own browser, start bridge-tray.")
	}
	return err
}

func (s *scenario) play(ctx context.Context) error {
	s.console.heading(ctx, "Playing you, the demo signs in, types your password into the form and attaches the tab")
	if err := s.signIn(ctx); err != nil {
		return err
	}
	tabs, err := owner.Tabs(ctx, s.owner)
	if err != nil {
		return err
	}
	if len(tabs) == 0 {
		return errors.New("the sample site's tab was closed; run the demo again")
	}
	attached, err := owner.Attach(ctx, s.owner, lease.Attachment{Tab: tabs[0].ID, Rights: lease.Rights{Level: lease.AskEachStep}})
	if err != nil {
		return err
	}
	s.console.say("   %s holds that one tab, on %s only.", attached.CallerName, attached.Origin)

	if err := s.fileClaim(ctx); err != nil {
		return err
	}

	s.console.heading(ctx, "What happened")
	claims := s.site.Claims()
	s.console.say("   Claims that the site's server received: %d", len(claims))
	for _, claim := range claims {
		s.console.say("     %q, %q, %q", claim.Description, claim.Amount, claim.Category)
	}
	record, err := owner.Logs(ctx, s.owner, audit.Query{})
	if err != nil {
		return err
	}
	s.console.say("   Bridge's record:")
	for _, entry := range slices.Backward(record) {
		s.console.say("     %-8s %s", entry.Outcome, entry.Headline())
	}
	s.console.linger(ctx)
	return nil
}
