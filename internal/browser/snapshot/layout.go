package snapshot

import (
	"strconv"
	"strings"
)

const (
	maxIndent = 24
	noLine    = -1
)

// line is one line of a snapshot.
type line struct {
	text  string
	entry *entry
	depth int32
	// parent is the index of the line that this one is under, or noLine.
	parent int32
	// item says that the line begins a list item or a table row.
	item bool
	// inert lines are out of use, as those behind a modal dialog are.
	inert bool
}

func (l line) size() int { return int(min(l.depth, maxIndent)) + len(l.text) + 1 }

func (l line) writeTo(out *strings.Builder) {
	for range min(l.depth, maxIndent) {
		out.WriteByte(' ')
	}
	out.WriteString(l.text)
	out.WriteByte('\n')
}

// style says what a layout includes.
type style struct {
	// complete gives long values and lists of options in full.
	complete bool
	urls     bool
}

// layout turns entries into lines.
type layout struct {
	style
	lines []line
	// start is the first entry in view, and startLine the line that it fell on.
	start     *entry
	startLine int
}

// level is the state of the open entry that lines are being added to.
type level struct {
	depth, parent int32
	inert         bool
	// marker waits to begin the first line of a list item, heading or row.
	marker string
	item   bool
	// A row counts columns: the current cell's first and last, and those that have their bar.
	row                   bool
	column, last, written int
	// growing is the index of the line that the row's next cell may continue, plus one.
	growing int
}

func layOut(page *document, how style) *layout {
	l := &layout{style: how, lines: make([]line, 0, len(page.entries)/2+8)}
	if page.Start > 0 && page.Start < len(page.entries) {
		l.start = page.entries[page.Start]
	}
	l.document(page, &level{parent: noLine})
	return l
}

func (l *layout) document(d *document, in *level) {
	outside := in.inert
	in.inert = outside || d.modal != 0
	for at := 0; at < len(d.entries); {
		at = l.entry(d, at, in, outside)
	}
	in.inert = outside
}

// entry lays out the entry at an index with all that it holds, and returns the index after it.
// outside says whether the document as a whole is inert.
func (l *layout) entry(d *document, at int, in *level, outside bool) int {
	e := d.entries[at]
	if e == l.start {
		l.startLine = len(l.lines)
	}
	switch e.mark {
	case markText:
		if !repeatsName(d.entries, at, in, l.lines) {
			l.text(e, e.text, in)
		}
	case markCell:
		in.column, in.last = in.last+1, in.last+e.columns
	case markOpen, markLeaf:
		return l.element(d, at, in, outside)
	}
	return at + 1
}

func (l *layout) element(d *document, at int, in *level, outside bool) int {
	e := d.entries[at]
	inner := level{inert: in.inert}
	if e.ref != 0 && e.ref == d.modal {
		inner.inert = outside
	}
	switch marker := markerOf(e.role); {
	case e.role == "inert":
		l.begin(in)
		inner = level{depth: in.depth, parent: in.parent, inert: true}
	case e.role == "listitem" && at+2 < len(d.entries) && d.entries[at+1].mark == markLeaf && d.entries[at+2].mark == markClose:
		// An item that is one control needs no mark of its own.
		return l.entry(d, at+1, in, outside) + 1
	case e.mark == markLeaf && e.text == "" && landmarks[e.role]:
		// It is empty, like a slot for an advertisement.
	case marker != "":
		l.begin(in)
		inner.depth, inner.parent, inner.marker = in.depth, in.parent, marker
		inner.item, inner.row = marker[0] != '#', e.role == "row"
	default:
		l.begin(in)
		inner.depth, inner.parent = in.depth, in.parent
		l.own(d, e, &inner, in.column)
	}
	if at++; e.mark == markLeaf {
		return at
	}
	for at < len(d.entries) && d.entries[at].mark != markClose {
		at = l.entry(d, at, &inner, outside)
	}
	return at + 1
}

func markerOf(role string) string {
	switch {
	case role == "listitem":
		return "-"
	case role == "row":
		return "|"
	case len(role) == 2 && role[0] == 'h' && role[1] >= '1' && role[1] <= '6':
		return "######"[:role[1]-'0']
	}
	return ""
}

// own adds the line of a control or a part of the page, and moves the level under it.
func (l *layout) own(d *document, e *entry, in *level, column int) {
	text, child := e.line(), d.frameOf(e)
	switch {
	case l.urls && e.url != "":
		text += " " + e.address(d.URL)
	case child.absence != "":
		text += " " + child.absence
	case column > 0 && e.text == "" && !parts[e.role]:
		text += " in column " + strconv.Itoa(column)
	}
	l.add(text, e, in)
	in.parent = int32(len(l.lines) - 1) //nolint:gosec // a page has far fewer lines
	if !unindented[e.role] {
		in.depth++
	}
	if e.options != "" {
		for _, options := range e.optionLines(l.complete) {
			l.add(options, nil, in)
		}
	}
	if _, rest := split(e.value, maxValue); l.complete {
		for text := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '\r' }) {
			l.text(nil, text, in)
		}
	}
	if child.document != nil {
		l.document(child.document, in)
	}
}

func (l *layout) add(text string, e *entry, in *level) {
	l.lines = append(l.lines, line{text: text, entry: e, depth: in.depth, parent: in.parent, item: in.item, inert: in.inert})
	if in.marker != "" {
		in.marker, in.item = "", false
		in.depth++
		in.parent = int32(len(l.lines) - 1) //nolint:gosec // a page has far fewer lines
	}
}

// begin gives a waiting marker a line of its own, since what follows needs one too.
func (l *layout) begin(in *level) {
	in.growing = 0
	if in.marker != "" {
		in.written = 1
		l.add(in.marker, nil, in)
	}
}

func (l *layout) text(e *entry, text string, in *level) {
	if in.row {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	for text != "" {
		var head string
		head, text = split(text, maxLine)
		prefix := in.marker
		if bars := min(in.column-in.written, maxIndent*4); in.row && bars > 0 {
			prefix, in.written = strings.Repeat("|", bars), in.column
			if in.growing > 0 && len(l.lines[in.growing-1].text)+len(head) < maxLine {
				l.lines[in.growing-1].text += " " + prefix + " " + head
				continue
			}
		}
		if head = escapeLine(head); prefix != "" {
			head = prefix + " " + head
		}
		l.add(head, e, in)
		in.growing, e = len(l.lines), nil
	}
}

// repeatsName reports whether text only says again the name of the control beside it, or of the one around it.
func repeatsName(entries []*entry, at int, in *level, lines []line) bool {
	text := entries[at].text
	if len(text) > maxName/3 || in.row {
		return false
	}
	names := func(at int) bool {
		return at >= 0 && at < len(entries) && entries[at].text == text && entries[at].role != "" &&
			entries[at].role != "link" && entries[at].role != "button"
	}
	if names(at-1) || names(at+1) {
		return true
	}
	if in.parent == noLine || lines[in.parent].entry == nil {
		return false
	}
	around := lines[in.parent].entry
	return around.role != "" && !parts[around.role] && around.role != "clickable" && strings.Contains(around.name(), text)
}
