package form

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// What is typed gives a valid value or an error, and an option's own text picks that option.
func FuzzParse(f *testing.F) {
	f.Add("2", "1", "1, 2")
	f.Add("main", "Main", "NaN")
	f.Add("a", "b", " Yes ")
	f.Fuzz(func(t *testing.T, first, second, typed string) {
		options := []Option{Described(first, ""), Described(second, "")}
		for _, kind := range []FieldType{TextField, SelectField, MultiselectField, NumberField, BooleanField} {
			field := Field{ID: "f", Type: kind, Options: options, Required: true}
			value, err := field.Parse(typed)
			if err != nil || !utf8.ValidString(first+" "+second+" "+typed) {
				continue
			}
			var sent any
			if encoded, err := json.Marshal(value); err != nil || json.Unmarshal(encoded, &sent) != nil || field.Validate(sent) != nil {
				t.Errorf("as a %s, %q is %#v, which is not valid once it is sent", kind, typed, value)
			}
		}
		if got, _ := Question("f", "", options, false).Parse(second); second != "" && second == strings.TrimSpace(second) && got != second {
			t.Errorf("among %q, typing %q picks %q", options, second, got)
		}
	})
}
