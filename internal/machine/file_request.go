package machine

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

// mostShown is the most of a file's content that a prompt shows, and that is compared after it.
const mostShown = 1 << 20

var errChangedMeanwhile = errors.New("the file changed while the request waited; read it again, then call again")

// fileRequest is the consent part of a read, a listing or a write.
type fileRequest struct {
	power *Power
	fsguard.Path
	kind string
	// folder is where the action works, and what the prompt offers.
	folder string
	// shown is how things stood when the owner was asked.
	shown fileState
	// grant is what covered the request, if the owner was not asked.
	grant *gate.Grant
}

type fileState struct {
	anchor fsguard.Anchor
	// file is nil unless there is an ordinary file that can be read.
	file    fs.FileInfo
	content []byte
	err     error
}

func (p *Power) newFileRequest(path, kind string) (*fileRequest, error) {
	at, err := fsguard.Locate(p.home, path)
	return &fileRequest{power: p, Path: at, kind: kind, folder: filepath.Dir(at.Real)}, err
}

// request builds the gate's request. Its summary reaches the caller before consent, so it has only the caller's own path.
// preview, if set, adds to the prompt once shown is known.
func (f *fileRequest) request(caller *gate.Caller, verb string, preview func(*gate.Question) ([]gate.Detail, error),
	run func(context.Context, fsguard.Anchor) (gate.Result, error),
) *gate.Request {
	question := &gate.Question{CoveredBy: f.coveredBy, Recheck: f.recheck}
	question.Describe = func(context.Context) (details []gate.Detail, err error) {
		f.shown = f.look()
		f.explain(question, caller)
		if preview != nil {
			details, err = preview(question)
		}
		return details, err
	}
	return &gate.Request{
		Summary: verb + " " + f.Named, Target: f.Real, Ask: question,
		Run: func(ctx context.Context, consent gate.Consent) (gate.Result, error) {
			f.grant = consent.Grant
			return run(ctx, f.anchor())
		},
	}
}

// explain fills in what only a prompt needs, so that a call under a grant does not pay for it.
func (f *fileRequest) explain(question *gate.Question, caller *gate.Caller) {
	question.Warning = string(f.power.guard.Reason(f.Path, f.access()))
	if f.Real != f.Named {
		question.Details = []gate.Detail{{Label: "A link makes this", Value: f.Real}}
	}
	if filepath.Dir(f.folder) != f.folder && f.power.guard.Covers(f.folder, f.Path, f.access()) {
		question.Offers = folderOffers(caller, f.kind, f.folder)
	}
}

func (f *fileRequest) access() fsguard.Access {
	if f.kind == kindWrite {
		return fsguard.Write
	}
	return fsguard.Read
}

func (f *fileRequest) coveredBy(grant gate.Grant) bool {
	return IsFullAccess(grant) || grant.Kind == f.kind && f.power.guard.Covers(grant.Scope, f.Path, f.access())
}

func (f *fileRequest) anchor() fsguard.Anchor {
	switch {
	case f.grant == nil:
		return f.shown.anchor
	case IsFullAccess(*f.grant):
		return fsguard.NearestFolder(f.folder)
	}
	// A granted folder that does not exist yet, or any more, is made like any other.
	return fsguard.NearestFolder(f.grant.Scope)
}

func (f *fileRequest) look() (state fileState) {
	state.anchor = fsguard.NearestFolder(f.folder)
	state.content, state.file, state.err = state.anchor.Head(f.Real, mostShown)
	return state
}

func (f *fileRequest) recheck(context.Context) error {
	switch {
	case fsguard.Resolve(f.Named) != f.Real:
		return errors.New("the path came to lead elsewhere while the request waited; call again")
	case !f.shown.anchor.Unchanged():
		return errors.New("the folder was replaced while the request waited; call again")
	case !f.unchanged(f.look()):
		return errChangedMeanwhile
	}
	return nil
}

func (f *fileRequest) unchanged(now fileState) bool {
	before := f.shown
	switch {
	case before.file == nil || now.file == nil:
		return before.file == now.file
	case !os.SameFile(before.file, now.file):
		return false
	case f.kind == kindRead:
		// A log that has only grown is still the file that the owner agreed to.
		return bytes.HasPrefix(now.content, before.content) || before.file.Size() == 0 && now.file.Size() == 0
	}
	return bytes.Equal(now.content, before.content) && now.file.Size() == before.file.Size() && now.file.ModTime().Equal(before.file.ModTime())
}
