package history

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"bridge/internal/lazy"
)

// header starts a message or a notice in a WhatsApp export.
type header struct {
	// bracketed is iOS's style.
	bracketed bool
	date      date
	clock     time.Duration
	rest      string
}

var headerPattern = lazy.Regexp(`^(\[)?((\d{1,4})[./-] ?(\d{1,2})[./-] ?(\d{1,4}))\.?,? +(\pL{1,3}\.? ?)?` +
	`(\d{1,2})[:.](\d\d)(?:[:.](\d\d))? ?([AaPp]\.? ?[Mm]\.?|ÖÖ|ÖS)?(?:\]:?| [-–])(?: |$)`)

var dotsAndSpaces = strings.NewReplacer(".", "", " ", "")

// cleanLine drops the direction marks and odd spaces that phones put around dates and names.
func cleanLine(line []byte) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\uFEFF', '\u200E', '\u200F', '\u202A', '\u202B', '\u202C':
			return -1
		case '\u202F', '\u00A0', '\u2009':
			return ' '
		}
		return r
	}, string(line))
}

func parseHeader(line string) (header, bool) {
	const longest = 64
	line = strings.TrimLeft(line, " \t")
	match := headerPattern().FindStringSubmatch(line[:min(len(line), longest)])
	if match == nil {
		return header{}, false
	}
	number := func(group int) int {
		n, _ := strconv.Atoi(match[group])
		return n
	}
	hour := number(7)
	// The half of the day stands after the time or, in some languages, before it.
	switch strings.ToLower(dotsAndSpaces.Replace(cmp.Or(match[10], match[6]))) {
	case "am", "오전", "上午", "午前", "凌晨", "清晨", "早上", "öö":
		hour %= 12
	case "pm", "오후", "下午", "午後", "中午", "傍晚", "晚上", "ös":
		hour = hour%12 + 12
	}
	return header{
		bracketed: match[1] != "", date: date{match[2], [3]int{number(3), number(4), number(5)}}, rest: line[len(match[0]):],
		clock: time.Duration(hour*3600+number(8)*60+number(9)) * time.Second,
	}, hour < 24 && number(8) < 60
}

// scanChat passes on each line, with its header if it has one. A header in another style than the file's
// first was pasted into a message, and is only text.
func (im *importer) scanChat(file export, take func(number int, head *header, line string) error) error {
	var first *header
	return im.scan(file, func(text io.Reader) error {
		return eachLine(text, func(number int, raw []byte) error {
			line := cleanLine(raw)
			head, found := parseHeader(line)
			if found && first == nil {
				first = &head
			}
			if !found || head.bracketed != first.bracketed {
				return take(number, nil, line)
			}
			return take(number, &head, line)
		})
	})
}

// readWhatsApp reads the file twice if it has to find the order of its dates.
func (im *importer) readWhatsApp(file export) error {
	if !im.matches(file.title) {
		return nil
	}
	order := im.Order
	if order == "" {
		im.total += file.size
		var evidence dateEvidence
		err := im.scanChat(file, func(number int, head *header, _ string) error {
			if head != nil {
				evidence.add(number, head.date)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if order, err = evidence.order(); err != nil {
			return err
		}
	}
	return im.transcribe(file.title, func(out *transcript) error { return im.readMessages(file, order, out) })
}

func (im *importer) readMessages(file export, order DateOrder, out *transcript) error {
	var (
		said message
		text strings.Builder
	)
	finish := func() {
		// A header that names no sender is one of WhatsApp's own notices.
		if said.text = text.String(); said.speaker != "" {
			out.add(said)
		}
		text.Reset()
	}
	defer finish()
	return im.scanChat(file, func(_ int, head *header, line string) error {
		if head != nil {
			finish()
			day, exists := head.date.in(order)
			if !exists {
				return fmt.Errorf("%s is no date in the order %s; correct --date-order", head.date.text, order)
			}
			sender, first, named := strings.Cut(head.rest+" ", ": ")
			if said, line = (message{time: day.Add(head.clock)}), strings.TrimSpace(first); named {
				said.speaker = sender
			}
		}
		if text.Len() > longestRecord {
			return fmt.Errorf("the message: %w", errTooLong)
		}
		text.WriteString(line + "\n")
		return nil
	})
}
