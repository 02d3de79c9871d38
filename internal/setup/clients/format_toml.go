package clients

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"bridge/internal/settings"
)

// tomlFormat is TOML that lists its servers in the table section.
type tomlFormat struct{ section string }

func (f tomlFormat) read(text string) (entry, error) {
	var table map[string]any
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		return nil, settings.ExplainTOML(err)
	}
	for _, name := range []string{f.section, entryName} {
		value, found := table[name]
		if !found {
			return nil, nil
		}
		if table, found = value.(map[string]any); !found {
			return nil, fmt.Errorf("its %q is not a table", name)
		}
	}
	return table, nil
}

func (f tomlFormat) edit(text string, e entry) (string, error) {
	table, err := f.render(e, newlineOf(text))
	if err != nil {
		return "", err
	}
	var edited strings.Builder
	from := 0
	for _, span := range f.spans(text) {
		kept := text[from:span.start]
		switch {
		case span.header && table != "":
			kept, table = kept+table, ""
		case span.header:
			kept = withoutBlankLastLine(kept)
		}
		edited.WriteString(kept)
		from = span.end
	}
	text = withParagraph(edited.String()+text[from:], table, newlineOf(text))
	if now, err := f.read(text); err != nil || (now == nil) != (e == nil) {
		return "", fmt.Errorf("its %s is an inline table, which cannot be edited safely; give each server a [%[1]s.NAME] section", f.section)
	}
	return text, nil
}

func (f tomlFormat) render(e entry, newline string) (string, error) {
	if e == nil {
		return "", nil
	}
	var table strings.Builder
	fmt.Fprintf(&table, "[%s.%s]\n", f.section, entryName)
	err := toml.NewEncoder(&table).SetTablesInline(true).Encode(e)
	return strings.ReplaceAll(table.String(), "\n", newline), err
}

// span is the whole lines of one header or assignment.
type span struct {
	start, end int
	header     bool
}

// spans finds what makes up Bridge's entry, whether it is written as tables, dotted keys or an inline table.
func (f tomlFormat) spans(text string) []span {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var spans []span
	var table []string
	for parser.NextExpression() {
		expression := parser.Expression()
		header, raw := expression.Kind != unstable.KeyValue, expression.Raw
		var path []string
		if !header {
			path = append(path, table...)
		}
		for key := expression.Key(); key.Next(); {
			path = append(path, string(key.Node().Data))
			if header {
				table, raw = path, key.Node().Raw
			}
		}
		if len(path) >= 2 && path[0] == f.section && path[1] == entryName {
			_, rest, _ := strings.Cut(text[raw.Offset+raw.Length:], "\n")
			spans = append(spans, span{strings.LastIndex(text[:raw.Offset], "\n") + 1, len(text) - len(rest), header})
		}
	}
	return spans
}

func withParagraph(text, paragraph, newline string) string {
	switch {
	case text == "" || paragraph == "":
		return text + paragraph
	case strings.HasSuffix(text, "\n"):
		return text + newline + paragraph
	}
	return text + newline + newline + paragraph
}

func withoutBlankLastLine(text string) string {
	shorter := strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	if shorter == "" || strings.HasSuffix(shorter, "\n") {
		return shorter
	}
	return text
}
