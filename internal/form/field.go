package form

import (
	"errors"
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// FieldType is the kind of value that a field takes.
type FieldType string

// The types of field.
const (
	TextField        FieldType = "text"
	SelectField      FieldType = "select"
	MultiselectField FieldType = "multiselect"
	NumberField      FieldType = "number"
	BooleanField     FieldType = "boolean"
)

// Field is one value that a form asks for.
type Field struct {
	ID       string    `json:"id"`
	Label    string    `json:"label"`
	Required bool      `json:"required"`
	Type     FieldType `json:"type"`
	Options  []Option  `json:"options,omitempty"`
	// AllowCustom admits text that is none of the options.
	AllowCustom bool     `json:"allow_custom,omitempty"`
	Integer     bool     `json:"integer,omitempty"`
	Minimum     *float64 `json:"minimum,omitempty"`
	Maximum     *float64 `json:"maximum,omitempty"`
	MinLength   *int     `json:"min_length,omitempty"`
	MaxLength   *int     `json:"max_length,omitempty"`
	MinItems    *int     `json:"min_items,omitempty"`
	MaxItems    *int     `json:"max_items,omitempty"`
	// Format is email, uri, date or date-time.
	Format string `json:"format,omitempty"`
}

// Option is a value on offer.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// Question is a required field: a choice if there are options, and otherwise text.
func Question(id, label string, options []Option, allowCustom bool) Field {
	if len(options) == 0 {
		return Field{ID: id, Label: label, Required: true, Type: TextField}
	}
	return Field{ID: id, Label: label, Required: true, Type: SelectField, Options: options, AllowCustom: allowCustom}
}

// Described is an option whose label also explains it.
func Described(value, description string) Option {
	if description == "" {
		return Option{value, value}
	}
	return Option{value, value + ": " + description}
}

// Hint says what to type for Parse.
func (f Field) Hint() string {
	hint := map[FieldType]string{
		TextField: "Text", NumberField: "Number", BooleanField: "Yes or no",
		SelectField: "Choose one", MultiselectField: "Choose any, with commas between",
	}[f.Type]
	if f.AllowCustom {
		hint += ", or type your own"
	}
	if !f.Required {
		hint += ", or leave it out"
	}
	return hint
}

// Parse turns what a person typed into a valid value, which is nil for a blank. An option may be given by
// its text or its number, and several are separated by commas.
func (f Field) Parse(typed string) (any, error) {
	var value any
	switch typed = strings.TrimSpace(typed); {
	case typed == "":
	case f.Type == SelectField:
		value = f.option(typed)
	case f.Type == MultiselectField:
		var items []any
		for item := range strings.SplitSeq(typed, ",") {
			items = append(items, f.option(strings.TrimSpace(item)))
		}
		value = items
	case f.Type == NumberField:
		value = typed
		if number, err := strconv.ParseFloat(typed, 64); err == nil {
			value = number
		}
	case f.Type == BooleanField:
		value = typed
		if truth, ok := map[string]bool{"y": true, "yes": true, "true": true, "n": false, "no": false, "false": false}[strings.ToLower(typed)]; ok {
			value = truth
		}
	default:
		value = typed
	}
	return value, f.Validate(value)
}

// option prefers text to position, since the options may themselves be numbers.
func (f Field) option(typed string) string {
	if at := f.find(typed, func(o Option) string { return o.Label }); at >= 0 {
		return f.Options[at].Value
	}
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(f.Options) &&
		!slices.ContainsFunc(f.Options, func(o Option) bool { return strings.HasPrefix(o.Label, typed+": ") }) {
		return f.Options[n-1].Value
	}
	if at := f.find(typed, func(o Option) string { return o.Value }); at >= 0 {
		return f.Options[at].Value
	}
	return typed
}

// find takes any letter case, but the exact one first.
func (f Field) find(typed string, text func(Option) string) int {
	if at := slices.IndexFunc(f.Options, func(o Option) bool { return text(o) == typed }); at >= 0 {
		return at
	}
	return slices.IndexFunc(f.Options, func(o Option) bool { return strings.EqualFold(text(o), typed) })
}

// Validate says what is wrong with a value. Nil stands for no value.
func (f Field) Validate(value any) error {
	if value == nil {
		if f.Required {
			return errors.New("an answer is needed")
		}
		return nil
	}
	switch f.Type {
	case BooleanField:
		if _, ok := value.(bool); !ok {
			return errors.New("answer yes or no")
		}
		return nil
	case NumberField:
		number, ok := value.(float64)
		if !ok || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("give a number")
		}
		if f.Integer && number != math.Trunc(number) {
			return errors.New("give a whole number")
		}
		return within(number, f.Minimum, f.Maximum, "")
	case MultiselectField:
		return f.validateItems(value)
	}
	return f.validateText(value)
}

