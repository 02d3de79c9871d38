package snapshot

import (
	"errors"
	"strconv"
	"strings"

	"bridge/internal/browser/protocol"
)

// The marks that begin a shape. The page script's entries.ts describes them.
const (
	markText  = 't'
	markOpen  = '('
	markClose = ')'
	markLeaf  = '.'
	markCell  = '|'
	markKept  = '='
	// markQuoted is text that the page marks as a quotation or as code.
	markQuoted = '>'
)

var errGarbled = errors.New("the page script's reply cannot be read; reload the extension")

// entry is one step of a walk over a document.
type entry struct {
	mark byte
	// ref is the agent's number for the element, or 0.
	ref          int
	role, states string
	// text is the entry's text or name; columns is the width of a cell.
	text, value, url, options string
	columns                   int
	// rendered is the entry's line, once it has been needed.
	rendered string
}

// document is one reading of one frame. It does not change once it is built.
type document struct {
	protocol.Header
	entries []*entry
	// modal is the ref of the dialog that makes the rest inert, or 0.
	modal int
	// frames are the frames inside, by ref.
	frames map[int]frame
}

// frame is a child document, or else the reason that there is none.
type frame struct {
	id       int
	document *document
	absence  string
}

// applyEntries returns the entries that follow from before. number gives the agent's ref for one of the page's.
func applyEntries(p protocol.Entries, before []*entry, number func(int) int) ([]*entry, error) {
	if p.Shapes == "" {
		return nil, nil
	}
	fresh := make([]entry, strings.Count(p.Shapes, "\n")+1)
	entries := make([]*entry, 0, len(before)+len(fresh))
	texts := clean(p.Texts)
	kept := 0
	for shape := range strings.SplitSeq(p.Shapes, "\n") {
		if shape != "" && shape[0] == markKept {
			first, second, _ := strings.Cut(shape[1:], ",")
			from, _ := strconv.Atoi(first)
			count, _ := strconv.Atoi(second)
			if kept += count; from < 0 || count <= 0 || count > len(before)-from || kept > len(before) {
				return nil, errGarbled
			}
			entries = append(entries, before[from:from+count]...)
			continue
		}
		var text string
		shape, hasText := strings.CutSuffix(shape, "+")
		if hasText {
			text, texts, _ = strings.Cut(texts, "\n")
		}
		if !fresh[0].parse(shape, text, number) {
			return nil, errGarbled
		}
		entries, fresh = append(entries, &fresh[0]), fresh[1:]
	}
	if texts != "" {
		return nil, errGarbled
	}
	return entries, nil
}

// quotedLines says which lines of Texts are quotations or code.
func quotedLines(p protocol.Entries) map[int]bool {
	lines := map[int]bool{}
	for shape := range strings.SplitSeq(p.Shapes, "\n") {
		if strings.HasSuffix(shape, "+") {
			lines[len(lines)] = shape[0] == markQuoted
		}
	}
	return lines
}

func (e *entry) parse(shape, text string, number func(int) int) bool {
	if shape == "" {
		return false
	}
	switch e.mark = shape[0]; e.mark {
	case markText, markQuoted:
		e.mark, e.text = markText, text
	case markClose:
	case markCell:
		e.columns = len(shape)
	case markOpen, markLeaf:
		var ref string
		e.role, shape, _ = strings.Cut(shape[1:], ",")
		ref, e.states, _ = strings.Cut(shape, ",")
		if ref != "" {
			local, err := strconv.Atoi(ref)
			if err != nil {
				return false
			}
			e.ref = number(local)
		}
		e.text, text, _ = strings.Cut(text, "\t")
		e.value, text, _ = strings.Cut(text, "\t")
		e.url, e.options, _ = strings.Cut(text, "\t")
	default:
		return false
	}
	return true
}

// find returns the document that lists ref, and the index of its entry.
func (d *document) find(ref int) (*document, int) {
	for at, e := range d.entries {
		if e.ref == ref {
			return d, at
		}
	}
	for _, child := range d.frames {
		if child.document != nil {
			if holder, at := child.document.find(ref); holder != nil {
				return holder, at
			}
		}
	}
	return nil, 0
}

// text returns all that the document and its frames show, made searchable.
func (d *document) text() string {
	var all searchable
	for _, e := range d.entries {
		all.add(e.text)
		all.add(e.value)
		if child := d.frameOf(e).document; child != nil {
			all.add(child.text())
		}
	}
	return all.String()
}

func (d *document) frameOf(e *entry) frame {
	if e.role != "iframe" {
		return frame{}
	}
	return d.frames[e.ref]
}
