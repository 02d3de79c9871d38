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
	value = typed(value, f.Type())
	switch err := validate(f.schema(), value); {
	case err == nil:
		return value, nil
	case f.Secret:
		// The validator's message quotes the value.
		return nil, fmt.Errorf("the setting %q of %s does not have the form that its manifest asks for; give it again", f.Key, s.Name)
	default:
		return nil, fmt.Errorf("the setting %q of %s is wrong: %w", f.Key, s.Name, err)
	}
}

// typed leaves text that does not parse for validation to name.
func typed(value any, kind string) any {
	if number, isInt := value.(int); isInt {
		return float64(number)
	}
	text, isText := value.(string)
	switch {
	case isText && kind == "boolean":
		if truth, err := strconv.ParseBool(text); err == nil {
			return truth
		}
	case isText && (kind == "integer" || kind == "number"):
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	}
	return value
}

// validate words the usual faults itself, since the validator's words are for programmers.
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
		names := make([]string, len(schema.Enum))
		for i, name := range schema.Enum {
			names[i] = fmt.Sprint(name)
		}
		return fmt.Errorf("%.80q is not one of %s", shown, strings.Join(names, ", "))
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
