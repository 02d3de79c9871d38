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
	"bridge/internal/browser/protocol"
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
	return withLock(ctx, p, func() (*Plan, error) {
		if ref == "" {
			return nil, errors.New("a ref is needed; take the file field's from browser_snapshot")
		}
		t, err := planner{page: p}.aim(ctx, ref, protocol.ViaScript)
		if err != nil {
			return nil, err
		}
		input, err := protocol.CheckUpload.Call(ctx, p.tab, t.frame(), t.locator)
		if err != nil {
			return nil, t.refuse(err)
		}
		if input.Own && len(files) > 1 && !input.Multiple {
			return nil, t.refuse(errors.New("it takes one file; give one path"))
		}
		act := &action{result: "Gave the page the files.", target: t, effect: effect.Upload}
		if !input.Own {
			if act.target, err = p.aimAtOpener(ctx, t); err != nil {
				return nil, err
			}
			act.effect = max(act.effect, effect.OfClick(act.target.facts.Control))
			act.details = []gate.Detail{{Label: "How", Value: "Bridge clicks it, and fills the file chooser that it opens."}}
		}
		var names []string
		for _, file := range files {
			names = append(names, fmt.Sprintf("%q", filepath.Base(file.Path)))
			act.details = append(act.details, gate.Detail{Label: "File", Value: fmt.Sprintf("%s (%d bytes)", file.Path, len(file.Content))})
		}
		act.summary = fmt.Sprintf("Upload %s with %s", strings.Join(names, ", "), t.described())
		act.do = func(ctx context.Context, r *run, t *target) error { return r.upload(ctx, t, files, input.Own) }
		p.commitBefore(ctx, act)
		return &Plan{page: p, actions: []*action{act}}, nil
	})
}

// aimAtOpener aims at a control that is to be clicked for its file chooser.
func (p *Page) aimAtOpener(ctx context.Context, t *target) (*target, error) {
	t.via = protocol.ViaPointer
	t, err := p.look(ctx, *t, protocol.ViaPointer)
	if err == nil && (t.facts.Edit != "" || t.facts.Tag == "select" || t.facts.IsLink()) {
		return nil, t.refuse(errors.New("it is not a file field; use the ref of the field, or of the button that opens its chooser"))
	}
	return t, err
}

func (r *run) upload(ctx context.Context, t *target, files []File, own bool) error {
	args := protocol.UploadArgs{Arming: r.arming(t), MS: chooserLimitMS}
	first := true
	for i, file := range files {
		mediaType, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(file.Path)), ";")
		args.Files = append(args.Files, protocol.FileInfo{Name: filepath.Base(file.Path), Type: mediaType, Size: len(file.Content)})
		for chunk := range slices.Chunk(file.Content, chunkSize) {
			if _, err := protocol.UploadChunk.Call(ctx, r.page.tab, t.frame(), protocol.Chunk{First: first, File: i, Data: chunk}); err != nil {
				return t.refuse(err)
			}
			first = false
		}
	}
	if own {
		return runOp(ctx, r, t, protocol.Upload, args, nil)
	}
	intercept := func(ctx context.Context, enabled bool) error {
		_, err := protocol.InterceptChooser.Call(ctx, r.page.direct, protocol.InterceptArgs{Enabled: enabled})
		return err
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
	return runOp(ctx, r, t, protocol.UploadOpened, args, nil)
}
