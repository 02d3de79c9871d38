package chat

import (
	"fmt"
	"strings"
	"time"

	"bridge/internal/form"
	"bridge/internal/gate"
	"bridge/internal/mask"
)

// blockPrefix sets each line of a block apart, so that none can pass for Bridge's own.
const blockPrefix = "│ "

func kind(prompt gate.Prompt) string {
	if len(prompt.Fields) > 0 {
		return "question"
	}
	return "approval needed"
}

// headline is a prompt in brief. It shows too little to be allowed from.
func headline(prompt gate.Prompt) string {
	return fmt.Sprintf("%s: %.300s\nFrom: %s", kind(prompt), mask.Text(prompt.Summary), prompt.CallerName)
}

func closing(prompt gate.Prompt, verdict string) string {
	return fmt.Sprintf("Request %s: %s.\n%.300s", prompt.ID, verdict, mask.Text(prompt.Summary))
}

// describe writes out all of a prompt, and reports whether a secret had to be left out.
func describe(prompt gate.Prompt) (text string, masked bool) {
	hide := func(text string) string {
		hidden := mask.Text(text)
		masked = masked || hidden != text
		return hidden
	}
	lines := []string{kind(prompt) + ": " + hide(prompt.Summary), "From: " + prompt.CallerName}
	if prompt.Warning != "" {
		lines = append(lines, "⚠️ "+prompt.Warning)
	}
	for _, detail := range prompt.Details {
		label, value := detail.Label, hide(detail.Value)
		if detail.FromCaller {
			label += " (in the agent's words)"
		}
		if detail.Block {
			lines = append(lines, label+":", blockPrefix+strings.ReplaceAll(value, "\n", "\n"+blockPrefix))
		} else {
			lines = append(lines, label+": "+value)
		}
	}
	for _, field := range prompt.Fields {
		lines = append(lines, "", blockPrefix+hide(field.Label)+fieldHint(field))
		for i, option := range field.Options {
			lines = append(lines, fmt.Sprintf("%s%d. %s", blockPrefix, i+1, hide(option.Label)))
		}
	}
	return strings.Join(lines, "\n"), masked
}

func fieldHint(field form.Field) string {
	hint := map[form.FieldType]string{form.MultiselectField: " (several, with commas between)", form.BooleanField: " (yes or no)"}[field.Type]
	if !field.Required {
		hint += " (or - for none)"
	}
	return hint
}

// directions say how to answer.
func directions(prompt *shown, needsCode bool, obstacle string, deadline time.Time) string {
	silence := fmt.Sprintf("\nCode %s. Silence until %s means no.", prompt.ID, deadline.Local().Format("15:04"))
	if obstacle != "" {
		return fmt.Sprintf(`%s, so it can be allowed only on your computer. Reply "no %s" to deny it.`, obstacle, prompt.ID) + silence
	}
	lines := []string{howToAnswer(prompt, needsCode)}
	for i, offer := range prompt.Offers {
		lines = append(lines, fmt.Sprintf("/offer %s %d: %s", prompt.ID, i+1, offer.Label))
	}
	return strings.Join(lines, "\n") + silence
}

func howToAnswer(prompt *shown, needsCode bool) string {
	switch {
	case len(prompt.Fields) > 1:
		return fmt.Sprintf("Quote the question with one answer on each line, or put them after /choose %s. /deny %[1]s declines.", prompt.ID)
	case len(prompt.Fields) == 1:
		return fmt.Sprintf("Quote the question with your answer or its number, or put that after /choose %s. /deny %[1]s declines.", prompt.ID)
	case needsCode:
		return fmt.Sprintf(`Reply "yes %s" or "no %[1]s", or quote the request with yes or no.`, prompt.ID)
	case prompt.own:
		return "Reply yes, no, or cancel to end the run."
	}
	return "Reply yes or no."
}

func buttons(prompt gate.Prompt, allowable bool) []Button {
	all := []Button{{"Deny", "/deny " + prompt.ID}}
	switch {
	case !allowable:
	case len(prompt.Fields) == 0:
		all = append(all, Button{"Allow once", "/approve " + prompt.ID})
		for i, offer := range prompt.Offers {
			if !offer.Minor {
				all = append(all, Button{offer.Label, fmt.Sprintf("/offer %s %d", prompt.ID, i+1)})
			}
		}
	case len(prompt.Fields) == 1 && prompt.Fields[0].Type == form.SelectField:
		for i, option := range prompt.Fields[0].Options {
			all = append(all, Button{fmt.Sprintf("%d. %.60s", i+1, option.Label), fmt.Sprintf("/choose %s %d", prompt.ID, i+1)})
		}
	}
	return all
}
