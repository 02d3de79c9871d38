package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bridge/internal/settings"
)

// Config holds a harness's settings. It never holds a secret; those go in Request.Env.
type Config = settings.Values

// Declared is the settings that the manifest declares.
func (m Manifest) Declared() settings.Section {
	return settings.Section{Kind: m.Kind, ID: m.ID, Name: m.Name, Fields: settings.Fields(m.Config)}
}

// Section is the settings that the owner can save: those declared, and always a model and a mode.
func (m Manifest) Section() settings.Section {
	section := m.Declared()
	if !m.Declares("model") {
		section.Fields = append(section.Fields, settings.Field{Key: "model"})
	}
	if !m.Declares("permissionMode") && !m.Declares("sandbox") {
		modes := []any{string(ReadOnly), string(Write)}
		if m.Capabilities.Approvals {
			modes = append(modes, string(AskFirst))
		}
		section.Fields = append(section.Fields, settings.Field{Key: "permissionMode", Choices: modes})
	}
	return section
}

// Declares reports whether the manifest has a setting.
func (m Manifest) Declares(key string) bool {
	return m.Config != nil && m.Config.Properties[key] != nil
}

// ModeOf is the mode that settings ask for. It takes effect only if the caller puts it in its Request.
func ModeOf(c Config) (Mode, error) {
	mode, err := ParseMode(cmp.Or(c.String("permissionMode"), c.String("sandbox")))
	if mode == ReadOnly && c.Bool("approvals") {
		return AskFirst, nil
	}
	return mode, err
}

// ModeChanges is the settings that put a harness in a mode.
func (m Manifest) ModeChanges(mode Mode) (Config, error) {
	section, changes, named := m.Section(), Config{}, mode
	field, found := section.Field("permissionMode")
	if !found {
		field, _ = section.Field("sandbox")
	}
	if m.Declares("approvals") {
		if changes["approvals"] = mode == AskFirst; mode == AskFirst {
			named = ReadOnly
		}
	}
	at := slices.IndexFunc(field.Choices, func(name any) bool {
		meant, err := ParseMode(fmt.Sprint(name))
		return err == nil && meant == named
	})
	if at < 0 {
		return nil, fmt.Errorf("%s has no mode %s; /mode lists those that it has", m.Name, mode)
	}
	changes[field.Key] = field.Choices[at]
	return changes, nil
}

// completeSettings is Complete for a run. A secret counts whether it is given as a setting or in Env, and ends up in Env alone.
func (r *Request) completeSettings(manifest Manifest) (err error) {
	section, given, env := manifest.Declared(), Config{}, map[string]string{}
	maps.Copy(given, r.Config)
	maps.Copy(env, r.Env)
	for _, f := range section.Fields {
		if secret := env[section.Variable(f.Key)]; f.Secret && secret != "" {
			given[f.Key] = secret
		}
	}
	r.Config, err = section.Complete(given)
	for key, secret := range section.TakeSecrets(r.Config) {
		env[section.Variable(key)] = secret
	}
	r.Env = env
	return err
}
