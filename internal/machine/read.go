package machine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"bridge/internal/clip"
	"bridge/internal/fsguard"
	"bridge/internal/gate"
	"bridge/internal/textfile"
)

const mostRead = 100_000

type readInput struct {
	Path   string `json:"path" jsonschema:"~ and relative paths start at the home folder"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"lines"`
}

type readReply struct {
	Path       string `json:"path"`
	Content    string `json:"content"`
	Truncated  bool   `json:"truncated"`
	NextOffset int    `json:"next_offset,omitempty"`
}

// excerpt is some lines of a file.
type excerpt struct {
	lines
	text string
	// cut is the start of the next line, if the rest of it did not fit.
	cut  string
	more bool
}

func (p *Power) planRead(_ context.Context, caller *gate.Caller, in readInput) (*gate.Request, error) {
	if in.Path == "" {
		return nil, gate.BadInput("'path' is required")
	}
	if in.Offset < 0 || in.Limit < 0 {
		return nil, gate.BadInput("'offset' and 'limit' count lines, from 1")
	}
	file, err := p.newFileRequest(in.Path, kindRead)
	if err != nil {
		return nil, err
	}
	return file.request(caller, "Read", nil, func(ctx context.Context, from fsguard.Anchor) (gate.Result, error) {
		lock := p.views.lock(file.Real)
		lock.RLock()
		defer lock.RUnlock()
		part, read, err := readExcerpt(ctx, from, file.Real, in)
		switch {
		case err == nil:
			p.views.noteRead(caller, file.Real, read, part)
			return in.reply(file.Named, part), nil
		case errors.Is(err, fs.ErrNotExist):
			p.views.note(caller, file.Real, view{})
		case errors.Is(err, textfile.ErrNotText):
			p.views.note(caller, file.Real, view{version: read, unreadable: errUnreadText})
			err = gate.BadInput("%s was not read, since %w", file.Named, err)
		}
		return gate.Result{}, file.Describe("read", err)
	}), nil
}

// readExcerpt also returns the version of the file, from the same bytes.
func readExcerpt(ctx context.Context, from fsguard.Anchor, path string, in readInput) (excerpt, version, error) {
	file, info, err := from.Open(path)
	if err != nil {
		return excerpt{}, version{}, err
	}
	defer file.Close()
	sum := sha256.New()
	text := bufio.NewReader(textfile.NewReader(io.TeeReader(file, sum)))
	part, err := takeLines(ctx, text, max(in.Offset, 1), cmp.Or(in.Limit, math.MaxInt))
	read := version{exists: true, size: info.Size()}
	if read.size <= mostReplaced && part.more {
		_, failure := io.Copy(sum, io.LimitReader(file, mostReplaced))
		err = cmp.Or(err, failure)
	}
	sum.Sum(read.sum[:0])
	return part, read, err
}

// takeLines reads up to count lines, and mostRead bytes, from the line numbered first.
func takeLines(ctx context.Context, text *bufio.Reader, first, count int) (excerpt, error) {
	part := excerpt{lines: lines{1, 1}, more: true}
	var taken []byte
	inLine := false
	for part.to-first < count && len(taken) <= mostRead {
		piece, err := text.ReadSlice('\n')
		inLine = inLine || len(piece) > 0
		if part.to >= first {
			taken = append(taken, piece...)
		}
		switch {
		case len(taken) > mostRead:
		case ctx.Err() != nil:
			return part, context.Cause(ctx)
		case errors.Is(err, io.EOF):
			if inLine {
				part.to++
			}
			part.from, part.text, part.more = min(first, part.to), string(taken), false
			return part, nil
		case err == nil:
			part.to, inLine = part.to+1, false
		case !errors.Is(err, bufio.ErrBufferFull):
			return part, err
		}
	}
	whole := bytes.LastIndexByte(taken[:min(len(taken), mostRead)], '\n') + 1
	part.from, part.text, part.cut = first, string(taken[:whole]), clip.Bytes(string(taken[whole:]), mostRead-whole)
	if _, err := text.Peek(1); errors.Is(err, io.EOF) && len(taken) <= mostRead {
		part.more = false
	}
	return part, nil
}

// endsInLongLine reports whether the excerpt's only line is longer than one read.
func (e excerpt) endsInLongLine() bool { return e.more && e.text == "" }

func (in readInput) reply(path string, part excerpt) gate.Result {
	data := readReply{Path: path, Content: part.text, Truncated: part.more}
	text, next := part.text, part.to
	switch {
	case part.endsInLongLine():
		data.Content, next = part.cut, next+1
		text = fmt.Sprintf("%s\n[Line %d goes on; these are its first 100,000 bytes. machine_run can show the rest, and offset %d the lines after it.]", part.cut, part.to, next)
	case part.more:
		text += fmt.Sprintf("[The file goes on; these are lines %d to %d. Read on with offset %d.]", part.from, next-1, next)
	case text == "" && part.from > 1:
		text = fmt.Sprintf("[The file ends with line %d.]", part.from-1)
	}
	if in.Offset == 0 && in.Limit == 0 {
		// The HTTP API promises the first 100,000 bytes, wherever a line ends.
		data.Content = part.text + part.cut
	} else if part.more {
		data.NextOffset = next
	}
	return gate.Result{Text: cmp.Or(text, "[The file is empty.]"), Data: data}
}
