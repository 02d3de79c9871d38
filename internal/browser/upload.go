package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"bridge/internal/browser/act"
	"bridge/internal/browser/lease"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

const (
	mostFiles      = 50
	mostUploadSize = 100 << 20
)

// upload is the files of one call, as they were when it arrived.
type upload struct {
	files    []act.File
	links    []gate.Detail
	warnings []string
	// unreadable is why a file cannot be sent. It tells what exists, so the caller learns it only with consent.
	unreadable error
}

func (p *Power) planUpload(ctx context.Context, held lease.Capability, in uploadInput) (*gate.Request, error) {
	if held.Level == lease.Read {
		return nil, errReadOnly
	}
	u, err := p.gatherUpload(in.Paths)
	var plan *act.Plan
	if err == nil {
		plan, err = held.Page.PlanUpload(ctx, in.Ref, u.files)
	}
	if err != nil {
		p.countFailure(held)
		return nil, err
	}
	request := p.interaction(held, plan)
	request.Ask.Details = append(request.Ask.Details, u.links...)
	request.Ask.Warning = strings.Join(append(u.warnings, request.Ask.Warning), " ")
	if u.unreadable != nil {
		request.Ask.Warning = fmt.Sprintf("Nothing will be sent, and allowing this only tells the caller why: %v.", u.unreadable)
		request.Run = func(context.Context, gate.Consent) (gate.Result, error) { return gate.Result{}, u.unreadable }
	}
	return request, nil
}

// gatherUpload fails only for reasons that say nothing of which files exist.
func (p *Power) gatherUpload(paths []string) (u upload, err error) {
	if len(paths) == 0 || len(paths) > mostFiles {
		return u, fmt.Errorf("paths must name from 1 to %d files", mostFiles)
	}
	guard, room := fsguard.New(), int64(mostUploadSize)
	for _, path := range paths {
		if !filepath.IsAbs(fsguard.Expand(path)) {
			return u, fmt.Errorf("cannot upload %.300q: the path is relative; give the absolute path", path)
		}
		at, err := fsguard.Locate(p.home, path)
		if err != nil {
			return u, fmt.Errorf("cannot upload %.300q: %w", path, err)
		}
		content, err := readUpload(at, room)
		if err != nil {
			u.unreadable = cmp.Or(u.unreadable, fmt.Errorf("cannot upload %.300q: %w", path, err))
		}
		if why := guard.ReasonToKeep(at, content); why != "" {
			u.warnings = append(u.warnings, fmt.Sprintf("%q: %s", filepath.Base(at.Named), why))
		}
		if at.Real != at.Named {
			u.links = append(u.links, gate.Detail{Label: "A link makes this", Value: at.Real})
		}
		u.files, room = append(u.files, act.File{Path: at.Named, Content: content}), room-int64(len(content))
	}
	return u, nil
}

func readUpload(at fsguard.Path, room int64) ([]byte, error) {
	file, info, err := fsguard.NearestFolder(filepath.Dir(at.Real)).Open(at.Real)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", at.Describe("open", err))
	}
	defer func() { _ = file.Close() }()
	if info.Size() > room {
		return nil, fmt.Errorf("one upload holds at most %d MiB; call browser_takeover so that the owner picks it", mostUploadSize>>20)
	}
	content, err := io.ReadAll(io.LimitReader(file, info.Size()+1))
	if err == nil && int64(len(content)) != info.Size() {
		err = errors.New("it changed while it was read; try again once it is complete")
	}
	return content, err
}