func (f Field) validateItems(value any) error {
	items, ok := value.([]any)
	if !ok || len(items) > maxOptions {
		return errors.New("give a list of options")
	}
	for i, item := range items {
		if err := f.validateText(item); err != nil {
			return err
		}
		if slices.Contains(items[:i], item) {
			return fmt.Errorf("%q is chosen twice", item)
		}
	}
	return within(len(items), f.MinItems, f.MaxItems, " options")
}

func (f Field) validateText(value any) error {
	text, ok := value.(string)
	length := utf8.RuneCountInString(text)
	switch {
	case !ok:
		return errors.New("give text")
	case slices.ContainsFunc(f.Options, func(option Option) bool { return option.Value == text }):
		return nil
	case length > maxValue:
		return fmt.Errorf("give at most %d characters", maxValue)
	case f.Type != TextField && !f.AllowCustom:
		return fmt.Errorf("%q is not one of the options", text)
	case f.Required && strings.TrimSpace(text) == "":
		return errors.New("an answer is needed")
	}
	if wanted, fits := fitsFormat(f.Format, text); !fits {
		return errors.New("give " + wanted)
	}
	return within(length, f.MinLength, f.MaxLength, " characters")
}

// fitsFormat returns no description for a format that it does not know.
func fitsFormat(format, text string) (wanted string, fits bool) {
	switch format {
	case "email":
		address, err := mail.ParseAddress(text)
		return "an email address", err == nil && address.Address == text
	case "uri":
		address, err := url.Parse(text)
		return "an address such as https://example.com", err == nil && address.IsAbs()
	case "date":
		_, err := time.Parse(time.DateOnly, text)
		return "a date such as 2030-01-31", err == nil
	case "date-time":
		_, err := time.Parse(time.RFC3339, text)
		return "a time such as 2030-01-31T09:00:00Z", err == nil
	}
	return "", format == ""
}

func within[T int | float64](value T, least, most *T, unit string) error {
	if least != nil && value < *least {
		return fmt.Errorf("give at least %v%s", *least, unit)
	}
	if most != nil && value > *most {
		return fmt.Errorf("give at most %v%s", *most, unit)
	}
	return nil
}

func (f Field) showable() error {
	wanted, _ := fitsFormat(f.Format, "")
	switch {
	case f.ID == "" || utf8.RuneCountInString(f.ID) > maxFieldID || utf8.RuneCountInString(f.Label) > maxLabel:
		return errors.New("a field's id is missing, or its id or label is too long")
	case f.Format != "" && wanted == "":
		return fmt.Errorf("a field has the format %q", f.Format)
	case len(f.Options) > maxOptions:
		return fmt.Errorf("a field has more than %d options", maxOptions)
	}
	for i, option := range f.Options {
		if max(utf8.RuneCountInString(option.Value), utf8.RuneCountInString(option.Label)) > maxOption {
			return fmt.Errorf("an option is longer than %d characters", maxOption)
		}
		if slices.ContainsFunc(f.Options[:i], func(earlier Option) bool { return earlier.Value == option.Value }) {
			return errors.New("an option appears twice")
		}
	}
	return nil
}
