package machine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/platform"
)

var errTooLongToShow = errors.New("a write of more than 1 MiB is too long for the owner to review, so it needs a standing grant; " +
	"write a small file in that folder first, and ask the owner to allow the folder")

const asidePrefix = ".bridge-"

var asideName = regexp.MustCompile("^" + regexp.QuoteMeta(asidePrefix) + "[A-Z2-7]{12}$")

type writeInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type writeReply struct {
	Wrote string `json:"wrote"`
	Bytes int    `json:"bytes"`
}

func (p *Power) planWrite(_ context.Context, caller *gate.Caller, in writeInput) (*gate.Request, error) {
	if in.Path == "" {
		return nil, badInput("'path' and 'content' are required")
	}
	if os.IsPathSeparator(in.Path[len(in.Path)-1]) {
		return nil, fsguard.ErrNotFile
	}
	file, err := p.newFileRequest(in.Path, kindWrite)
	if err != nil {
		return nil, err
	}
	exhibit := func() ([]gate.Detail, error) {
		if len(in.Content) > mostShown {
			return nil, errTooLongToShow
		}
		return file.shown.change(in.Content), nil
	}
	return file.request(caller, "Write", exhibit, func(ctx context.Context, from fsguard.Anchor) (gate.Result, error) {
		if err := replace(ctx, from, file.Real, in.Content); errors.Is(err, syscall.ENOSPC) {
			return gate.Result{}, fmt.Errorf("%w; nothing was changed, so ask the owner to free some space there, then call again", file.Describe("write", err))
		} else if err != nil {
			return gate.Result{}, file.Describe("write", err)
		}
		reply := writeReply{Wrote: file.Named, Bytes: len(in.Content)}
		return gate.Result{Text: fmt.Sprintf("Wrote %d bytes to %s.", reply.Bytes, reply.Wrote), Data: reply}, nil
	}), nil
}

// change shows the owner what writing content would do.
func (s fileState) change(content string) []gate.Detail {
	var effect, old string
	switch {
	case errors.Is(s.err, fs.ErrNotExist):
		effect = fmt.Sprintf("Creates a file of %d bytes.", len(content))
	case s.file == nil:
		effect = "Replaces what is there, which Bridge cannot read."
	case s.file.Size() > mostShown || !utf8.Valid(s.content) || bytes.IndexByte(s.content, 0) >= 0:
		effect = fmt.Sprintf("Replaces all %d bytes of the file, which are too many to show or not text.", s.file.Size())
	case string(s.content) == content:
		return []gate.Detail{{Label: "Effect", Value: "The file's content stays the same."}}
	default:
		effect, old = fmt.Sprintf("Changes the file, from %d to %d bytes.", len(s.content), len(content)), string(s.content)
	}
	details := []gate.Detail{{Label: "Effect", Value: effect}}
	if diff, differs := strings.CutPrefix(udiff.Unified("before", "after", old, content), "--- before\n+++ after\n"); differs {
		details = append(details, gate.Detail{Label: "Changes", Value: strings.TrimSuffix(diff, "\n"), Block: true})
	}
	return details
}

// replace writes a file aside and renames it into place, so that a reader or a crash sees the old content or the new.
func replace(ctx context.Context, from fsguard.Anchor, path, content string) error {
	folder, err := from.Parent(path, true)
	if err != nil {
		return err
	}
	defer folder.Close()
	// A rename would also replace a read-only file, so first see that this one may be written.
	old, info, err := fsguard.OpenRegular(folder, filepath.Base(path), os.O_WRONLY)
	if err == nil {
		_ = old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	aside := asidePrefix + rand.Text()[:12]
	err = writeNew(folder, aside, content, info)
	if err = cmp.Or(err, context.Cause(ctx)); err == nil {
		err = folder.Rename(aside, filepath.Base(path))
	}
	if err != nil {
		_ = folder.Remove(aside)
	}
	return err
}

// removeLeftovers removes the half-written file that a crash may have left beside a path.
func removeLeftovers(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if entry.Type().IsRegular() && asideName.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// writeNew makes a file with the owner and mode of like, or with the usual ones if that is nil.
func writeNew(folder *os.Root, name, content string, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err == nil && like != nil {
		err = platform.CopyPermissions(file, like)
	}
	return cmp.Or(err, file.Sync(), file.Close())
}
