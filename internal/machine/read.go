package machine

import (
	"cmp"
	"context"
	"unicode/utf8"

	"bridge/internal/fsguard"
	"bridge/internal/gate"
)

const mostRead = 100_000

type readInput struct {
	Path string `json:"path" jsonschema:"~ and relative paths start at the home folder"`
}

type readReply struct {
	Path      string `json:"path"`
	Content   string `json:"content"`
	Truncated bool   `json:"truncated"`
}

func (p *Power) planRead(_ context.Context, caller *gate.Caller, in readInput) (*gate.Request, error) {
	if in.Path == "" {
		return nil, badInput("'path' is required")
	}
	file, err := p.newFileRequest(in.Path, kindRead)
	if err != nil {
		return nil, err
	}
	return file.request(caller, "Read", nil, func(_ context.Context, from fsguard.Anchor) (gate.Result, error) {
		content, _, err := from.Head(file.Real, mostRead+1)
		if err != nil {
			return gate.Result{}, file.Describe("read", err)
		}
		reply := readReply{Path: file.Named, Content: string(cutAt(content, mostRead)), Truncated: len(content) > mostRead}
		text := cmp.Or(reply.Content, "[The file is empty.]")
		if reply.Truncated {
			text += "\n[The file goes on; these are its first 100,000 bytes. machine_run can show other parts.]"
		}
		return gate.Result{Text: text, Data: reply}, nil
	}), nil
}

// cutAt shortens text to a limit, and does not split a character.
func cutAt(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > limit-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
