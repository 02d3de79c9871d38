package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
)

// SecretFormat is the format of a setting that is a secret.
const SecretFormat = "password"

// AddressPattern is the pattern of a setting that is a web address.
const AddressPattern = `^[Hh][Tt][Tt][Pp][Ss]?://`

// Variable names the environment variable that pins a setting: AGENT_BRIDGE_CLAUDE_CODE__MAX_TURNS.
func (m Manifest) Variable(key string) string {
	var name strings.Builder
	previous := '_'
	for _, r := range "AGENT_BRIDGE_" + strings.ToUpper(m.ID) + "__" + key {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous) && name.Len() > len("AGENT_BRIDGE_"+m.ID)) {
			name.WriteByte('_')
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = '_'
		}
		name.WriteRune(unicode.ToUpper(r))
	}
	return name.String()
}

// Pinned returns the settings that the environment sets, as text.
func (m Manifest) Pinned() Config {
	pinned := Config{}
	for key := range m.Properties() {
		if value := strings.TrimSpace(os.Getenv(m.Variable(key))); value != "" {
			pinned[key] = value
		}
	}
	return pinned
}

// Complete lays the given settings over those of the environment and the defaults, gives text the declared type,
// and checks the result. A blank counts as unset; a key that the manifest lacks is kept as it is.
func (m Manifest) Complete(given Config) (Config, error) {
	config := m.Pinned()
	for key, value := range given {
		if strings.TrimSpace(given.String(key)) != "" {
			config[key] = value
		}
	}
	properties := m.Properties()
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		property := properties[key]
		value, set := config[key]
		if !set && (json.Unmarshal(property.Default, &value) != nil || value == nil) {
			if slices.Contains(m.Config.Required, key) {
				return nil, fmt.Errorf("%s needs the setting %q; give it, or set %s", m.Name, key, m.Variable(key))
			}
			continue
		}
		config[key] = typed(value, property.Type)
		if err := validate(property, config[key]); err != nil && property.Format == SecretFormat {
			// The validator's own words quote the value.
			return nil, fmt.Errorf("the setting %q of %s does not have the form that its manifest asks for; give it again", key, m.Name)
		} else if err != nil {
			return nil, fmt.Errorf("the setting %q of %s is wrong: %w", key, m.Name, err)
		}
	}
	return config, nil
}

// Properties describes each setting, by key.
func (m Manifest) Properties() map[string]*jsonschema.Schema {
	if m.Config == nil {
		return nil
	}
	return m.Config.Properties
}

// typed leaves text that does not parse for validation to name.
func typed(value any, kind string) any {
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
	shown := Config{"": value}.String("")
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
	case schema.Pattern == AddressPattern:
		return errors.New("it must start with http:// or https://")
	}
	return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
}

// completeSettings is Complete for a run. A secret counts whether it is given as a setting or in Env, and ends up in Env alone.
func (r *Request) completeSettings(manifest Manifest) (err error) {
	given, env := Config{}, map[string]string{}
	maps.Copy(given, r.Config)
	maps.Copy(env, r.Env)
	var secrets []string
	for key, property := range manifest.Properties() {
		if property.Format == SecretFormat {
			secrets, given[key] = append(secrets, key), cmp.Or(env[manifest.Variable(key)], given.String(key))
		}
	}
	if r.Config, err = manifest.Complete(given); err != nil {
		return err
	}
	for _, key := range secrets {
		if secret := r.Config.String(key); secret != "" {
			env[manifest.Variable(key)] = secret
		}
		delete(r.Config, key)
	}
	r.Env = env
	return nil
}
