package snapshot

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bridge/internal/browser/driver"
	"bridge/internal/browser/injection"
	"bridge/internal/browser/protocol"
)

// frameTimeout bounds the wait for a child frame, so that one that hangs does not hold up the rest.
const frameTimeout = 3 * time.Second

const maxInstructions = 20

// reply is the page script's answer, with a result for each of its Frames.
type reply struct {
	protocol.Reading
	children []result
}

type result struct {
	reply *reply
	err   error
}

// refresh reads the tab's frames again.
func (v *View) refresh(ctx context.Context, tab driver.Tab, ask protocol.ReadArgs) error {
	answer, err := fetch(ctx, tab, driver.TopFrame, v.page, ask)
	if err != nil {
		return err
	}
	if v.page == nil || v.page.Document != answer.Document {
		v.refs.newPage()
		v.instructions = nil
	}
	page, err := v.build(answer, v.page, []int{driver.TopFrame})
	if err != nil {
		return err
	}
	v.page = page
	return nil
}

func fetch(ctx context.Context, tab driver.Tab, id int, held *document, ask protocol.ReadArgs) (*reply, error) {
	ask.Document, ask.Revision = 0, 0
	if held != nil {
		ask.Document, ask.Revision = held.Document, held.Revision
	}
	reading, err := protocol.Read.Call(ctx, tab, id, ask)
	if err != nil {
		return nil, err
	}
	answer := &reply{reading, make([]result, len(reading.Frames))}
	ask.Locate = false
	limited, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	var children sync.WaitGroup
	for i, child := range answer.Frames {
		if got := &answer.children[i]; child.ID != nil {
			children.Go(func() { got.reply, got.err = fetch(limited, tab, *child.ID, held.child(*child.ID), ask) })
		}
	}
	children.Wait()
	if id == driver.TopFrame {
		return answer, context.Cause(ctx)
	}
	return answer, nil
}

// child returns the document that was read in a frame of d, if any.
func (d *document) child(id int) *document {
	if d != nil {
		for _, child := range d.frames {
			if child.id == id && child.document != nil {
				return child.document
			}
		}
	}
	return nil
}

func (v *View) build(answer *reply, held *document, path []int) (*document, error) {
	number := func(local int) int { return v.refs.number(Target{Frames: path, Ref: answer.Document + local}) }
	var before []*entry
	if held != nil && held.Document == answer.Document {
		before = held.entries
	}
	entries, err := applyEntries(answer.Entries, before, number)
	if err != nil {
		return nil, err
	}
	built := &document{Header: answer.Header, entries: entries, frames: map[int]frame{}}
	built.Title, built.URL = clean(built.Title), clean(built.URL)
	v.noteInstructions(answer, built)
	if answer.Modal != 0 {
		built.modal = number(answer.Modal)
	}
	for i, child := range answer.Frames {
		if child.Ref == 0 {
			continue
		}
		var inner frame
		got := answer.children[i]
		if got.reply != nil {
			inner.id = *child.ID
			inner.document, got.err = v.build(got.reply, held.child(inner.id), append(slices.Clip(path), inner.id))
		}
		if inner.document == nil {
			inner.absence = absence(child.Origin, child.Late, got.err)
		}
		built.frames[number(child.Ref)] = inner
	}
	return built, nil
}

func absence(origin string, late bool, err error) string {
	switch {
	case err == nil && late:
		return "not read: it does not respond, or is outside the granted origins"
	case err == nil && origin != "":
		return "withheld: " + quote(cut(clean(origin), maxName)) + " or where it led is outside the granted origins"
	case err == nil, errors.Is(err, driver.ErrWithheld):
		return "withheld: outside the granted origins"
	case errors.Is(err, context.DeadlineExceeded):
		return "not read: it does not respond"
	default:
		return "not read: it is loading or has failed"
	}
}

func (v *View) noteInstructions(answer *reply, built *document) {
	page := sync.OnceValue(func() string { return built.Title + "\n" + built.text() })
	quoted := sync.OnceValue(func() map[int]bool { return quotedLines(answer.Entries) })
	for _, text := range []injection.Text{
		{Lines: answer.Title, Page: page},
		{Lines: answer.Texts, Page: page, Quoted: func(line int) bool { return quoted()[line] }},
		{Lines: answer.Unseen, Page: page, Unseen: true},
	} {
		for _, passage := range injection.Find(text) {
			if len(v.instructions) < maxInstructions && !slices.Contains(v.instructions, passage) {
				v.instructions = append(v.instructions, passage)
			}
		}
	}
}
