package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"bridge/internal/settings"
)

// field is a setting as forms and scripts see it.
type field struct {
	Key         string   `json:"key"`
	Type        string   `json:"type"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Default     any      `json:"default,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Minimum     *float64 `json:"minimum,omitempty"`
	Maximum     *float64 `json:"maximum,omitempty"`
	Required    bool     `json:"required"`
	Secret      bool     `json:"secret"`
}

// fieldsOf leaves out the settings that no control fits, such as lists.
func fieldsOf(section settings.Section) []field {
	fields := []field{}
	for _, f := range section.Fields {
		schema := f.Schema()
		if len(f.Choices) == 0 && !slices.Contains([]string{"string", "number", "integer", "boolean"}, schema.Type) {
			continue
		}
		if f.Secret {
			f.Default, f.Choices = nil, nil
		}
		fields = append(fields, field{f.Key, schema.Type, f.Label(), f.Description, f.Default, f.Choices, schema.Minimum, schema.Maximum, f.Required, f.Secret})
	}
	return fields
}

// control is a field as the page shows it.
type control struct {
	field
	// Widget is "text", "number", "password", "switch" or "select".
	Widget string
	// Was is the value when the page was drawn. The form sends it back, so that a stale page undoes no later change.
	Was, Value  string
	Placeholder string
	Options     []string
	// Variable is set if the environment pins the field.
	Variable string
	// IsSet is all that the page learns of a secret.
	IsSet bool
	Fault string
}

// text is a value as a one-line control holds it.
func text(value any) string {
	return strings.NewReplacer("\r", "", "\n", "").Replace(settings.Text(value))
}

func newControl(f field, resolved settings.Resolved) control {
	c := control{field: f, Widget: "text", Value: text(resolved.Saved[f.Key]), Placeholder: text(f.Default), Variable: resolved.Pinned[f.Key]}
	if c.Variable != "" {
		c.Value = text(resolved.Values[f.Key])
	}
	switch {
	case f.Secret:
		c.Widget, c.Value, c.IsSet = "password", "", resolved.Secrets[f.Key] != ""
	case f.Type == "boolean" && f.Default != nil:
		c.Widget, c.Value = "switch", text(slices.Contains([]string{"true", "1"}, strings.ToLower(cmp.Or(c.Value, c.Placeholder))))
	case f.Type == "boolean":
		c.Widget, c.Options = "select", []string{"true", "false"}
	case len(f.Enum) > 0:
		c.Widget = "select"
		for _, option := range f.Enum {
			c.Options = append(c.Options, text(option))
		}
	case f.Type != "string":
		c.Widget = "number"
	}
	// A saved value that is no longer on offer must show, or the form could not clear it.
	if c.Widget == "select" && c.Value != "" && !slices.Contains(c.Options, c.Value) {
		c.Options = append(c.Options, c.Value)
	}
	c.Was = c.Value
	return c
}

// read takes the control's part of a submitted form, and returns the change that it means, if any.
func (c *control) read(form map[string][]string) (change any, changed bool) {
	sent := func(prefix string) string { return strings.TrimSpace(strings.Join(form[prefix+c.Key], "")) }
	if form["was."+c.Key] == nil {
		return nil, false
	}
	value := sent("value.")
	if c.Secret {
		return value, value != "" || sent("remove.") != ""
	}
	if c.Widget == "switch" {
		value = text(value != "")
	}
	if c.Was, c.Value = sent("was."), value; value == c.Was {
		return nil, false
	}
	if c.Widget == "switch" && value == c.Placeholder {
		return "", true
	}
	if i := slices.IndexFunc(c.Enum, func(option any) bool { return text(option) == value }); i >= 0 {
		return c.Enum[i], true
	}
	return value, true
}
