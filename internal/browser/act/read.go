package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/protocol"
	"bridge/internal/browser/snapshot"
)

const (
	readAttempts = 3
	logBudget    = 16_000
)

// awaitParsed waits for a page that is on its way, since nothing on the old one is worth using.
func (p *Page) awaitParsed(ctx context.Context) {
	parsed := func(d *tabState) bool {
		load, known := d.navigations[driver.TopFrame]
		return !known || load.parsed
	}
	if !p.activity.await(ctx, requestLimit, parsed) {
		// A page that never finishes is read as it is, and not waited for again.
		p.activity.update(func() { delete(p.activity.navigations, driver.TopFrame) })
	}
}

// read runs a read, again if the document was replaced under it.
func (p *Page) read(ctx context.Context, read func() (snapshot.Reading, error)) (reading snapshot.Reading, err error) {
	for range readAttempts {
		p.awaitParsed(ctx)
		since := p.activity.mark()
		if reading, err = read(); !documentGone(err) {
			break
		}
		p.activity.await(ctx, finishLimit, func(d *tabState) bool { return d.serial > since })
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reading, err
}

// Snapshot reads the page.
func (p *Page) Snapshot(ctx context.Context, options snapshot.Options) (Report, error) {
	return withLock(ctx, p, func() (Report, error) {
		reading, err := p.read(ctx, func() (snapshot.Reading, error) { return p.view.Read(ctx, p.tab, options) })
		if err != nil {
			return Report{}, err
		}
		return Report{Account: strings.Join(p.activity.takeNotes(), "\n"), Reading: reading}, nil
	})
}

// Screenshot returns a picture of the viewport, with every secret painted out.
func (p *Page) Screenshot(ctx context.Context) (protocol.Picture, error) {
	return withLock(ctx, p, func() (protocol.Picture, error) {
		p.awaitParsed(ctx)
		return protocol.Screenshot.Call(ctx, p.tab, protocol.ScreenshotArgs{})
	})
}

// Logs returns the newest console and network lines that fit one reply.
func (p *Page) Logs(ctx context.Context) (string, error) {
	entries, err := protocol.Logs.Call(ctx, p.tab, protocol.None{})
	if err != nil {
		return "", p.explain(err)
	}
	if len(entries) == 0 {
		return "Nothing has been logged since the owner allowed logs.", nil
	}
	var text string
	for i, entry := range slices.Backward(entries) {
		line := strings.TrimSpace(fmt.Sprintf("%s %q %s", entry.Kind, entry.Text, entry.Status)) + "\n"
		if len(text)+len(line) > logBudget {
			return fmt.Sprintf("%d older lines are left out.\n%s", i+1, snapshot.Untrusted(text)), nil
		}
		text = line + text
	}
	return snapshot.Untrusted(text), nil
}
