// Package settings declares, checks and resolves every setting. Those of agents and chat channels can widen access,
// so they are kept in a Store, which only an owner surface saves to. The File that people edit grants nothing.
package settings

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Channel is the Kind of a chat channel's section. An agent's has the kind of its manifest.
const Channel = "channel"

// Section is the settings of one agent or channel. Its Kind and ID name what is stored.
type Section struct {
	Kind, ID, Name string
	Fields         []Field
}

// Field finds a field by its key.
func (s Section) Field(key string) (Field, bool) {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Key == key }); i >= 0 {
		return s.Fields[i], true
	}
	return Field{}, false
}

var (
	wordStart   = regexp.MustCompile(`([\p{Ll}\p{Nd}])(\p{Lu})`)
	firstLetter = regexp.MustCompile(`^.`)
	separator   = regexp.MustCompile(`[^\pL\p{Nd}]`)
)

// words splits a key: "maxTurns" gives "max turns".
func words(key string) string {
	return strings.ToLower(separator.ReplaceAllString(wordStart.ReplaceAllString(key, "$1 $2"), " "))
}

// Variable names the environment variable that pins a setting: AGENT_BRIDGE_CLAUDE_CODE__MAX_TURNS.
func (s Section) Variable(key string) string {
	return strings.ToUpper(separator.ReplaceAllString("AGENT_BRIDGE_"+s.ID+"__"+words(key), "_"))
}

// Pinned names, for each setting that the environment sets, the variable that does.
func (s Section) Pinned() map[string]string {
	pinned := map[string]string{}
	for _, f := range s.Fields {
		for _, variable := range []string{f.Variable, s.Variable(f.Key)} {
			if environment(variable) != "" {
				pinned[f.Key] = variable
			}
		}
	}
	return pinned
}

// Environment returns the settings that the environment sets, as text.
func (s Section) Environment() Values {
	values := Values{}
	for key, variable := range s.Pinned() {
		values[key] = environment(variable)
	}
	return values
}

// Complete lays the given settings over those of the environment and the defaults, gives text the declared type,
// and checks the result. A blank counts as unset; a key that the section lacks is kept as it is.
func (s Section) Complete(given Values) (Values, error) {
	values := s.Environment()
	for key, value := range given {
		if !blank(value) {
			values[key] = value
		}
	}
	for _, f := range s.Fields {
		value, set := values[f.Key]
		if !set {
			value = f.Default
		}
		var err error
		if value != nil {
			values[f.Key], err = s.check(f, value)
		} else if f.Required {
			err = fmt.Errorf("%s needs the setting %q; give it, or set %s", s.Name, f.Key, s.Variable(f.Key))
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Check gives each change its declared type, or nil for a blank, and drops keys that the section lacks.
// The error joins one error for each change that is wrong or pinned.
func (s Section) Check(changes Values) (Values, error) {
	checked, pinned := Values{}, s.Pinned()
	var faults []error
	for _, f := range s.Fields {
		value, changed := changes[f.Key]
		if text, isText := value.(string); isText {
			value = strings.TrimSpace(text)
		}
		switch {
		case !changed:
		case pinned[f.Key] != "":
			faults = append(faults, fmt.Errorf("the setting %q of %s is set by %s; change it there", f.Key, s.Name, pinned[f.Key]))
		case blank(value):
			checked[f.Key] = nil
		default:
			value, err := s.check(f, value)
			checked[f.Key], faults = value, append(faults, err)
		}
	}
	return checked, errors.Join(faults...)
}

// TakeSecrets moves the secrets out of values.
func (s Section) TakeSecrets(values Values) map[string]string {
	secrets := map[string]string{}
	for _, f := range s.Fields {
		if _, set := values[f.Key]; set && f.Secret {
			secrets[f.Key] = values.String(f.Key)
			delete(values, f.Key)
		}
	}
	return secrets
}

func blank(value any) bool { return strings.TrimSpace(Text(value)) == "" }

func environment(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
