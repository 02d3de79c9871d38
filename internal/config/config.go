// Package config resolves the settings of a harness or a channel: the manifest's default, then what the owner
// saved, then the environment. They can widen access, so they are not in settings.toml, and only an owner surface saves them.
package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"bridge/internal/agent"
	"bridge/internal/store"
)

// HarnessVariable pins the harness that chat uses.
const HarnessVariable = "AGENT_BRIDGE_HARNESS"

const (
	fileVariable   = "AGENT_BRIDGE_CONFIG_FILE"
	defaultHarness = "cmd"
)

type saved struct {
	ActiveHarness string           `json:"activeHarness,omitempty"`
	Sections      map[string]entry `json:"harnesses,omitempty"`
}

type entry struct {
	Values agent.Config `json:"values"`
}

// Store holds one state folder's saved settings.
type Store struct {
	home                store.Home
	harnesses, channels *store.Document[saved]
	changed             func()
}

// New opens the settings. changed, which may be nil, is called after each save and must not block.
func New(home store.Home, db *store.DB, changed func()) *Store {
	if changed == nil {
		changed = func() {}
	}
	return &Store{
		home: home, changed: changed,
		harnesses: store.NewDocument[saved](db, "harness settings", environment(fileVariable)),
		channels:  store.NewDocument[saved](db, "channel settings", ""),
	}
}

// Settings are those of one manifest at one moment.
type Settings struct {
	// Values are typed and checked, and hold no secret.
	Values agent.Config
	// Saved are the values that the owner saved, without defaults and environment.
	Saved agent.Config
	// Secrets are the settings of the format "password" that are set.
	Secrets map[string]string
	// Pinned names, for each setting that the environment sets, the variable that does.
	Pinned map[string]string
}

// Env is how a harness gets its secrets: each under the variable that would pin it.
func (s Settings) Env(manifest agent.Manifest) map[string]string {
	env := map[string]string{}
	for key, secret := range s.Secrets {
		env[manifest.Variable(key)] = secret
	}
	return env
}

// Resolve reads a manifest's settings afresh. If one is wrong or missing, the error names it,
// and the settings still hold what was found, for a form to show.
func (s *Store) Resolve(ctx context.Context, manifest agent.Manifest) (Settings, error) {
	return s.Preview(ctx, manifest, nil)
}

// Preview is what Resolve would return once changes, which have been through Check, were saved.
func (s *Store) Preview(ctx context.Context, manifest agent.Manifest, changes agent.Config) (Settings, error) {
	all, err := s.document(manifest).Read()
	settings := Settings{Values: agent.Config{}, Secrets: map[string]string{}, Pinned: Pinned(manifest)}
	settings.Saved = all.Sections[manifest.ID].Values
	maps.Copy(settings.Values, settings.Saved)
	for key, property := range manifest.Properties() {
		variable, pinned := settings.Pinned[key]
		change, changed := changes[key]
		switch {
		case pinned && property.Format == agent.SecretFormat:
			settings.Secrets[key] = environment(variable)
		case pinned:
			settings.Values[key] = environment(variable)
		case changed && property.Format == agent.SecretFormat:
			settings.Secrets[key] = changes.String(key)
		case changed:
			settings.Values[key] = change
		case property.Format == agent.SecretFormat:
			if secret, failure := s.home.Secrets().Get(ctx, secretName(manifest, key)); failure == nil {
				settings.Secrets[key] = secret
			} else if !errors.Is(failure, store.ErrNoSecret) {
				err = failure
			}
		}
	}
	given := maps.Clone(settings.Values)
	for key, secret := range settings.Secrets {
		given[key] = secret
	}
	complete, failure := manifest.Complete(given)
	if failure == nil {
		settings.Values = complete
	}
	for key := range settings.Secrets {
		delete(settings.Values, key)
	}
	return settings, cmp.Or(err, failure)
}

