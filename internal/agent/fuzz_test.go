package agent

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// No control character is left, wherever the stream is cut, and text without one stays.
func FuzzPlain(f *testing.F) {
	f.Add("a\x1b[3", "1mb\x1b]0;title\a\u009b2Jc")
	f.Add("\x1bP", "never ends\nnext\r\x00")
	f.Fuzz(func(t *testing.T, first, second string) {
		first, second = string([]rune(first)), string([]rune(second))
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		var stream stripper
		whole, pieces := Plain(first+second), stream.strip(first)+stream.strip(second)
		if whole != pieces || strings.ContainsFunc(whole, control) || !strings.ContainsFunc(first+second, control) && whole != first+second {
			t.Fatalf("got %q whole, and %q in pieces", whole, pieces)
		}
		if line := OneLine(first + second); len(line) > maxLine+len("…") || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("as a line: %q", line)
		}
	})
}

// Each argument starts one line, and no value does. The text grows no faster than the call.
func FuzzSpell(f *testing.F) {
	f.Add([]byte(`{"command":"ls\npath: x","a\nb":[1,{"c":null}],"d":null}`))
	f.Add([]byte(`{"a":` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + "}"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var arguments map[string]any
		if json.Unmarshal(input, &arguments) != nil {
			return
		}
		maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil })
		spelled := FormatArguments(input)
		if starts := strings.Count(spelled, "\n") - strings.Count(spelled, "\n  ") + 1; starts > max(len(arguments), 1) || len(spelled) > 250*len(input) {
			t.Fatalf("%d bytes, in which %d lines start an argument: %.300q", len(spelled), starts, spelled)
		}
	})
}

// A form has each property of its schema, and requires what the schema does.
func FuzzElicitation(f *testing.F) {
	f.Add([]byte(`{"type":"object","required":["b"],"properties":{"b":{"type":"integer","minimum":1},"a":{"type":"array","items":{"enum":["x"]}}}}`))
	f.Add([]byte(`{"type":"object","properties":{"a":{"type":"string","oneOf":[{"const":"x","title":"X"}],"format":"email"}}}`))
	f.Fuzz(func(t *testing.T, schema []byte) {
		var object struct {
			Properties json.RawMessage
			Required   []string
		}
		fields, err := fieldsOf(schema)
		if err != nil || json.Unmarshal(schema, &object) != nil {
			return
		}
		var properties map[string]json.RawMessage
		_ = json.Unmarshal(object.Properties, &properties)
		ids := map[string]bool{}
		for _, field := range fields {
			if ids[field.ID] = true; properties[field.ID] == nil || field.Type == "" || field.Required != slices.Contains(object.Required, field.ID) {
				t.Fatalf("the form has %+v", field)
			}
		}
		if len(ids) != len(properties) {
			t.Fatalf("the form has only %+v", fields)
		}
	})
}
