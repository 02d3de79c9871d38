package audit

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"bridge/internal/settings"
	"bridge/internal/store"
)

const day = 24 * time.Hour

// fixture is a record and its maintainer, on a clock that the test sets.
type fixture struct {
	*testing.T
	maintainer
	log *Log
	now time.Time
}

func withRecord(t *testing.T, content string, work func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		d, home := &fixture{T: t, now: time.Now()}, store.Home(t.TempDir())
		db, err := store.Open(home)
		d.must(err)
		defer db.Close()
		d.maintainer = maintainer{db, settings.NewFile(home)}
		d.must(os.WriteFile(d.settings.Path(), []byte(content), 0o600))
		d.log, err = Open(db)
		d.must(err)
		d.pass(0)
		work(d)
	})
}

func (d *fixture) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *fixture) add(summary string, outcome Outcome) *Entry {
	e := &Entry{Summary: summary, Outcome: outcome}
	d.must(d.log.Write(e))
	return e
}

// pass moves the clock in one jump.
func (d *fixture) pass(span time.Duration) {
	d.now = d.now.Add(span)
	d.must(d.run(d.Context(), d.now))
}

func (d *fixture) passDays(count int) {
	for range count {
		d.pass(day)
	}
}

func (d *fixture) expect(words string, count int) {
	d.Helper()
	found, err := Search(d.Context(), d.db, Query{Text: words, Limit: 10000})
	if err != nil || len(found) != count {
		d.Fatalf("%d entries hold %q (%v); want %d", len(found), words, err, count)
	}
}

func (d *fixture) number(query string) (number int) {
	d.must(d.db.QueryRow(query).Scan(&number))
	return number
}

func TestNothingIsDeletedUnlessTheOwnerSaysSo(t *testing.T) {
	for _, settings := range []string{"", "keep_activity = \"7d\"\nfaulty"} {
		withRecord(t, settings, func(d *fixture) {
			d.add("first", Done)
			d.passDays(20)
			d.expect("", 1)
		})
	}
}

func TestAnEntryGoesOnceItsDaysAreOver(t *testing.T) {
	withRecord(t, `keep_activity = "7d"`, func(d *fixture) {
		running := d.add("lengthy", Running)
		for range pruneBatch + 1 {
			d.add("first", Done)
		}
		d.pass(day)
		last := d.add("second", Done)
		d.passDays(7)
		d.expect("first", pruneBatch+1)
		d.pass(day)
		d.expect("first", 0)
		d.expect("second", 1)
		d.expect("prune 7 days", 1)
		if left := d.number("SELECT count(*) FROM audit_index WHERE audit_index MATCH 'fir'"); left != 0 {
			d.Errorf("the index still has %d of the deleted entries", left)
		}
		d.expect("lengthy", 1)
		running.Outcome = Done
		d.must(d.log.Write(running))
		d.passDays(30)
		d.expect("lengthy", 0)
		if next := d.add("third", Done); next.ID <= last.ID {
			d.Errorf("the id %d was used before", next.ID)
		}
	})
}

func TestNeitherAClockNorAFloodAgesEntries(t *testing.T) {
	withRecord(t, `keep_activity = "7d"`, func(d *fixture) {
		d.add("trace", Done)
		for range 20 {
			d.pass(3650 * day)
			d.pass(-3650 * day)
		}
		d.pass(-3650 * day)
		d.pass(7300 * day)
		for range 500 {
			d.add("flood", Refused)
		}
		d.pass(time.Minute)
		d.expect("trace", 1)
		d.passDays(7)
		d.expect("trace", 0)
	})
}

func TestTheSpaceOfDeletedEntriesIsUsedAgain(t *testing.T) {
	withRecord(t, `keep_activity = "7d"`, func(d *fixture) {
		var pages []int
		for range 36 {
			for range 10 {
				d.add(strings.Repeat("a long summary ", 30), Done)
			}
			d.pass(day)
			pages = append(pages, d.number("PRAGMA page_count"))
		}
		if pages[35] > pages[11]*11/10 {
			d.Errorf("the database's pages, day by day: %v", pages)
		}
	})
}

func TestAnEntryThatWasOpenDuringMaintenanceIsStillFoundAndClosed(t *testing.T) {
	withRecord(t, "", func(d *fixture) {
		before, ending := d.add("before", Done), d.add("ends", Waiting)
		d.add("never ends", Running)
		d.add("after", Done)
		d.pass(0)
		if mark := d.number("SELECT id FROM audit_settled"); int64(mark) != before.ID {
			d.Errorf("the next start would look from entry %d on", mark)
		}
		ending.Outcome, ending.Reason = Denied, "nobody answered"
		d.must(d.log.Write(ending))
		d.pass(0)
		d.expect("denied nobody", 1)
		_, err := Open(d.db)
		d.must(err)
		d.expect("never unknown", 1)
	})
}

func TestSearchFindsExactlyTheEntriesThatHoldEveryWord(t *testing.T) {
	text := func(longest int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune(`aaAAüüÜЖж支 %_\"*[]^?!`)), 0, longest, -1)
	}
	var summaries []string
	for seed := range 150 {
		summaries = append(summaries, text(40).Example(seed))
	}
	withRecord(t, "", func(d *fixture) {
		for i, summary := range summaries {
			if d.add(summary, ""); i == 120 {
				d.pass(0)
			}
		}
		for seed := range 200 {
			piece := []rune(summaries[seed%len(summaries)])
			query := Query{Text: strings.ToUpper(string(piece[:min(len(piece), seed%5)])) + " " + text(seed%4).Example(seed), Before: int64(seed), Limit: 1 + seed%7}
			var got, want []int64
			for i, summary := range slices.Backward(summaries) {
				lacks := func(word string) bool { return !strings.Contains(strings.ToUpper(summary), strings.ToUpper(word)) }
				if id := int64(i + 1); (seed == 0 || id < query.Before) && len(want) < query.Limit && !slices.ContainsFunc(strings.Fields(query.Text), lacks) {
					want = append(want, id)
				}
			}
			found, err := Search(d.Context(), d.db, query)
			for _, e := range found {
				got = append(got, e.ID)
			}
			if err != nil || !slices.Equal(got, want) {
				d.Fatalf("%+v found %v (%v); want %v", query, got, err, want)
			}
		}
		d.expect(strings.Repeat("z ", longestSearch/2), 0)
		if _, err := Search(d.Context(), d.db, Query{Text: strings.Repeat("z", longestSearch+1)}); err == nil {
			d.Error("a search past the limit was taken")
		}
	})
}
