package history

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// times imports a message under each header, and returns the times that it gave them.
func times(t *testing.T, order DateOrder, headers ...string) string {
	t.Helper()
	text, err := imported(t, Options{Source: save(t, "chat.txt", strings.Join(headers, "Ana: hi\n")+"Ana: hi\n"), Order: order})
	if err != nil {
		return err.Error()
	}
	var found []string
	for _, match := range regexp.MustCompile(`## Ana · (.*)\n\nhi\n`).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return strings.Join(found, ", ")
}

func TestEveryDateSpelling(t *testing.T) {
	for header, order := range map[string]DateOrder{
		"3/9/24, 7:05 PM - ": MonthFirst, "3/9/24, 7:05\u202fPM - ": MonthFirst, "09/03/2024, 19:05 - ": DayFirst,
		"2024-03-09, 7:05 p.m. - ": "", "2024/03/09, 7:05 pm - ": "", "9/3/2024 7:05 p.\u00a0m. - ": DayFirst, "09.03.24, 19:05 – ": DayFirst,
		"[09/03/2024, 7:05:31 PM] ": DayFirst, "\u200e[09/03/2024 19:05:31] ": DayFirst, "[09.03.24, 19:05:31] ": DayFirst,
		"[2024/03/09 19:05:31] ": "", "[9.3.2024 klo 19.05.31] ": DayFirst, "24/03/09, 19:05 - ": YearFirst,
		"2024. 3. 9. 오후 7:05 - ": "", "[2024/3/9 下午7:05:31] ": "", "2024/03/09 午後7:05 - ": "", "9.03.2024 ÖS 7:05 - ": DayFirst,
	} {
		if got := times(t, order, header); got != "2024-03-09 19:05" {
			t.Errorf("%q gave %s", header, got)
		}
	}
	if got := times(t, "", "3/13/24, 12:05 AM - ", "3/13/24, 12:05 PM - "); got != "2024-03-13 00:05, 2024-03-13 12:05" {
		t.Errorf("midnight and noon gave %s", got)
	}
}

func TestDateOrder(t *testing.T) {
	for dates, want := range map[string]string{
		"01/02/24 13/02/24":          "2024-02-01",
		"01/02/24 01/13/24":          "2024-01-02",
		"05/02/24 01/03/24":          "2024-02-05",
		"02/05/24 03/01/24":          "2024-02-05",
		"03/03/24 04/04/24":          "2024-03-03",
		"24/03/28 24/04/02":          "2024-03-28",
		"01/01/24 01/02/24 02/02/24": "01/02/24 on line 2 may have the day or the month first, and no other date settles it; add --date-order",
		"02/03/24 01/02/24":          "add --date-order",
		"13/02/2024 02/13/2024":      "02/13/2024 on line 2 cannot have the day first, and 13/02/2024 on line 1 cannot",
	} {
		var headers []string
		for date := range strings.FieldsSeq(dates) {
			headers = append(headers, date+", 10:00 - ")
		}
		if got := times(t, "", headers...); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", dates, got)
		}
	}
	if got := times(t, MonthFirst, "13/02/24, 10:00 - "); !strings.Contains(got, "line 1: 13/02/24 is no date in the order mdy") {
		t.Errorf("a wrong order gave %s", got)
	}
}

func TestDatesAreRightOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]string{"2/1/06, 15:04 - ", "1/2/06, 3:04 PM - ", "[02.01.2006, 15:04:05] ", "2006-01-02, 15:04 - "}).Draw(t, "layout")
		when := time.Date(2020, 1, rapid.IntRange(1, 2000).Draw(t, "start"), 0, 0, 0, 0, time.UTC)
		var evidence dateEvidence
		meant := map[header]time.Time{}
		for line, minutes := range rapid.SliceOfN(rapid.IntRange(0, 50_000), 1, 6).Draw(t, "gaps") {
			when = when.Add(time.Duration(minutes) * time.Minute)
			head, _ := parseHeader(when.Format(layout))
			evidence.add(line, head.date)
			meant[head] = when
		}
		order, err := evidence.order()
		if strings.Contains(fmt.Sprint(err), "--date-order") {
			return
		}
		for head, when := range meant {
			if day, _ := head.date.in(order); !day.Add(head.clock).Equal(when) {
				t.Fatalf("%s was read as %s", when, day)
			}
		}
	})
}
