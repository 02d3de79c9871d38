package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"bridge/internal/audit"
)

// tally counts by row and column.
type tally map[string]map[string]int

func (t tally) add(row, column any) {
	name := fmt.Sprint(row)
	if t[name] == nil {
		t[name] = map[string]int{}
	}
	t[name][fmt.Sprint(column)]++
}

func (t tally) print(out *tabwriter.Writer, title string) {
	all := map[string]int{}
	for _, row := range t {
		maps.Copy(all, row)
	}
	columns := slices.Sorted(maps.Keys(all))
	fmt.Fprintf(out, "\n%s\t%s\n", title, strings.Join(columns, "\t"))
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprint(out, name)
		for _, column := range columns {
			fmt.Fprintf(out, "\t%d", t[name][column])
		}
		fmt.Fprintln(out)
	}
}

func (r *request) ending() string {
	switch {
	case r.outcome == "":
		return "no result"
	case r.outcome != unknown:
		return string(r.outcome)
	case r.effects > 0:
		return "unknown, ran"
	}
	return "unknown, did not run"
}

// report needs the ledger's lock.
func (l *ledger) report(record []audit.Entry, kills []kill) string {
	byPhase, byOutcome, byKind, byFate, inRecord := tally{}, tally{}, tally{}, tally{}, tally{}
	byMark, recoveries := l.entriesByMark(record), map[victim][]time.Duration{}
	for _, k := range kills {
		byPhase.add(k.victim, k.phase)
		byOutcome.add(k.victim, k.request.ending())
		if entries := byMark[k.request.mark]; len(entries) > 0 {
			inRecord.add(k.victim, entries[len(entries)-1].Outcome)
		}
		recoveries[k.victim] = append(recoveries[k.victim], k.recovery.Round(time.Millisecond))
	}
	for _, r := range l.requests {
		if r.outcome != "" || len(byMark[r.mark]) > 0 {
			byKind.add(r.kind, r.ending())
			byFate.add(r.kind, r.fate)
		}
	}
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	byPhase.print(out, "Phase of the request aimed at")
	byOutcome.print(out, "What its caller was told")
	inRecord.print(out, "What the record says of it")
	byFate.print(out, "All requests, by answer")
	byKind.print(out, "All requests, by result")
	fmt.Fprintln(out, "\nRecovery\tmedian\t95%\tlongest")
	for _, who := range slices.Sorted(maps.Keys(recoveries)) {
		times := slices.Sorted(slices.Values(recoveries[who]))
		fmt.Fprintf(out, "%s\t%v\t%v\t%v\n", who, times[len(times)/2], times[len(times)*95/100], times[len(times)-1])
	}
	_ = out.Flush()
	return text.String()
}
