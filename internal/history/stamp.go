package history

import (
	"strconv"
	"strings"
	"time"
)

// stampLayouts have the year first, so none is ambiguous. A time with no zone is UTC.
var stampLayouts = []string{
	"2006-1-2T15:04:05Z07:00", "2006-1-2T15:04:05Z0700", "2006-1-2T15:04:05Z07", "2006-1-2T15:04:05",
	"2006-1-2T15:04Z07:00", "2006-1-2T15:04", "2006-1-2",
}

// lastSecond ends the year 9999. A larger number counts thousandths.
const lastSecond = 253_402_300_799

// at dates a message by the first of a JSON export's times that can be read.
func (m message) at(stamps ...any) message {
	for _, stamp := range stamps {
		if stamp == nil || stamp == "" || stamp == 0.0 {
			continue
		}
		m.time = timeOf(stamp)
		if m.unreadTime = m.time.IsZero(); !m.unreadTime {
			break
		}
	}
	return m
}

func timeOf(stamp any) (when time.Time) {
	switch stamp := stamp.(type) {
	case float64:
		if when = time.Unix(int64(stamp), 0); stamp > lastSecond {
			when = time.UnixMilli(int64(stamp))
		}
	case string:
		when = parseStamp(strings.TrimSpace(stamp))
	}
	if when.Unix() <= 0 || when.Unix() > lastSecond {
		return time.Time{}
	}
	return when.UTC()
}

func parseStamp(text string) time.Time {
	// A shorter number could be a date with no dashes.
	if count, err := strconv.ParseFloat(text, 64); err == nil && count >= 1e8 {
		return timeOf(count)
	}
	text = strings.Replace(strings.TrimSuffix(strings.ToUpper(text), " UTC"), " ", "T", 1)
	text = strings.ReplaceAll(strings.ReplaceAll(text, " ", ""), "/", "-")
	for _, layout := range stampLayouts {
		if when, err := time.Parse(layout, text); err == nil {
			return when
		}
	}
	return time.Time{}
}
