package act

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"path/filepath"
	"slices"
	"strings"

	"bridge/internal/browser/effect"
	"bridge/internal/gate"
)

// In base64, this much still fits one message to the browser.
const chunkSize = 700 << 10

// How long a control may take to open its file chooser, in milliseconds.
const chooserLimitMS = 2000

// File is a file to upload, read when the request arrived: the page gets these bytes and no others.
type File struct {
	Path    string
	Content []byte
}

// PlanUpload plans handing files to a file field, or to the file chooser that a control opens.
func (p *Page) PlanUpload(ctx context.Context, ref string, files []File) (*Plan, error) {
	return inTurn(ctx, p, func() (*Plan, error) {
		if ref == "" {
			return nil, errors.New("a ref is needed; take the file field's from browser_snapshot")
		}
		t, err := planner{page: p}.aim(ctx, ref, directly)
		if err != nil {
			return nil, err
		}
		var input struct{ Own, Multiple bool }
		if err := p.tab.Page(ctx, t.frame(), "upload.check", t.aiming, &input); err != nil {
			return nil, t.refuse(err)
		}
		if input.Own && len(files) > 1 && !input.Multiple {
			return nil, t.refuse(errors.New("it takes one file; give one path"))
		}
		m := &move{did: "Gave the page the files.", target: t, effect: effect.Upload}
		if !input.Own {
			if m.target, err = p.aimAtOpener(ctx, t); err != nil {
				return nil, err
			}
			m.effect = max(m.effect, effect.OfClick(m.target.facts.Control))
			m.details = []gate.Detail{{Label: "How", Value: "Bridge clicks it, and fills the file chooser that it opens."}}
		}
		var names []string
		for _, file := range files {
			names = append(names, fmt.Sprintf("%q", filepath.Base(file.Path)))
			m.details = append(m.details, gate.Detail{Label: "File", Value: fmt.Sprintf("%s (%d bytes)", file.Path, len(file.Content))})
		}
		m.will = fmt.Sprintf("Upload %s with %s", strings.Join(names, ", "), t.described())
		m.do = func(ctx context.Context, r *run, t *target) error { return r.upload(ctx, t, files, input.Own) }
		p.commitBefore(ctx, m)
		return &Plan{page: p, moves: []*move{m}}, nil
	})
}

// aimAtOpener aims at a control that is to be clicked for its file chooser.
func (p *Page) aimAtOpener(ctx context.Context, t *target) (*target, error) {
	t.aiming.Means = byPointer
	t, err := p.look(ctx, *t, byPointer)
	if err == nil && (t.facts.Edit != "" || t.facts.Tag == "select" || t.facts.IsLink()) {
		return nil, t.refuse(errors.New("it is not a file field; use the ref of the field, or of the button that opens its chooser"))
	}
	return t, err
}

func (r *run) upload(ctx context.Context, t *target, files []File, own bool) error {
	var listing []map[string]any
	first := true
	for i, file := range files {
		mediaType, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(file.Path)), ";")
		listing = append(listing, map[string]any{"name": filepath.Base(file.Path), "type": mediaType, "size": len(file.Content)})
		for chunk := range slices.Chunk(file.Content, chunkSize) {
			if err := r.page.tab.Page(ctx, t.frame(), "upload.chunk", map[string]any{"first": first, "file": i, "data": chunk}, nil); err != nil {
				return t.refuse(err)
			}
			first = false
		}
	}
	if own {
		return r.direct(ctx, t, "do.upload", map[string]any{"files": listing}, nil)
	}
	intercept := func(ctx context.Context, enabled bool) error {
		return r.page.direct.Call(ctx, "chooser.intercept", map[string]bool{"enabled": enabled}, nil)
	}
	if err := intercept(ctx, true); err != nil {
		return t.refuse(err)
	}
	// The extension ends the interception by itself if this fails.
	defer func() { _ = intercept(ctx, false) }()
	// The owner approved an upload, so the click may not submit a form.
	click := &run{page: r.page, opensChooser: true}
	if err := click.point(ctx, t, 1); err != nil {
		return err
	}
	r.notes = append(r.notes, click.notes...)
	return r.direct(ctx, t, "do.upload.opened", map[string]any{"files": listing, "ms": chooserLimitMS}, nil)
}
