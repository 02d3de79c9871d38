package agent

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"bridge/internal/form"
)

const orderSchema = `{"type":"object","required":["size"],"properties":{
	"size":{"type":"string","enum":["s","l"],"enumNames":["Small","Large"]},
	"count":{"type":"integer","minimum":1,"maximum":3},
	"extras":{"type":"array","maxItems":1,"items":{"anyOf":[{"const":"ice","title":"Ice"},{"const":"lime","title":"Lime"}]}},
	"mail":{"type":"string","format":"email"},
	"gift":{"type":"boolean","default":false}}}`

func orderForm(t *testing.T) form.Form {
	t.Helper()
	fields, err := fieldsOf(json.RawMessage(orderSchema))
	asked := form.InputForm("Order", "", fields...)
	if err != nil || asked.Showable() != nil || !asked.Small() {
		t.Fatal(err, asked.Showable())
	}
	return asked
}

func TestAnswersAreValidated(t *testing.T) {
	asked := orderForm(t)
	for answer, want := range map[string]string{
		`{"decision":"accept","values":{"size":"s","count":2,"extras":["ice"],"mail":"a@example.com","gift":true}}`: "",
		`{"decision":"cancel"}`:                                               "",
		`{"decision":"decline"}`:                                              "not on offer",
		`{"decision":"cancel","values":{"size":"s"}}`:                         "only with",
		`{"decision":"accept"}`:                                               "needed",
		`{"decision":"accept","values":{"size":"m"}}`:                         "not one of",
		`{"decision":"accept","values":{"size":"s","tip":1}}`:                 "no field",
		`{"decision":"accept","values":{"size":"s","count":1.5}}`:             "whole",
		`{"decision":"accept","values":{"size":"s","count":4}}`:               "at most 3",
		`{"decision":"accept","values":{"size":"s","count":"2"}}`:             "number",
		`{"decision":"accept","values":{"size":"s","gift":"yes"}}`:            "yes or no",
		`{"decision":"accept","values":{"size":"s","mail":"a"}}`:              "email",
		`{"decision":"accept","values":{"size":"s","extras":[{},{}]}}`:        "text",
		`{"decision":"accept","values":{"size":"s","extras":["ice","ice"]}}`:  "twice",
		`{"decision":"accept","values":{"size":"s","extras":["ice","lime"]}}`: "at most 1",
	} {
		var decoded form.Answer
		if err := json.Unmarshal([]byte(answer), &decoded); err != nil {
			t.Fatal(err)
		}
		if err := asked.Validate(decoded); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", answer, err, want)
		}
	}
}

func TestTypedAnswersAreParsed(t *testing.T) {
	fields := orderForm(t).Fields
	numbers := form.Question("n", "How many?", []form.Option{form.Described("2", "a pair"), form.Described("1", "")}, false)
	for _, c := range []struct {
		field form.Field
		typed string
		want  any
	}{
		{fields[0], "2", "l"}, {fields[0], " small ", "s"}, {fields[1], "3", 3.0}, {fields[1], "", nil},
		{fields[2], "Lime", []any{"lime"}}, {fields[4], "No", false}, {numbers, "1", "1"}, {numbers, "2", "2"},
	} {
		if got, err := c.field.Parse(c.typed); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: %q gave %v, %v; want %v", c.field.ID, c.typed, got, err, c.want)
		}
	}
	for i, typed := range []string{"3", "NaN", "1,2", "nobody", "perhaps"} {
		if got, err := fields[i].Parse(typed); err == nil {
			t.Errorf("%s: %q gave %v", fields[i].ID, typed, got)
		}
	}
}

func TestSchemasThatAFormCannotHonourAreRefused(t *testing.T) {
	for _, properties := range []string{
		`{"a":{"type":"string","pattern":"x+"}}`, `{"a":{"type":"object"}}`, `{"a":{"type":"array","items":{"type":"string"}}}`,
		`{"a":{"type":"string","format":"password"}}`, `{"a":{"type":"string","enum":["x","x"]}}`, `[]`, `{},"required":["a"]`, `{},"allOf":[]`,
	} {
		fields, err := fieldsOf(json.RawMessage(`{"type":"object","properties":` + properties + `}`))
		if err == nil && (len(fields) == 0 || form.InputForm("", "", fields...).Showable() == nil) {
			t.Errorf("%s gave the fields %+v", properties, fields)
		}
	}
}