// Pinned names, for each of a manifest's settings that the environment sets, the variable that does.
func Pinned(manifest agent.Manifest) map[string]string {
	pinned := map[string]string{}
	for key := range manifest.Properties() {
		if variable := manifest.Variable(key); environment(variable) != "" {
			pinned[key] = variable
		} else if variable = manifest.Metadata[key]; manifest.Kind == channelKind && environment(variable) != "" {
			pinned[key] = variable
		}
	}
	return pinned
}

// Save stores the given settings and leaves the others. A blank unsets one, and a key that the manifest
// lacks is dropped. If any is wrong or pinned, nothing is saved and the error joins one error for each.
func (s *Store) Save(ctx context.Context, manifest agent.Manifest, changes agent.Config) error {
	checked, err := Check(manifest, changes)
	if err != nil {
		return err
	}
	defer s.changed()
	for key, value := range checked {
		if manifest.Properties()[key].Format != agent.SecretFormat {
			continue
		}
		if value == nil {
			err = s.home.Secrets().Delete(ctx, secretName(manifest, key))
		} else {
			err = s.home.Secrets().Set(ctx, secretName(manifest, key), checked.String(key))
		}
		if err != nil {
			return err
		}
		delete(checked, key)
	}
	return s.document(manifest).Update(func(all *saved) {
		values := agent.Config{}
		maps.Copy(values, all.Sections[manifest.ID].Values)
		maps.Copy(values, checked)
		maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
		if all.Sections == nil {
			all.Sections = map[string]entry{}
		}
		all.Sections[manifest.ID] = entry{values}
	})
}

// Check gives each change its declared type, or nil for a blank.
func Check(manifest agent.Manifest, changes agent.Config) (agent.Config, error) {
	checked, pinned := agent.Config{}, Pinned(manifest)
	var faults []error
	for key, property := range manifest.Properties() {
		value, changed := changes[key]
		if text, isText := value.(string); isText {
			value = strings.TrimSpace(text)
		}
		switch {
		case !changed:
		case pinned[key] != "":
			faults = append(faults, fmt.Errorf("the setting %q of %s is set by %s; change it there", key, manifest.Name, pinned[key]))
		case value == nil || value == "":
			checked[key] = nil
		default:
			alone := manifest
			alone.Config = &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{key: property}}
			complete, err := alone.Complete(agent.Config{key: value})
			checked[key], faults = complete[key], append(faults, err)
		}
	}
	return checked, errors.Join(faults...)
}

// ActiveHarness is the id of the harness that chat uses, and whether the environment pins it.
func (s *Store) ActiveHarness() (id string, pinned bool, err error) {
	if id = environment(HarnessVariable); id != "" {
		return id, true, nil
	}
	all, err := s.harnesses.Read()
	return cmp.Or(all.ActiveHarness, defaultHarness), false, err
}

// SetActiveHarness chooses the harness of the next turn. The caller checks that it exists.
func (s *Store) SetActiveHarness(id string) error {
	if environment(HarnessVariable) != "" {
		return fmt.Errorf("the harness is set by %s; change it there", HarnessVariable)
	}
	defer s.changed()
	return s.harnesses.Update(func(all *saved) { all.ActiveHarness = id })
}

// Workspace is the absolute path of the folder that chat runs work in. It is made if it is missing.
func (s *Store) Workspace(ctx context.Context) (string, error) {
	settings, err := s.Resolve(ctx, Chat())
	if err != nil {
		return "", err
	}
	folder, err := filepath.Abs(cmp.Or(settings.Values.String("workspace"), s.home.Path("workspace")))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("make the chat workspace: %w; choose another folder in the dashboard", err)
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return "", err
	}
	if home, _ := filepath.EvalSymlinks(string(s.home)); store.Home(folder).Holds(home) {
		return "", fmt.Errorf("the chat workspace %s holds Bridge's own state and keys; choose a folder that does not", folder)
	}
	return folder, nil
}

func (s *Store) document(manifest agent.Manifest) *store.Document[saved] {
	if manifest.Kind == channelKind {
		return s.channels
	}
	return s.harnesses
}

func secretName(manifest agent.Manifest, key string) string {
	return manifest.Kind + " " + manifest.ID + " " + key
}

func environment(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
