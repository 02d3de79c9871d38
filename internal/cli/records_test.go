package cli

import (
	"testing"

	"bridge/internal/audit"
)

func TestAnEntryIsDescribedWithOrWithoutASummary(t *testing.T) {
	for want, entry := range map[string]audit.Entry{
		"you have no lease":          {Reason: "you have no lease"},
		"Read a.txt: it is a folder": {Summary: "Read a.txt", Target: "a.txt", Reason: "it is a folder"},
	} {
		if got := describeEntry(entry); got != want {
			t.Errorf("%+v reads %q, want %q", entry, got, want)
		}
	}
}
