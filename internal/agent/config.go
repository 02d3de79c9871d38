package agent

import (
	"cmp"
	"encoding/json"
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

// Config holds a harness's settings, as JSON decodes them. It never holds a secret; those go in Request.Env.
type Config map[string]any

// SecretFormat is the format of a setting that is a secret.
const SecretFormat = "password"

// String gives a setting as text, which is empty if it is unset.
func (c Config) String(key string) string {
	switch value := c[key].(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// Bool reports whether a setting is on.
func (c Config) Bool(key string) bool {
	on, _ := strconv.ParseBool(c.String(key))
	return on
}

// Mode is the mode that the settings ask for. It takes effect only if a channel puts it in its Request.
func (c Config) Mode() (Mode, error) {
	mode, err := ParseMode(cmp.Or(c.String("permissionMode"), c.String("sandbox")))
	if mode == ReadOnly && c.Bool("approvals") {
		return AskFirst, nil
	}
	return mode, err
}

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

func validate(schema *jsonschema.Schema, value any) error {
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	if err := resolved.Validate(value); err != nil {
		return fmt.Errorf("%s", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil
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
