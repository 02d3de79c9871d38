package runs

import (
	"bridge/internal/agent"
	"bridge/internal/audit"
	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/store"
)

// How the record names an answer that was typed where the run was started.
const terminalUser, terminalPlace = "whoever started the run", "its terminal"

// record writes the record itself, for a run that has no service to do so.
func (l *Link) record(entry audit.Entry) error {
	db, err := store.Open(l.Home)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	entry.Caller, entry.CallerName = "run", gate.Legible(l.name)
	entry.Target, entry.Summary = gate.Legible(entry.Target), gate.Legible(entry.Summary)
	return audit.Append(db, &entry)
}

// recordStep notes the run's start or its end.
func (l *Link) recordStep(outcome audit.Outcome, folder, summary string) error {
	return l.record(audit.Entry{Action: runAction, Target: folder, Summary: summary, Outcome: outcome})
}

// recordAnswer passes on how a form was closed while no service ran. A yes that cannot be recorded is a no.
func (l *Link) recordAnswer(asked form.Form, answer form.Answer, silence error) (form.Answer, error) {
	const where = " by " + terminalUser + " in " + terminalPlace
	entry := audit.Entry{Summary: asked.Title, Outcome: audit.Denied}
	entry.Action, entry.Target = forRecord(asked)
	switch {
	case silence != nil:
		entry.Reason = "nobody answered: " + silence.Error()
	case answer.Decision == form.Accept:
		entry.Outcome, entry.Consent = audit.Done, "allowed"+where
	default:
		entry.Consent = "denied" + where
	}
	if err := l.record(entry); err != nil && entry.Outcome == audit.Done {
		return form.Answer{}, agent.Fail(agent.PermissionDenied, "%v", err)
	}
	return answer, silence
}
