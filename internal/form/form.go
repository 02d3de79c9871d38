// Package form is the one model of an approval or a question, which every owner surface can show and answer.
package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Kind tells consent from a question.
type Kind string

// The kinds of form.
const (
	Permission Kind = "permission"
	Input      Kind = "input"
)

// Decision is how a form is closed.
type Decision string

// The decisions. After Decline the turn goes on; Cancel ends the run.
const (
	Accept  Decision = "accept"
	Decline Decision = "decline"
	Cancel  Decision = "cancel"
)

// Form is an approval or a question. Its text is whole and unaltered, so that what is shown is what runs:
// a surface must escape it, and must not approve what it cannot show.
type Form struct {
	// ID is a fresh UUID.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Title is in Bridge's words: "Codex wants to run a command".
	Title string `json:"title"`
	// Message comes from the agent: the command, the diff or the question. It may have many lines.
	Message string   `json:"message"`
	Fields  []Field  `json:"fields"`
	Choices []Choice `json:"choices"`
}

// Choice is a decision on offer.
type Choice struct {
	ID    Decision `json:"id"`
	Label string   `json:"label"`
}

// Answer closes a form.
type Answer struct {
	Decision Decision `json:"decision"`
	// Values are by field id, as JSON decodes them: string, float64, bool, or []any of strings.
	Values map[string]any `json:"values,omitempty"`
	// Reason is a sentence for the model, which says why it was refused and in whose words.
	Reason string `json:"reason,omitempty"`
}

// Bounds of a form. A request past them is never shortened to fit.
const (
	maxFields    = 12
	maxOptions   = 30
	maxOption    = 500
	maxFieldID   = 128
	maxLabel     = 1000
	maxValue     = 4000
	maxMessage   = 128 << 10
	maxSmallText = 4000
	maxSmallForm = 16000
)

// PermissionForm asks for consent to one action.
func PermissionForm(title, message string) Form {
	return Form{Kind: Permission, Title: title, Message: message, Fields: []Field{},
		Choices: []Choice{{Accept, "Allow once"}, {Decline, "Deny"}, {Cancel, "Stop the run"}}}
}

// InputForm asks for values.
func InputForm(title, message string, fields ...Field) Form {
	return Form{Kind: Input, Title: title, Message: message, Fields: fields,
		Choices: []Choice{{Accept, "Answer"}, {Cancel, "Stop the run"}}}
}

// Small reports whether the form keeps to the tighter bounds of the remote API.
func (f Form) Small() bool {
	encoded, err := json.Marshal(f)
	return err == nil && len(encoded) <= maxSmallForm && utf8.RuneCountInString(f.Message) <= maxSmallText
}

// Offers reports whether a decision is among the form's choices.
func (f Form) Offers(decision Decision) bool {
	return slices.ContainsFunc(f.Choices, func(choice Choice) bool { return choice.ID == decision })
}

// Validate says what is wrong with an answer.
func (f Form) Validate(answer Answer) error {
	if !f.Offers(answer.Decision) {
		return fmt.Errorf("the decision %q is not on offer", answer.Decision)
	}
	if answer.Decision != Accept {
		if len(answer.Values) > 0 {
			return errors.New(`values go only with the decision "accept"`)
		}
		return nil
	}
	return Check(f.Fields, answer.Values)
}

// Check says what is wrong with the values given for some fields.
func Check(fields []Field, values map[string]any) error {
	for id := range values {
		if !slices.ContainsFunc(fields, func(field Field) bool { return field.ID == id }) {
			return fmt.Errorf("the form has no field %q", id)
		}
	}
	for _, field := range fields {
		if err := field.Validate(values[field.ID]); err != nil {
			return fmt.Errorf("%s: %w", field.Label, err)
		}
	}
	return nil
}

// Showable says why a form cannot be put to a person.
func (f Form) Showable() error {
	switch {
	case len(f.Message) > maxMessage:
		return fmt.Errorf("it is longer than %d KiB", maxMessage>>10)
	case len(f.Fields) > maxFields:
		return fmt.Errorf("it has more than %d fields", maxFields)
	case f.Kind == Input && len(f.Fields) == 0:
		return errors.New("it asks nothing")
	}
	seen := map[string]bool{}
	for _, field := range f.Fields {
		if seen[field.ID] {
			return errors.New("two of its fields have one id")
		}
		seen[field.ID] = true
		if err := field.showable(); err != nil {
			return err
		}
	}
	return nil
}
