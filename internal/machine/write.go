package machine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/textfile"
)

const unreadWarning = "The caller has not read this file, and would replace what is in it."

var (
	errTooLongToShow = errors.New("a write of more than 1 MiB is too long for the owner to review, so it needs a standing grant; " +
		"write a small file in that folder first, and ask the owner to allow the folder. If the file exists, read it first")
	errUnread = errors.New("you have not read what is in it; read it first")
)

type writeInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type writeReply struct {
	Wrote string `json:"wrote"`
	Bytes int    `json:"bytes"`
}

// write is a frozen call of machine_write.
type write struct {
	*fileRequest
	caller  *gate.Caller
	content string
}

func (p *Power) planWrite(_ context.Context, caller *gate.Caller, in writeInput) (*gate.Request, error) {
	if in.Path == "" {
		return nil, gate.BadInput("'path' and 'content' are required")
	}
	if os.IsPathSeparator(in.Path[len(in.Path)-1]) {
		return nil, fsguard.ErrNotFile
	}
	file, err := p.newFileRequest(in.Path, kindWrite)
	if err != nil {
		return nil, err
	}
	w := write{file, caller, in.Content}
	request := file.request(caller, "Write", w.preview, w.run)
	request.Ask.CoveredBy = w.coveredBy
	return request, nil
}

// coveredBy leaves it to the owner whether a folder's grant may destroy what the caller never saw.
func (w write) coveredBy(grant gate.Grant) bool {
	return w.fileRequest.coveredBy(grant) && (IsFullAccess(grant) || !w.losesUnread(w.look()))
}

// losesUnread reports whether the write would drop content from a file that the caller has neither read nor written.
func (w write) losesUnread(now fileState) bool {
	if _, seen := w.power.views.find(w.caller, w.Real); seen || now.file == nil && !errors.Is(now.err, fs.ErrPermission) {
		return false
	}
	old, isText := now.text()
	return !isText || now.file.Size() > mostShown || !strings.HasPrefix(w.content, old)
}

// refusal is the error for a write that would lose bytes without the owner's word, or nil.
func (w write) refusal(from fsguard.Anchor) error {
	var why error
	switch seen, found := w.power.views.find(w.caller, w.Real); {
	case found:
		why = seen.checkReplace(from, w.Real)
	case w.grant == nil:
	case IsFullAccess(*w.grant):
		// Nobody is there to ask, and the HTTP API promises to replace a text file.
		now := w.look()
		if _, isText := now.text(); now.file != nil && !isText {
			why = errUnreadText
		}
	case w.losesUnread(w.look()):
		why = errUnread
	}
	if why == nil {
		return nil
	}
	return gate.Mark(fmt.Errorf("%s was not written, since %w", w.Named, why), gate.ErrConflict)
}

func (w write) preview(question *gate.Question) ([]gate.Detail, error) {
	if err := w.refusal(w.shown.anchor); err != nil {
		return nil, err
	}
	if len(w.content) > mostShown {
		return nil, errTooLongToShow
	}
	if w.losesUnread(w.shown) {
		question.Warning = strings.TrimSpace(question.Warning + " " + unreadWarning)
	}
	return w.shown.change(w.content), nil
}

func (w write) run(ctx context.Context, from fsguard.Anchor) (gate.Result, error) {
	lock := w.power.views.lock(w.Real)
	lock.Lock()
	defer lock.Unlock()
	if err := w.refusal(from); err != nil {
		return gate.Result{}, err
	}
	encoded, err := w.look().encoding().Encode(w.content)
	if err == nil {
		err = replace(ctx, from, w.Real, encoded, func() error {
			if w.grant == nil && !w.unchanged(w.look()) {
				return fmt.Errorf("%w: %w", gate.ErrVoid, errChangedMeanwhile)
			}
			return w.refusal(from)
		})
	}
	if errors.Is(err, syscall.ENOSPC) {
		return gate.Result{}, fmt.Errorf("%w; nothing was changed, so ask the owner to free some space there, then call again", w.Describe("write", err))
	} else if err != nil {
		return gate.Result{}, w.Describe("write", err)
	}
	w.power.views.note(w.caller, w.Real, view{version: version{true, int64(len(encoded)), sha256.Sum256(encoded)}, written: true})
	reply := writeReply{Wrote: w.Named, Bytes: len(w.content)}
	return gate.Result{Text: fmt.Sprintf("Wrote %d bytes to %s.", len(encoded), reply.Wrote), Data: reply}, nil
}

// text decodes as much of the file as was looked at.
func (s fileState) text() (text string, isText bool) {
	if s.file == nil {
		return "", false
	}
	limit := 2 * mostShown
	if s.file.Size() > mostShown {
		// The content may end in the middle of a character, so stop well before that.
		limit = mostShown / 4
	}
	text, _, err := textfile.Read(bytes.NewReader(s.content), limit)
	return text, err == nil
}

// encoding is the one that a write keeps.
func (s fileState) encoding() (kept textfile.Encoding) {
	if _, isText := s.text(); isText {
		kept = textfile.EncodingOf(s.content)
	}
	return kept
}

// change shows the owner what writing content would do.
func (s fileState) change(content string) []gate.Detail {
	var effect string
	old, isText := s.text()
	switch {
	case errors.Is(s.err, fs.ErrNotExist):
		effect = fmt.Sprintf("Creates a file of %d bytes.", len(content))
	case s.file == nil:
		effect = "Replaces what is there, which Bridge cannot read."
	case s.file.Size() > mostShown || !isText:
		effect, old = fmt.Sprintf("Replaces all %d bytes of the file, which are too many to show or not text.", s.file.Size()), ""
	case old == content:
		return []gate.Detail{{Label: "Effect", Value: "The file's content stays the same."}}
	default:
		encoded, _ := s.encoding().Encode(content)
		effect = fmt.Sprintf("Changes the file, from %d to %d bytes.", len(s.content), len(encoded))
	}
	details := []gate.Detail{{Label: "Effect", Value: effect}}
	if diff, differs := strings.CutPrefix(udiff.Unified("before", "after", old, content), "--- before\n+++ after\n"); differs {
		details = append(details, gate.Detail{Label: "Changes", Value: strings.TrimSuffix(diff, "\n"), Block: true})
	}
	return details
}
