package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

const mostEntries = 2000

type listInput struct {
	Path string `json:"path,omitempty" jsonschema:"default: the home folder"`
}

type listReply struct {
	Path      string  `json:"path"`
	Entries   []entry `json:"entries"`
	Truncated bool    `json:"truncated"`
}

type entry struct {
	Name string `json:"name"`
	Dir  bool   `json:"dir"`
	Size *int64 `json:"size"`
}

func (p *Power) planList(_ context.Context, caller *gate.Caller, in listInput) (*gate.Request, error) {
	listing, err := p.newFileRequest(in.Path, kindRead)
	if err != nil {
		return nil, err
	}
	listing.folder = listing.Real
	return listing.request(caller, "List", nil, func(ctx context.Context, from fsguard.Anchor) (gate.Result, error) {
		reply, err := listing.list(ctx, from)
		if err != nil {
			return gate.Result{}, listing.Describe("list", err)
		}
		return gate.Result{Text: reply.String(), Data: reply}, nil
	}), nil
}

func (f *fileRequest) list(ctx context.Context, from fsguard.Anchor) (listReply, error) {
	folder, err := from.Enter(f.Real, false)
	if err != nil {
		return listReply{}, err
	}
	defer folder.Close()
	names, err := firstNames(ctx, folder, mostEntries+1)
	reply := listReply{Path: f.Named, Entries: []entry{}, Truncated: len(names) > mostEntries}
	for _, name := range names[:min(len(names), mostEntries)] {
		listed := entry{Name: name}
		if info := f.statEntry(folder, name); info != nil {
			if listed.Dir = info.IsDir(); info.Mode().IsRegular() {
				listed.Size = new(info.Size())
			}
		}
		reply.Entries = append(reply.Entries, listed)
	}
	return reply, err
}

// firstNames returns the names that sort first, and never holds many more than that.
func firstNames(ctx context.Context, folder *os.Root, count int) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var names []string
	for ctx.Err() == nil {
		batch, err := dir.Readdirnames(count)
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		names = append(names, batch...)
		slices.Sort(names)
		names = names[:min(len(names), count)]
	}
	return nil, context.Cause(ctx)
}

// statEntry follows a link as far as the consent reaches, and returns nil for what it cannot or may not see.
func (f *fileRequest) statEntry(folder *os.Root, name string) fs.FileInfo {
	info, err := folder.Lstat(name)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return info
	}
	link := *f
	link.Path, err = fsguard.Locate(f.power.home, filepath.Join(f.Real, name))
	if err != nil || f.grant != nil && !link.coveredBy(*f.grant) {
		return nil
	}
	info, _ = os.Stat(link.Real)
	return info
}

func (r listReply) String() string {
	var text strings.Builder
	for _, entry := range r.Entries {
		text.WriteString(gate.Legible(entry.Name))
		if entry.Dir {
			text.WriteString("/")
		} else if entry.Size != nil {
			fmt.Fprintf(&text, "\t%d", *entry.Size)
		}
		text.WriteString("\n")
	}
	if r.Truncated {
		text.WriteString("[The folder has more; these are its first 2,000 entries.]")
	}
	return cmp.Or(text.String(), "[The folder is empty.]")
}
