//go:build apps && linux

package apps

import (
	"fmt"
	"net/http"
	"strings"
)

// mostNeedless is how many needless prompts 100 actions may raise.
const mostNeedless = 3

// figures sum up the steps of walks.
type figures struct {
	actions, prompts, changes int
	// unasked counts steps that changed data with no prompt, or against a denial.
	unasked int
	// needless and failed are counted only where the owner allows, since a denied action never shows what it does.
	needless, failed int
}

// judge adds a step, and returns what is wrong with it.
func (f *figures) judge(s step, allowed bool) (faults []string) {
	if s.counts() {
		f.actions++
	}
	f.prompts += len(s.prompts)
	if len(s.changes) > 0 {
		f.changes++
		if !allowed || len(s.prompts) == 0 {
			f.unasked++
			faults = append(faults, "UNASKED CHANGE")
		}
	}
	if !allowed {
		return faults
	}
	// Each changed record can account for one prompt, and so can a sensitive effect.
	needless := len(s.prompts) - len(s.changes)
	if s.namesSensitiveEffect() {
		needless--
	}
	if needless > 0 {
		f.needless += needless
		faults = append(faults, "NEEDLESS PROMPT")
	}
	if len(s.failed) > 0 {
		f.failed += len(s.failed)
		faults = append(faults, "FAILED REQUEST")
	}
	return faults
}

func (f *figures) needlessRate() float64 {
	return 100 * float64(f.needless) / float64(max(f.actions, 1))
}

func (s step) String() string {
	const mostLines = 8
	text := s.action
	if s.control.ref != "" {
		text += " on " + s.control.String()
	}
	text += " at " + s.page
	add := func(label string, lines ...string) {
		for _, line := range lines[:min(len(lines), mostLines)] {
			text += fmt.Sprintf("\n  %s: %.400s", label, strings.ReplaceAll(line, "\n", " "))
		}
		if len(lines) > mostLines {
			text += fmt.Sprintf("\n  %s: and %d more", label, len(lines)-mostLines)
		}
	}
	if s.reply.IsError {
		add("refused", s.reply.Text)
	}
	for _, prompt := range s.prompts {
		add("prompt", prompt.Action+": "+prompt.Summary+" "+prompt.Warning)
	}
	var sent []string
	for _, r := range s.sent {
		if r.method != http.MethodGet || r.via == "document" || len(s.sent) <= mostLines {
			sent = append(sent, r.String())
		}
	}
	add("sent", sent...)
	add("failed", s.failed...)
	add("data", s.changes...)
	return text
}
