package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"bridge/internal/form"
)

// Elicited is the reply to an MCP elicitation.
type Elicited struct {
	Action  form.Decision  `json:"action"`
	Content map[string]any `json:"content"`
}

// Elicit presents an MCP form. One without fields is a request for permission.
func (t *Turn) Elicit(ctx context.Context, message string, schema json.RawMessage) Elicited {
	fields, err := fieldsOf(schema)
	switch {
	case err != nil:
		t.Unsupported(err.Error())
	case len(fields) > 0:
		answer := t.Ask(ctx, form.InputForm("A tool of "+t.Name+" needs details", message, fields...))
		return Elicited{answer.Decision, answer.Values}
	case t.AskPermission(ctx, "use a tool", message):
		return Elicited{form.Accept, map[string]any{}}
	}
	return Elicited{Action: form.Decline}
}

// valueSchema has every keyword that a form can honour.
type valueSchema struct {
	Type, Title, Description, Format string
	Default                          any
	Enum, EnumNames                  []string
	OneOf, AnyOf                     []struct{ Const, Title string }
	Items                            *valueSchema
	Minimum, Maximum                 *float64
	MinLength, MaxLength             *int
	MinItems, MaxItems               *int
}

func strictDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder
}

// fieldsOf keeps the order of the properties.
func fieldsOf(schema json.RawMessage) ([]form.Field, error) {
	var object struct {
		Dialect                  string `json:"$schema"`
		Type, Title, Description string
		Properties               json.RawMessage
		Required                 []string
		AdditionalProperties     bool
	}
	if err := strictDecoder(schema).Decode(&object); err != nil || object.Type != "object" {
		return nil, errors.New("its form is not a flat object")
	}
	properties := strictDecoder(object.Properties)
	if opening, _ := properties.Token(); opening != nil && opening != json.Delim('{') {
		return nil, errors.New("its form is not a flat object")
	}
	var fields []form.Field
	for properties.More() {
		key, _ := properties.Token()
		id := fmt.Sprint(key)
		var value valueSchema
		err := properties.Decode(&value)
		field, known := value.field(id)
		if err != nil || !known {
			return nil, fmt.Errorf("the field %q is of a kind that forms lack", OneLine(id))
		}
		field.Required = slices.Contains(object.Required, id)
		fields = append(fields, field)
	}
	for _, id := range object.Required {
		if !slices.ContainsFunc(fields, func(field form.Field) bool { return field.ID == id }) {
			return nil, fmt.Errorf("it requires the field %q without describing it", OneLine(id))
		}
	}
	return fields, nil
}

func (s valueSchema) field(id string) (field form.Field, known bool) {
	field = form.Field{
		ID: id, Label: cmp.Or(s.Title, id), Options: s.options(), Integer: s.Type == "integer", Format: s.Format,
		Minimum: s.Minimum, Maximum: s.Maximum, MinLength: s.MinLength, MaxLength: s.MaxLength, MinItems: s.MinItems, MaxItems: s.MaxItems,
	}
	if s.Description != "" {
		field.Label += ": " + s.Description
	}
	switch {
	case s.Type == "array" && s.Items != nil:
		field.Type, field.Options = form.MultiselectField, s.Items.options()
		return field, len(field.Options) > 0
	case s.Type == "string" && len(field.Options) > 0:
		field.Type = form.SelectField
	case len(field.Options) == 0:
		field.Type = map[string]form.FieldType{"string": form.TextField, "number": form.NumberField, "integer": form.NumberField, "boolean": form.BooleanField}[s.Type]
	}
	return field, field.Type != ""
}

func (s valueSchema) options() (options []form.Option) {
	for i, value := range s.Enum {
		options = append(options, form.Option{Value: value, Label: value})
		if i < len(s.EnumNames) {
			options[i].Label = s.EnumNames[i]
		}
	}
	for _, choice := range slices.Concat(s.OneOf, s.AnyOf) {
		options = append(options, form.Option{Value: choice.Const, Label: cmp.Or(choice.Title, choice.Const)})
	}
	return options
}
