package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"bridge/internal/gate"
)

// show prints data as one line of JSON, or as the text that describe writes.
func (a *app) show(data any, describe func(*page)) error {
	if a.json {
		line, err := legibleJSON(data)
		if err == nil {
			_, err = os.Stdout.Write(line)
		}
		return err
	}
	out := &page{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	describe(out)
	return out.columns.Flush()
}

// page is text for a terminal. All that goes onto it is made legible, whoever wrote it.
type page struct{ columns *tabwriter.Writer }

// row writes cells that line up with those of the rows around it.
func (p *page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = gate.Legible(fmt.Sprint(cell))
	}
	_, _ = fmt.Fprintln(p.columns, strings.TrimRight(strings.Join(texts, "\t"), "\t"))
}

func (p *page) line(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// showTable prints a list, or the sentence none if it is empty.
func showTable[T any](a *app, list []T, none string, header []any, cells func(T) []any) error {
	return a.show(append([]T{}, list...), func(out *page) {
		if len(list) == 0 {
			out.row(none)
			return
		}
		out.row(header...)
		for _, item := range list {
			out.row(cells(item)...)
		}
	})
}

// tell reports progress or success on stderr, which keeps stdout for data.
func tell(format string, args ...any) {
	fmt.Fprintln(os.Stderr, gate.Legible(fmt.Sprintf(format, args...)))
}

// legibleJSON also escapes what JSON allows but a terminal would obey or hide. The value is unchanged.
func legibleJSON(data any) ([]byte, error) {
	var plain, safe bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(data); err != nil {
		return nil, err
	}
	for _, r := range plain.String() {
		if r < unicode.MaxASCII || gate.Legible(string(r)) == string(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.Bytes(), nil
}

func timeLeft(until time.Time) string {
	return max(time.Until(until), 0).Round(time.Second).String()
}
