package settings

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// check gives a value the field's type, and validates it.
func (s Section) check(f Field, value any) (any, error) {
	schema := f.Schema()
	value = typed(value, schema.Type)
	switch err := validate(schema, value); {
	case err == nil:
		return value, nil
	case f.Secret:
		// The validator's message quotes the value.
		return nil, fmt.Errorf("the setting %q of %s does not have the form that its manifest asks for; give it again", f.Key, s.Name)
	default:
		return nil, fmt.Errorf("the setting %q of %s is wrong: %w", f.Key, s.Name, err)
	}
}

// typed converts text to a JSON Schema type. What does not parse is left for validate to name.
func typed(value any, kind string) any {
	switch kind {
	case "boolean":
		if truth, err := strconv.ParseBool(Text(value)); err == nil {
			return truth
		}
	case "integer", "number":
		if number, err := strconv.ParseFloat(Text(value), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	}
	return value
}

// validate rewords the usual faults, since the validator's messages are for programmers.
func validate(schema *jsonschema.Schema, value any) error {
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	if err = resolved.Validate(value); err == nil {
		return nil
	}
	shown := Text(value)
	number, isNumber := value.(float64)
	switch numeric := schema.Type == "integer" || schema.Type == "number"; {
	case len(schema.Enum) > 0:
		return fmt.Errorf("%.80q is not one of %s", shown, list(schema.Enum))
	case schema.Type == "boolean":
		return fmt.Errorf("%.80q is not true or false", shown)
	case numeric && !isNumber:
		return fmt.Errorf("%.80q is not a number", shown)
	case numeric && schema.Minimum != nil && number < *schema.Minimum:
		return fmt.Errorf("it must be at least %v", *schema.Minimum)
	case numeric && schema.Maximum != nil && number > *schema.Maximum:
		return fmt.Errorf("it must be at most %v", *schema.Maximum)
	case schema.Type == "integer" && number != math.Trunc(number):
		return fmt.Errorf("%s is not a whole number", shown)
	case schema.Pattern == addressPattern:
		return errors.New("it must start with http:// or https://")
	}
	return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
}

func list(choices []any) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = fmt.Sprint(choice)
	}
	return strings.Join(names, ", ")
}
