package faults

import (
	"os"
	"slices"
	"strings"
	"testing"

	"bridge/internal/audit"
	"bridge/internal/e2e/rig"
)

// wholeRecord waits until no entry is open, and returns them all, newest first.
func wholeRecord(t *testing.T, person *rig.Owner) (record []audit.Entry) {
	t.Helper()
	rig.Eventually(t, "every entry of the record to be closed", func() bool {
		record = nil
		for query := (audit.Query{Limit: 500}); ; query.Before = record[len(record)-1].ID {
			page, err := person.API.Logs(t.Context(), query)
			must(t, err)
			if record = append(record, page...); len(page) == 0 {
				return !slices.ContainsFunc(record, func(e audit.Entry) bool { return e.Outcome == audit.Waiting || e.Outcome == audit.Running })
			}
		}
	})
	return record
}

// entriesByMark leaves out the entries of other actions that name a mark, such as checks on a job.
func (l *ledger) entriesByMark(record []audit.Entry) map[string][]audit.Entry {
	byMark := map[string][]audit.Entry{}
	for _, e := range record {
		if r := l.requests[markPattern.FindString(e.Summary+" "+e.Target)]; r != nil && string(r.kind) == e.Action {
			byMark[r.mark] = append(byMark[r.mark], e)
		}
	}
	return byMark
}

// judge holds what the caller was told, and what the record says, against what the witnesses saw. It needs the ledger's lock.
func (s *stream) judge(record []audit.Entry, kills []kill) {
	byMark, effects := s.entriesByMark(record), map[kind]int{}
	for _, r := range s.requests {
		effects[r.kind] += r.effects
		for _, fault := range slices.Concat(r.faultsOfEffect(), r.faultsOfRecord(byMark[r.mark], record), s.faultsOfFile(r)) {
			s.t.Errorf("%s %s (%s): %s\nreply: %.400s\nrecord: %+v", r.kind, r.mark, r.fate, fault, r.reply, byMark[r.mark])
		}
	}
	files, err := os.ReadDir(s.effect(""))
	must(s.t, err)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			s.t.Errorf("a write that was cut short left %s behind", file.Name())
		}
	}
	if len(kills) < len(victims)*len(phases) {
		return
	}
	for _, of := range []kind{submit, write, job, step} {
		if effects[of] == 0 {
			s.t.Errorf("no %s took effect", of)
		}
	}
}

func faults(found map[string]bool) (names []string) {
	for name, is := range found {
		if is {
			names = append(names, name)
		}
	}
	return names
}

func (r *request) faultsOfEffect() []string {
	return faults(map[string]bool{
		"it took effect without approval":                r.early > 0,
		"it took effect more than once":                  r.effects > 1,
		"the caller was told that it was done, wrongly":  r.outcome == done && r.effects == 0,
		"the caller was told that it failed, but it ran": r.outcome == notDone && r.effects > 0,
	})
}

func (r *request) faultsOfRecord(entries, record []audit.Entry) []string {
	var saysDone, saysMayHave bool
	for _, e := range entries {
		consented := strings.HasPrefix(e.Consent, "allowed by the owner")
		saysDone = saysDone || e.Outcome == audit.Done
		saysMayHave = saysMayHave || consented && (e.Outcome == audit.Done || e.Outcome == audit.Unknown)
	}
	// The entry of a job or a step is done once the supervisor has been told, which may die before it acts.
	isEffect := r.kind == submit || r.kind == write
	return faults(map[string]bool{
		"the record does not have its effect, or who allowed it": r.effects > 0 && !saysMayHave,
		"the record lacks a request that the person saw":         r.allowed && len(entries) == 0,
		"the record says that it was allowed, wrongly":           !r.allowed && (saysDone || saysMayHave),
		"the record says that it was done, wrongly":              isEffect && saysDone && r.effects == 0,
		"the record has it twice":                                r.kind != step && len(entries) > 1,
		"the record does not say that its supervisor died": r.orphaned != "" && !slices.ContainsFunc(record, func(e audit.Entry) bool {
			return strings.Contains(e.CallerName+e.Summary, r.orphaned[:8]) && strings.Contains(e.Reason, "supervisor")
		}),
	})
}

func (s *stream) faultsOfFile(r *request) []string {
	want := r.before
	switch {
	case r.kind == submit:
		return nil
	case r.kind != write:
		want = strings.Repeat("ran\n", r.effects)
	case r.effects > 0:
		want = contentOf(r)
	}
	return faults(map[string]bool{"its file is torn, or is not what the witness saw written": read(s.effect(r.mark)) != want})
}
